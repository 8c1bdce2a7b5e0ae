"""A folder of a commit that may hold a project, and the commands that can be found for it."""

import json
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from judge_hook.core.text import decode
from judge_hook.git.repository import GitTree


class Commands(NamedTuple):
    """How a project's tests are run, and how a new machine installs what they need."""

    test: str
    setup: str = ""


class Project:
    """The committed files in and below one folder, by their paths from there."""

    def __init__(self, tree: GitTree, folder: str = "") -> None:
        self._tree = tree
        self._prefix = f"{folder}/" if folder else ""
        inside = (path for path in tree.paths() if path.startswith(self._prefix))
        self.paths = {path.removeprefix(self._prefix) for path in inside}

    def has(self, *names: str) -> bool:
        """Whether one of these files is there."""
        return not self.paths.isdisjoint(names)

    def ending_in(self, *endings: str) -> list[str]:
        """List the files whose paths end in one of these ways."""
        return sorted(path for path in self.paths if path.endswith(endings))

    def text(self, name: str) -> str:
        """Return a file's text, which is empty if there is no such file."""
        return decode(self._tree.read(self._prefix + name) or b"")

    def toml(self, name: str, *keys: str) -> dict[str, Any]:
        """Return the table under these keys in a TOML file. It is empty if the file is missing or invalid."""
        return self._table(tomllib.loads, name, keys)

    def json(self, name: str, *keys: str) -> dict[str, Any]:
        """Return the object under these keys in a JSON file; empty if the file is missing or invalid."""
        return self._table(json.loads, name, keys)

    def _table(self, parse: Callable[[str], Any], name: str, keys: Sequence[str]) -> dict[str, Any]:
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            value = parse(self.text(name))
            for key in keys:
                value = value[key]
            if isinstance(value, dict):
                return value
        return {}
