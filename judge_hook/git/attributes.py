"""Read which files `.gitattributes` marks as `linguist-generated`."""

from collections.abc import Callable
from posixpath import dirname, join
from typing import NamedTuple

from judge_hook.core.change import Files
from judge_hook.core.globs import lenient_matcher
from judge_hook.core.text import decode

_IS_SET = {
    "linguist-generated": True,
    "linguist-generated=true": True,
    "linguist-generated=false": False,
    "-linguist-generated": False,
    "!linguist-generated": False,
}


class _Entry(NamedTuple):
    matches: Callable[[str], bool]
    is_set: bool


class GeneratedMarks:
    """The `linguist-generated` marks of one tree, read folder by folder as they are needed."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._entries: dict[str, list[_Entry]] = {}

    def covers(self, path: str) -> bool:
        """Say whether a path is marked. The nearest folder's last matching line decides."""
        if path.startswith("/") or ".." in path.split("/"):
            return False
        folder = path
        while folder.strip("/"):
            folder = dirname(folder)
            relative_path = path[len(folder) :].lstrip("/")
            for entry in reversed(self._entries_in(folder)):
                if entry.matches(relative_path):
                    return entry.is_set
        return False

    def _entries_in(self, folder: str) -> list[_Entry]:
        if folder not in self._entries:
            text = decode(self._files.read(join(folder, ".gitattributes")) or b"")
            lines = (line.split() for line in text.splitlines() if line.strip())
            self._entries[folder] = [
                _Entry(lenient_matcher([pattern]), _IS_SET[word])
                for pattern, *words in lines
                for word in words
                if word in _IS_SET
            ]
        return self._entries[folder]
