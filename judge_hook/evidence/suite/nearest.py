"""Choose the tests nearest a change, and run only those.

The other test files are left out of the sandbox. That works for any runner, behind any command.
"""

import re
from collections.abc import Collection, Iterable
from itertools import islice
from posixpath import basename, dirname, splitext

from judge_hook.core.change import Change
from judge_hook.core.languages import (
    DATA,
    JAVASCRIPT,
    PROSE,
    is_in_test_folder,
    is_named_as_test,
    is_test,
    language_of,
)
from judge_hook.core.text import decode
from judge_hook.evidence.files import Edits, File
from judge_hook.git.repository import GitTree
from judge_hook.rules.common.paths import is_fixture, stem_of

_MOST_BY_MENTION = 15
_NAMES_OF_A_FOLDER = ("__init__", "index", "mod", "lib", "main")
_TEST_AFFIXES = r"^test_?|[._-]?(?:tests?|spec)$"
_BUILD_FILES = ("Makefile", "makefile", "GNUmakefile", "justfile", "package.json", "Cargo.toml", "tox.ini")


def holds_tests(path: str) -> bool:
    """Say whether a runner would look for tests in this file."""
    if not is_test(path) or not is_code(path) or stem_of(path) == "conftest" or is_fixture(path):
        return False
    language = language_of(path)
    if language == "rust":  # any other file is a module, without which the crate does not compile
        return basename(dirname(path)) == "tests" and "/src/" not in f"/{path}"
    if language == "go":
        return path.endswith("_test.go")
    return is_named_as_test(path) or (language in JAVASCRIPT and is_in_test_folder(path))


def has_several_test_files(tree: GitTree) -> bool:
    """Say whether there is a choice of test files to run."""
    return len(list(islice(filter(holds_tests, tree.paths()), 2))) == 2


def nearest_tests(change: Change, head: GitTree) -> list[set[str]]:
    """Return sets of test files related to the change, the largest set first.

    The last holds the tests that changed or are named after the changed code.
    """
    tests = set(filter(holds_tests, head.paths()))
    changed = {path for file in change.files for path in (file.path, file.old_path)}
    code = [path for path in changed if not is_test(path) and is_code(path)]
    names = {_module_name(path) for path in code} - {""}
    subjects = {name.lower() for name in names}
    go_packages = {dirname(path) for path in code if path.endswith(".go")}
    closest = {
        path
        for path in tests
        if path in changed or _subject_of(path) in subjects or dirname(path) in go_packages
    }
    mentioning = tests.intersection(head.grep(sorted(names))) - closest
    by_nearness = sorted(mentioning, key=lambda path: (-_shared_folders(path, code), path))
    near = closest.union(by_nearness[:_MOST_BY_MENTION])
    return [choice for choice in ([near] if near == closest else [near, closest]) if choice]


def leaving_only(tree: GitTree, wanted: Collection[str], command: str) -> Edits:
    """Return the edits that remove a tree's other test files, except those that something still needs."""
    tests = set(filter(holds_tests, tree.paths()))
    go_packages = {dirname(path) for path in wanted if path.endswith(".go")}
    kept = {path for path in tests if path in wanted or dirname(path) in go_packages}
    kept |= _one_of_each_other_language(tests, kept)
    unwanted = tests - kept
    texts = [command, *_texts(tree, [*kept, *_possible_users(tree, tests, unwanted)])]
    while texts:
        words = _words_in(texts)
        needed = {path for path in unwanted if not words.isdisjoint(_names_of(path))}
        unwanted -= needed
        texts = _texts(tree, needed)
    # The command may name a folder, which must then be there.
    placeholders = {f"{dirname(path)}/.keep": File("100644", b"") for path in unwanted if dirname(path)}
    return {**placeholders, **dict.fromkeys(unwanted)}


def _module_name(path: str) -> str:
    stem = stem_of(path)
    return basename(dirname(path)) if stem in _NAMES_OF_A_FOLDER else stem.lstrip("_")


def _subject_of(test: str) -> str:
    return re.sub(_TEST_AFFIXES, "", stem_of(test).lower())


def _shared_folders(test: str, code: Iterable[str]) -> int:
    folders = set(test.split("/")[:-1])
    return max(len(folders.intersection(path.split("/"))) for path in code)


def _one_of_each_other_language(tests: Collection[str], kept: Collection[str]) -> set[str]:
    """Pick one Python and one JavaScript test file to keep, where `kept` has none in that language.

    In `jest && pytest`, a runner that found no tests would keep the next one from starting.
    """
    present = {_family(path) for path in kept}
    first = {_family(path): path for path in sorted(tests, reverse=True)}
    return {path for family, path in first.items() if family in {"python", "javascript"} - present}


def _family(path: str) -> str:
    language = language_of(path)
    return "javascript" if language in JAVASCRIPT else language


def _possible_users(tree: GitTree, tests: Collection[str], unwanted: Collection[str]) -> list[str]:
    """List the build files and other non-test files that may import or name an unwanted test file."""
    stems = {stem_of(path) for path in unwanted if is_named_as_test(path)} - {"test", "tests"}
    mentioning = set(tree.grep(sorted(stems)))
    others = (path for path in tree.paths() if path not in tests)
    return [
        path for path in others if basename(path) in _BUILD_FILES or (path in mentioning and is_code(path))
    ]


def is_code(path: str) -> bool:
    """Say whether a file is a program's source."""
    return language_of(path) not in ("", *DATA, *PROSE)


def _texts(tree: GitTree, paths: Iterable[str]) -> list[str]:
    return [decode(tree.read(path) or b"") for path in paths]


def _words_in(texts: Iterable[str]) -> set[str]:
    """Collect the identifiers, file names and path segments (with their leading slash) in some texts."""
    patterns = (r"\w+", r"[\w.-]+", r"/[\w.-]+")
    return {word for text in texts for pattern in patterns for word in re.findall(pattern, text)}


def _names_of(path: str) -> list[str]:
    """The words by which another file would refer to this one."""
    name = basename(path)
    stem = splitext(name)[0]
    if path.endswith(".go"):  # no package can import another's tests
        return []
    if _family(path) != "javascript":
        return [name] if stem in ("test", "tests") else [name, stem]
    imported_as = basename(dirname(path)) if stem == "index" else stem
    return [name, f"/{imported_as}", f"/{stem}.js"]
