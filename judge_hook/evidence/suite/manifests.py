"""Read which packages a manifest or a lock file asks for, where they are installed beside the source.

Go, Cargo, Maven and Gradle take exactly the versions that a side names, or fail and say so.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from posixpath import basename
from typing import Any, Literal, NamedTuple

import tomli
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion

from judge_hook.rules.common.locks.pins import Unreadable, read_lock

Ecosystem = Literal["python", "npm", "other"]
_PYTHON = r"pyproject\.toml|setup\.(?:py|cfg)|.*requirements.*\.(?:txt|in)|Pipfile"
_PYTHON_LOCKS = ("poetry.lock", "uv.lock", "pdm.lock", "Pipfile.lock", "pylock.toml")
_NPM_LOCKS = ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock")
_OTHERS = ("Gemfile.lock", "composer.lock", "environment.yml", "mix.lock", "pubspec.lock", "bun.lockb")


class Want(NamedTuple):
    """A package that a file asks for. It is met by any one of the `versions`."""

    ecosystem: Ecosystem
    name: str
    versions: tuple[str, ...]
    may_be_absent: bool = False  # as on another platform

    def allows(self, installed: str) -> bool | None:
        """Say whether this version will do. None if Judge cannot read what is asked for."""
        answers = [_allows(wanted, installed) for wanted in self.versions]
        return True if True in answers else (None if None in answers else False)


def is_manifest(path: str) -> bool:
    """Say whether `wants_in` reads this file."""
    name = basename(path)
    return _is_python(path) or name in ("package.json", *_PYTHON_LOCKS, *_NPM_LOCKS, *_OTHERS)


def wants_in(path: str, text: str) -> set[Want]:
    """List what a file asks for. A damaged one asks for nothing."""
    name = basename(path)
    if name in _OTHERS:
        return {Want("other", name, (text,))}
    with suppress(ValueError, AttributeError, TypeError, RecursionError, Unreadable):
        if name in _PYTHON_LOCKS or name in _NPM_LOCKS:
            ecosystem: Ecosystem = "npm" if name in _NPM_LOCKS else "python"
            pins = read_lock(path, text).pins
            return _grouped(Want(ecosystem, pin.package, (pin.version,), may_be_absent=True) for pin in pins)
        return _grouped(_of_npm(json.loads(text)) if name == "package.json" else _of_python(name, text))
    return set()


def _is_python(path: str) -> bool:
    return bool(re.fullmatch(_PYTHON, basename(path)) or re.search(r"(?:^|/)requirements/[^/]+\.txt$", path))


def _grouped(wants: Iterable[Want]) -> set[Want]:
    """Merge the requirements on each package into one that allows any of their versions.

    Each of them may be meant for another platform.
    """
    by_name: dict[str, Want] = {}
    for want in wants:
        name = canonicalize_name(want.name) if want.ecosystem == "python" else want.name
        earlier = by_name.get(name, want)
        by_name[name] = earlier._replace(
            name=name, versions=tuple(sorted({*earlier.versions, *want.versions}))
        )
    return set(by_name.values())


def _of_npm(package: Any) -> Iterator[Want]:
    for table in ("dependencies", "devDependencies", "optionalDependencies"):
        for name, version in package.get(table, {}).items():
            yield Want("npm", name, (str(version),), may_be_absent=table == "optionalDependencies")


def _of_python(name: str, text: str) -> Iterator[Want]:
    if name in ("pyproject.toml", "Pipfile"):
        document = tomli.loads(text)
        document.pop("build-system", None)
        return _of_tables(document, is_listing=False)
    if name == "setup.py":
        return _requirements(re.findall(r"[\"']([\w.\[\],-]+ ?[<>=~!]=?[^\"'\n]*)[\"']", text))
    if name == "setup.cfg":
        return _requirements(re.findall(r"(?m)^[ \t]+([\w.\[\],-]+ ?(?:[<>]|[=~!]=).*)", text))
    return _requirements(re.split(r" +[#\\]| +--", line)[0] for line in text.splitlines())


def _of_tables(table: dict[str, Any], is_listing: bool) -> Iterator[Want]:
    """Read lists of requirements, and Poetry's and Pipenv's tables of names and versions."""
    for key, value in table.items():
        lists_packages = is_listing or "dependenc" in key or key in ("packages", "dev-packages")
        if is_listing and (isinstance(value, str) or "version" in value):
            if key != "python":
                yield Want("python", key, (value if isinstance(value, str) else str(value["version"]),))
        elif isinstance(value, dict) and key not in ("setuptools", "hatch"):
            yield from _of_tables(value, lists_packages)
        elif isinstance(value, list) and (is_listing or "dependenc" in key):
            yield from _requirements(item for item in value if isinstance(item, str))


def _requirements(lines: Iterable[str]) -> Iterator[Want]:
    for line in lines:
        with suppress(InvalidRequirement):
            wanted = Requirement(line.strip())
            versions = (wanted.url or str(wanted.specifier),)
            yield Want("python", wanted.name, versions, may_be_absent=bool(wanted.marker))


def _allows(wanted: str, installed: str) -> bool | None:
    if wanted in ("", "*", installed):
        return True
    try:
        return SpecifierSet(_as_specifier(wanted)).contains(installed, prereleases=True)
    except (InvalidSpecifier, InvalidVersion):
        return None


def _as_specifier(wanted: str) -> str:
    """Write npm's and Poetry's `^1.2.3`, `~1.2.3` and `1.2.3` as Python's packaging does."""
    found = re.fullmatch(r"([\^~]?)(\d+(?:\.\d+)*)", wanted)
    if not found:
        return wanted
    sign, version = found.groups()
    parts = version.split(".")
    first_not_zero = next((place for place, part in enumerate(parts, 1) if part != "0"), len(parts))
    fixed = {"^": first_not_zero, "~": 2, "": len(parts)}[sign]
    return f">={version},=={'.'.join(parts[:fixed])}.*"
