"""Tell a file's language from its name or its `#!` line, and whether it is a test."""

import re
from collections.abc import Collection
from posixpath import basename, splitext

from identify.extensions import EXTENSIONS, NAMES
from identify.interpreters import INTERPRETERS

JAVASCRIPT = ("javascript", "typescript", "tsx")
DATA = ("json", "toml", "yaml")
PROSE = ("markdown", "text")

# The language for each tag that `identify` gives. A file's first tag in this table
# decides, so a format stands before the one that it is built on. "" is no language.
_LANGUAGE_BY_TAG = {
    "jupyter": "notebook",
    "gyp": "",
    "pdbrc": "",
    "cmake": "",
    "bats": "shell",
    "zsh": "shell",
    "ksh": "shell",
    "csh": "shell",
    "tcsh": "shell",
    "shell": "bash",
    "python": "python",
    "pyi": "python",
    "javascript": "javascript",
    "jsx": "javascript",
    "ts": "typescript",
    "tsx": "tsx",
    "vue": "vue",
    "svelte": "svelte",
    "go": "go",
    "rust": "rust",
    "java": "java",
    "kotlin": "kotlin",
    "scala": "scala",
    "c#": "c_sharp",
    "ruby": "ruby",
    "php": "php",
    "c": "c",
    "c++": "cpp",
    "swift": "swift",
    "lua": "lua",
    "json": "json",
    "toml": "toml",
    "yaml": "yaml",
    "markdown": "markdown",
    "mdx": "markdown",
    "rst": "text",
    "asciidoc": "text",
    "plain-text": "text",
}
_TAG_ORDER = list(_LANGUAGE_BY_TAG)
_TAGS_BY_SUFFIX = EXTENSIONS | {"mts": {"ts"}, "cts": {"ts"}, "jsonc": {"json"}}

_TEST_FOLDERS = frozenset("test tests spec specs testing e2e cypress unittests testsuite".split())
_TEST_NAMES = ("test", "tests", "conftest")
_TEST_ENDINGS = tuple(
    "_test _tests _unittest _spec .test .tests .unittest .spec .cy -test Test Tests Spec".split()
)


def language_of(path: str, text: str = "") -> str:
    """Name a file's language, or return "" if it is none that Judge knows.

    Given the file's text, a `#!` line decides for a file without a suffix, and says
    which shell a shell script is for. "bash" covers sh; "shell" is any other shell.
    """
    name = basename(path)
    suffix = splitext(name)[1][1:].lower()
    named = _language({*NAMES.get(name, ()), *_TAGS_BY_SUFFIX.get(suffix, ())})
    if not text.startswith("#!"):
        return named
    interpreted = _language(_interpreter_tags(text))
    if named == "bash":
        return interpreted
    return named if suffix else interpreted or named


def suffixes_of(*languages: str) -> tuple[str, ...]:
    """List the file suffixes of these languages, each with its dot."""
    pairs = _TAGS_BY_SUFFIX.items()
    return tuple(sorted(f".{suffix}" for suffix, tags in pairs if _language(tags) in languages))


def is_test(path: str) -> bool:
    """Say whether a file is a test or lies among tests."""
    return is_named_as_test(path) or is_in_test_folder(path)


def is_named_as_test(path: str) -> bool:
    """Say whether a file's own name is that of a test, such as `test_a.py` or `a.spec.ts`."""
    if path.startswith(".github/"):  # a workflow that runs the tests is not one
        return False
    stem = splitext(basename(path))[0]
    return stem.startswith("test_") or stem.endswith(_TEST_ENDINGS) or stem in _TEST_NAMES


def is_in_test_folder(path: str) -> bool:
    """Say whether a file lies below a folder of tests."""
    return is_in_folder(path, _TEST_FOLDERS)


def is_in_folder(path: str, names: Collection[str]) -> bool:
    """Say whether a file lies below a folder with one of these lower-case names.

    Usual spellings count too: `__tests__`, `test-fixtures` and `App.Tests`.
    """
    folders = path.lower().replace("_", "").replace("-", "").split("/")[:-1]
    words = [folder.rpartition(".")[2] for folder in folders]
    return any(word in names or word.removeprefix("test") in names for word in words)


def _language(tags: Collection[str]) -> str:
    known = _LANGUAGE_BY_TAG.keys() & tags
    return _LANGUAGE_BY_TAG[min(known, key=_TAG_ORDER.index)] if known else ""


def _interpreter_tags(text: str) -> Collection[str]:
    """Find the tags of the first known interpreter on the `#!` line, past `env` and its options."""
    for word in text[2:200].partition("\n")[0].split():
        program = re.sub(r"[\d.]+$", "", basename(word))  # python3.12 is python
        if program in INTERPRETERS:
            return INTERPRETERS[program]
    return ()
