"""What a file's path says about its purpose."""

import re
from collections.abc import Iterable, Iterator
from posixpath import basename, dirname, join, splitext

from judge_hook.core.change import Files
from judge_hook.core.languages import (
    DATA,
    JAVASCRIPT,
    PROSE,
    is_in_folder,
    is_in_test_folder,
    is_named_as_test,
    language_of,
)
from judge_hook.core.text import decode

_FIXTURE_FOLDERS = frozenset(
    "fixture fixtures testdata snapshots corpus golden baselines testcases invalid broken malformed".split()
)
_EXAMPLE_FOLDERS = frozenset(
    "doc docs example examples sample samples snippets listings exercises template templates".split()
)
_SCAFFOLD_FOLDERS = frozenset(
    """archetyperesources blueprints boilerplate demo demos generators scaffold scaffolding scaffolds
    skeleton skeletons stubs tmpl tpl fragments partials includes playground playgrounds""".split()
)
_VENDOR_FOLDERS = frozenset(
    "vendor vendors vendored thirdparty 3rdparty external extern deps nodemodules sitepackages".split()
)
# Half of a wrapper that a build puts around other files, or a file to copy and fill in.
_PARTIAL_NAME = (
    r"(?i)(?:^|[._-])(?:intro|outro|start|end|head(?:er)?|foot(?:er)?|pre(?:fix|amble)?|post(?:fix|amble)?"
    r"|suffix|prolog(?:ue)?|epilog(?:ue)?|begin|frag(?:ment)?)\.js$"
    r"|[._-](?:template|tmpl|tpl|example|sample|in|inc|part)\.\w+$"
)
# A folder whose name says that what it holds is wrong.
_FAULTY_FOLDER = (
    r"(?i)(?<![a-z])(?:missing|invalid|broken|malformed|corrupt(?:ed)?|bad|(?:has|with|syntax|parse)\W?errors?)"
    r"(?![a-z])"
)
_DEPTH_OF_SAMPLES = 3
_TEST_INPUT = r"(?i)invalid|broken|bad|malformed|syntax|fail|/(?:data|cases|inputs?|resources|ui)/"


def stem_of(path: str) -> str:
    """Return a file's name without its last suffix."""
    return splitext(basename(path))[0]


def folders_above(path: str) -> Iterator[str]:
    """Yield the file's own folder and each one above it, up to the root, which is ""."""
    while path.strip("/"):
        path = dirname(path)
        yield path


def texts_above(files: Files | None, path: str, names: Iterable[str]) -> list[str]:
    """Return the texts of the files with these names, in the folders above `path`."""
    if files is None:
        return []
    contents = (files.read(join(folder, name)) for name in names for folder in folders_above(path))
    return [decode(data) for data in contents if data is not None]


def is_fixture(path: str) -> bool:
    """Say whether a file is input for tests, which may be broken on purpose."""
    if is_in_folder(path, _FIXTURE_FOLDERS):
        return True
    if not is_in_test_folder(path):
        return False
    language = language_of(path)
    if language in DATA:
        return True
    if is_named_as_test(path):
        return False
    return language in PROSE or bool(re.search(_TEST_INPUT, path))


def is_example(path: str) -> bool:
    """Say whether a file is code to read or to fill in, which need not be whole."""
    folders = path.partition("src/main/")[0]  # below it, com/example is a package
    return "{{" in folders or is_in_folder(folders, _EXAMPLE_FOLDERS)


def is_vendored(path: str) -> bool:
    """Say whether a file is a copy of another project's, of which only a part may be here."""
    return is_in_folder(path, _VENDOR_FOLDERS)


def is_deep_among_tests(path: str) -> bool:
    """Say whether a file lies so deep in a folder of tests that it may be part of a sample project."""
    if language_of(path) not in ("python", *JAVASCRIPT):  # elsewhere, folders follow long package names
        return False
    folders_below_tests = sum(is_in_test_folder(f"{folder}/") for folder in folders_above(path)) - 1
    return folders_below_tests >= _DEPTH_OF_SAMPLES


def may_be_incomplete(path: str) -> bool:
    """Say whether a file's place suggests that it is not meant to work as it stands."""
    if is_fixture(path) or is_example(path) or is_vendored(path):
        return True
    is_plainly_a_test = is_named_as_test(path) and stem_of(path) != "test" and not is_deep_among_tests(path)
    if is_in_test_folder(path) and not is_plainly_a_test:
        return True
    if is_in_folder(path, _SCAFFOLD_FOLDERS) or re.search(_FAULTY_FOLDER, dirname(path)):
        return True
    return bool(re.search(_PARTIAL_NAME, basename(path)))
