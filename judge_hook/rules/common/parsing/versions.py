"""Read which version of a language a project says that it is written in."""

import re

from judge_hook.rules.common.parsing.problem import Code
from judge_hook.rules.common.paths import texts_above

Version = tuple[int, ...]

_NUMBER = r"(\d++(?:\.\d++)?)"
_AT_LEAST = rf"""[ "'\[>=~^v]*+{_NUMBER}"""
_ALONE = rf"^[a-z-]*+{_NUMBER}"
_GRADLE = (
    r"(?:JavaLanguageVersion\.of\(|jvmToolchain\(|JavaVersion\.VERSION_|release(?:\.set\(| = )"
    r"""|sourceCompatibility ?= ?["']?)(?:1[._])?(\d++)"""
)
_MAVEN = r"<(?:maven\.compiler\.|java\.|jdk\.)?(?:release|source|(?<=\.)version)>(?:1\.)?(\d++)<"
_TYPESCRIPT = {"package.json": f'"typescript":{_AT_LEAST}'}
# By language, the files that name its version, and where in them.
_DECLARATIONS = {
    "python": {
        ".python-version": _ALONE,
        "pyproject.toml": f"^(?:requires-)?python ?={_AT_LEAST}",
        "setup.cfg": f"python_requires ?={_AT_LEAST}",
        "setup.py": f"python_requires ?={_AT_LEAST}",
        "Pipfile": f"python_version ?={_AT_LEAST}",
        "environment.yml": f"- python ?[>=]{_AT_LEAST}",
        "Dockerfile": f"^FROM python:{_NUMBER}",
    },
    "javascript": {".nvmrc": _ALONE, ".node-version": _ALONE, "package.json": f'"node":{_AT_LEAST}'},
    "typescript": _TYPESCRIPT,
    "tsx": _TYPESCRIPT,
    "go": {"go.mod": f"^go {_NUMBER}", "go.work": f"^go {_NUMBER}"},
    "rust": {
        "Cargo.toml": f"^rust-version ?={_AT_LEAST}",
        "rust-toolchain.toml": f"^channel ?={_AT_LEAST}",
        "rust-toolchain": _ALONE,
    },
    "java": {
        ".java-version": _ALONE,
        "pom.xml": _MAVEN,
        "build.gradle": _GRADLE,
        "build.gradle.kts": _GRADLE,
    },
    "ruby": {".ruby-version": _ALONE, "Gemfile": f"^ruby {_AT_LEAST}"},
    "php": {".php-version": _ALONE, "composer.json": f'"php":{_AT_LEAST}'},
}
# What asdf and mise call a language, where that is not Judge's name for it.
_MANAGED_NAMES = {"javascript": "node(?:js)?", "go": "go(?:lang)?"}
# Where a file itself names a version: a script's header, or a source folder for one JDK.
_OWN_DECLARATIONS = {
    "python": rf"^#(?:!.*python| requires-python ?=){_AT_LEAST}",
    "java": r"\A.*\b(?:java|jdk)-?(\d\d)/",
}


def declared_version(code: Code) -> Version | None:
    """Return the highest version that the file, or any folder above it, asks for."""
    managed = rf"^{_MANAGED_NAMES.get(code.language, code.language)}[ =\"]++[a-z-]*+{_NUMBER}"
    declarations = {".tool-versions": managed, "mise.toml": managed, **_DECLARATIONS.get(code.language, {})}
    numbers = []
    for name, pattern in declarations.items():
        for text in texts_above(code.project, code.path, [name]):
            numbers += re.findall(pattern, text, re.M)
    if own := _OWN_DECLARATIONS.get(code.language):
        numbers += re.findall(own, f"{code.path}\n{code.text[:2000]}", re.M)
    return max(map(parse_version, numbers), default=None)


def parse_version(number: str) -> Version:
    """Turn "3.12" into (3, 12)."""
    return tuple(int(part[:9]) for part in number.split("."))
