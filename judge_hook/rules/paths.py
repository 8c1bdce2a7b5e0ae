"""What a file's path says about it."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, splitext

_SUFFIXES = {
    "python": "py pyi pyw",
    "javascript": "js mjs cjs jsx",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "c_sharp": "cs",
    "ruby": "rb rake gemspec",
    "php": "php",
    "kotlin": "kt kts",
    "bash": "sh bash",
    "json": "json jsonc",
    "toml": "toml",
    "yaml": "yml yaml",
    "markdown": "md mdx markdown",
    "text": "rst txt adoc",
}
_LANGUAGES = {f".{suffix}": language for language, listed in _SUFFIXES.items() for suffix in listed.split()}
_NAMES = {"Gemfile": "ruby", "Rakefile": "ruby", "Pipfile": "toml", "CMakeLists.txt": ""}
JAVASCRIPT = ("javascript", "typescript", "tsx")
DATA = ("json", "toml", "yaml")
PROSE = ("markdown", "text")

_TEST_FOLDERS = frozenset("test tests spec specs testing e2e cypress unittests testsuite".split())
_FIXTURE_FOLDERS = frozenset(
    "fixture fixtures testdata snapshots corpus golden baselines testcases invalid broken malformed".split()
)
_EXAMPLE_FOLDERS = frozenset(
    "doc docs example examples sample samples snippets listings exercises template templates".split()
)
_TEST_ENDINGS = ("_test", "_tests", "_spec", ".test", ".spec", ".cy", "-test", "Test", "Tests", "Spec")


def language_of(path: str) -> str:
    name = basename(path)
    return _NAMES.get(name, _LANGUAGES.get(splitext(name)[1].lower(), ""))


def stem_of(path: str) -> str:
    return splitext(basename(path))[0]


def folders_above(path: str) -> Iterator[str]:
    """From the file's own folder up to the root, which is ""."""
    while path.strip("/"):
        yield (path := dirname(path))


def is_named_as_test(path: str) -> bool:
    if path.startswith(".github/"):
        return False
    stem = stem_of(path)
    return stem.startswith("test_") or stem.endswith(_TEST_ENDINGS) or stem in ("test", "tests", "conftest")


def is_test(path: str) -> bool:
    return is_named_as_test(path) or _is_under(path, _TEST_FOLDERS)


def is_fixture(path: str) -> bool:
    """Input for tests, which may be broken on purpose."""
    if _is_under(path, _FIXTURE_FOLDERS):
        return True
    if not _is_under(path, _TEST_FOLDERS) or (is_named_as_test(path) and language_of(path) not in DATA):
        return False
    return language_of(path) in DATA + PROSE or bool(
        re.search(r"(?i)invalid|broken|bad|malformed|syntax|fail|/(?:data|cases|inputs?|resources|ui)/", path)
    )


def is_example(path: str) -> bool:
    """Code to read or to fill in, which need not be whole."""
    if "src/main/" in path:  # com/example is a package
        path = path.partition("src/main/")[0]
    return "{{" in path or _is_under(path, _EXAMPLE_FOLDERS)


def _is_under(path: str, names: frozenset[str]) -> bool:
    """Also `__tests__`, `test-fixtures` and `App.Tests`."""
    folders = path.lower().replace("_", "").replace("-", "").split("/")[:-1]
    words = [folder.rpartition(".")[2] for folder in folders]
    return any(word in names or word.removeprefix("test") in names for word in words)
