"""What a file's path says about its purpose."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, splitext

from judge_hook.core.languages import (
    DATA,
    PROSE,
    is_in_folder,
    is_in_test_folder,
    is_named_as_test,
    language_of,
)

_FIXTURE_FOLDERS = frozenset(
    "fixture fixtures testdata snapshots corpus golden baselines testcases invalid broken malformed".split()
)
_EXAMPLE_FOLDERS = frozenset(
    "doc docs example examples sample samples snippets listings exercises template templates".split()
)
_TEST_INPUT = r"(?i)invalid|broken|bad|malformed|syntax|fail|/(?:data|cases|inputs?|resources|ui)/"


def stem_of(path: str) -> str:
    """Return a file's name without its last suffix."""
    return splitext(basename(path))[0]


def folders_above(path: str) -> Iterator[str]:
    """Yield the file's own folder and each one above it, up to the root, which is ""."""
    while path.strip("/"):
        path = dirname(path)
        yield path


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
