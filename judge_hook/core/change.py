"""A change as the rules and the judges see it, whatever its source."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

from judge_hook.core.text import decode

MAX_FILE_BYTES = 32 * 2**20
SUBMODULE_MODE = "160000"


class Files(Protocol):
    def read(self, path: str) -> bytes | None:
        """A file's content, or None if there is no such file."""


class Hit(NamedTuple):
    path: str
    line: int
    text: str


class Tree(Files, Protocol):
    """The whole repository on one side of a change."""

    def paths(self) -> list[str]: ...

    def grep(self, words: Iterable[str], globs: Sequence[str] = ()) -> list[str]:
        """The files, among `globs` if given, that hold any of these whole words."""

    def find(self, names: Sequence[str], globs: Sequence[str]) -> list[Hit]:
        """The lines that hold any of these identifiers. Very many hits are cut off."""


class Line(NamedTuple):
    marker: str  # "+", "-" or " "
    number: int  # in the new file; a removed line has the number of the line that now stands there
    text: str


@dataclass
class Hunk:
    old_start: int
    new_start: int
    rows: list[str]  # as in a patch: the marker, then the text

    @cached_property
    def lines(self) -> list[Line]:
        lines, number = [], self.new_start
        for row in self.rows:
            lines.append(Line(row[0], number, row[1:]))
            number += row[0] != "-"
        return lines


@dataclass
class FileChange:
    path: str
    old_path: str
    status: Literal["added", "modified", "deleted", "renamed"] = "modified"
    hunks: list[Hunk] = field(default_factory=list)
    old_mode: str = ""
    new_mode: str = ""
    old_blob: str = ""
    new_blob: str = ""
    skipped: str | None = None  # why no judge reads it

    @classmethod
    def of_text(cls, path: str, text: str) -> "FileChange":
        rows = ["+" + line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")]
        return cls(path, path, "added", [Hunk(0, 1, rows)] if text else [])

    @cached_property
    def added(self) -> list[Line]:
        return [line for hunk in self.hunks for line in hunk.lines if line.marker == "+"]

    @cached_property
    def removed(self) -> list[Line]:
        return [line for hunk in self.hunks for line in hunk.lines if line.marker == "-"]

    @cached_property
    def added_text(self) -> str:
        return "\n".join(row[1:] for hunk in self.hunks for row in hunk.rows if row[0] == "+")

    @cached_property
    def removed_text(self) -> str:
        return "\n".join(row[1:] for hunk in self.hunks for row in hunk.rows if row[0] == "-")


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    message: str


class Version(NamedTuple):
    """Text that the change publishes, even if only in a commit along the way."""

    path: str
    text: str | None  # None: too large to read
    earlier: Sequence[str] = ()  # what stood in its place
    commit: str | None = None
    blob: str = ""
    first_line: int = 1
    is_strings: bool = False  # a binary's strings, or the path itself: no lines to point at


@dataclass
class Change:
    files: list[FileChange]
    base: str | None = None
    head: str | None = None  # None for the index, the work tree and plain text
    commits: Sequence[Commit] = ()  # oldest first, then the messages of pushed tags
    before: Tree | None = None
    after: Tree | None = None
    history: Callable[[], Iterator[Version]] | None = None
    is_answer: bool = False  # a case's plain text, standing in one made-up file
    inherited: int = 0  # further commits, which are upstream's: only `history` holds them

    @property
    def judged(self) -> list[FileChange]:
        return [file for file in self.files if not file.skipped]

    def old_text(self, file: FileChange) -> str | None:
        """The whole file before the change; None if it is new or only its hunks are known."""
        if file.status == "added":
            return None
        return file.removed_text + "\n" if file.status == "deleted" else _text(self.before, file.old_path)

    def new_text(self, file: FileChange) -> str | None:
        """The whole file after the change; None if it is deleted or only its hunks are known."""
        if file.status == "deleted":
            return None
        return file.added_text + "\n" if file.status == "added" else _text(self.after, file.path)

    def versions(self) -> Iterator[Version]:
        if self.history:
            yield from self.history()
            return
        for file in self.files:
            for hunk in file.hunks:
                new, old = ("\n".join(row[1:] for row in hunk.rows if row[0] != gone) for gone in "-+")
                yield Version(file.path, new, [old], first_line=hunk.new_start)


def _text(tree: Tree | None, path: str) -> str | None:
    data = tree.read(path) if tree else None
    return None if data is None else decode(data)
