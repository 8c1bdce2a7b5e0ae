"""A change as the rules and the judges see it, whatever its source."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

from judge_hook.core.text import LOST_BYTE, decode_source

MAX_FILE_BYTES = 32 * 2**20
SUBMODULE_MODE = "160000"
SYMLINK_MODE = "120000"

# Why no judge reads a file. Only the first is not on purpose, and rules out an accept.
TOO_LARGE = "too large"
BINARY = "binary"
DATA_FILE = "data"
EXCLUDED = "excluded"
GENERATED = "generated"
LFS_POINTER = "LFS pointer"
LOCK_FILE = "lock file"
NOTEBOOK_OUTPUTS = "notebook outputs"
SUBMODULE = "submodule"

# How a file is saved, where its lines do not show it.
LF, CRLF, BYTE_ORDER_MARK = "LF", "CRLF", "byte-order mark"

Status = Literal["added", "modified", "deleted", "renamed"]


class Files(Protocol):
    """Files that can be read by path."""

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if there is no such file."""


class Hit(NamedTuple):
    """A line that a search found."""

    path: str
    line: int
    text: str


class Tree(Files, Protocol):
    """The whole repository on one side of a change."""

    def paths(self) -> list[str]:
        """List every file."""

    def grep(self, words: Iterable[str], globs: Sequence[str] = (), whole: bool = True) -> list[str]:
        """List the files, among `globs` if given, that hold any of these words, whole or anywhere."""

    def find(self, names: Sequence[str], globs: Sequence[str]) -> list[Hit]:
        """List the lines that hold any of these identifiers. Very many hits are cut off."""


class Line(NamedTuple):
    """One line of a diff."""

    marker: str  # "+", "-" or " "
    number: int  # in the new file; a removed line has the number of the line that now stands there
    text: str


@dataclass
class Hunk:
    """Changed lines that lie close together, with some unchanged ones around them."""

    old_start: int
    new_start: int
    rows: list[str]  # as in a patch: the marker, then the text
    numbers: list[int] | None = None  # of each row, where they do not simply count up

    @classmethod
    def of_lines(cls, lines: Sequence[Line]) -> "Hunk":
        """Make a hunk of lines that keep their own numbers."""
        rows = [line.marker + line.text for line in lines]
        return cls(0, lines[0].number, rows, [line.number for line in lines])

    @cached_property
    def lines(self) -> list[Line]:
        """The rows with their line numbers."""
        if self.numbers:
            pairs = zip(self.rows, self.numbers, strict=True)
            return [Line(row[0], number, row[1:]) for row, number in pairs]
        lines, number = [], self.new_start
        for row in self.rows:
            lines.append(Line(row[0], number, row[1:]))
            if row[0] != "-":
                number += 1
        return lines


@dataclass
class FileChange:
    """What a change does to one file."""

    path: str
    old_path: str
    status: Status = "modified"
    hunks: list[Hunk] = field(default_factory=list)
    old_mode: str = ""
    new_mode: str = ""
    old_blob: str = ""
    new_blob: str = ""
    skipped: str | None = None  # why neither the judges nor most rules read it
    old_format: frozenset[str] = frozenset()  # line endings, byte-order mark, encoding
    new_format: frozenset[str] = frozenset()
    is_cells: bool = False  # the hunks hold a notebook's cells, not its JSON
    is_implied: bool = False  # a deletion that stands for the old half of a skipped rename
    # The file as its name and git's patch give it, if it is shown in another way.
    # The digest is made from that, so how a file is shown never changes a digest.
    original: "FileChange | None" = field(default=None, repr=False)

    @classmethod
    def of_text(cls, path: str, text: str) -> "FileChange":
        """Describe a new file that holds this text."""
        rows = ["+" + line for line in split_lines(text)]
        return cls(path, path, "added", [Hunk(0, 1, rows)] if rows else [])

    def shown_as(self, hunks: list[Hunk]) -> "FileChange":
        """Return a copy with other hunks, which has the same digest."""
        return replace(self, hunks=hunks, original=self.original or self)

    def changed_rows(self) -> Iterator[str]:
        """Yield the added and removed rows, each with its marker."""
        return (row for hunk in self.hunks for row in hunk.rows if row[0] != " ")

    def size(self, per_line: int = 0) -> int:
        """Count the characters of the changed rows, and `per_line` more for each."""
        return sum(len(row) + per_line for row in self.changed_rows())

    @cached_property
    def added(self) -> list[Line]:
        """The added lines."""
        return [line for hunk in self.hunks for line in hunk.lines if line.marker == "+"]

    @cached_property
    def removed(self) -> list[Line]:
        """The removed lines."""
        return [line for hunk in self.hunks for line in hunk.lines if line.marker == "-"]

    @cached_property
    def added_text(self) -> str:
        """The added lines as one text."""
        return "\n".join(row[1:] for hunk in self.hunks for row in hunk.rows if row[0] == "+")

    @cached_property
    def removed_text(self) -> str:
        """The removed lines as one text."""
        return "\n".join(row[1:] for hunk in self.hunks for row in hunk.rows if row[0] == "-")


class Commit(NamedTuple):
    """A commit, or a tag's message."""

    id: str
    parents: tuple[str, ...]
    message: str


class Version(NamedTuple):
    """A text to scan for secrets: a file as any of the change's commits has it, a message or a name."""

    path: str
    text: str | None  # None: too large to read
    earlier: Sequence[str] = ()  # what stood in its place
    commit: str | None = None
    blob: str = ""
    first_line: int = 1
    is_strings: bool = False  # a binary's strings, or the path itself: no lines to point at


@dataclass
class Change:
    """The diff being judged, with its commits and the repository on both sides of it."""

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
        """The files that are not skipped."""
        return [file for file in self.files if not file.skipped]

    def old_text(self, file: FileChange) -> str | None:
        """Return the whole file before the change; None if it is new or only its hunks are known."""
        if file.status == "added":
            return None
        if file.status == "deleted":
            return _whole_text(file, self.before, lambda whole: whole.removed_text)
        return _read_text(self.before, file.old_path)

    def new_text(self, file: FileChange) -> str | None:
        """Return the whole file after the change; None if it is deleted or only its hunks are known."""
        if file.status == "deleted":
            return None
        if file.status == "added":
            return _whole_text(file, self.after, lambda whole: whole.added_text)
        return _read_text(self.after, file.path)

    def versions(self) -> Iterator[Version]:
        """Yield all the text that the change publishes, with what the hunks leave out."""
        if self.history:
            yield from self.history()
            return
        for file in self.files:
            for hunk in (file.original or file).hunks:
                new = "\n".join(row[1:] for row in hunk.rows if row[0] != "-")
                old = "\n".join(row[1:] for row in hunk.rows if row[0] != "+")
                yield Version(file.path, new, [old], first_line=hunk.new_start)


def split_lines(text: str) -> list[str]:
    """Split text into lines as git does, and drop their endings."""
    if not text:
        return []
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")]


def _whole_text(file: FileChange, tree: Tree | None, text_of: Callable[[FileChange], str]) -> str | None:
    """Return the text of an added or deleted file, from its hunks if they hold all of it."""
    if not tree:
        return text_of(file.original or file) + "\n"
    if file.is_cells or not file.hunks or LOST_BYTE in text_of(file):
        return _read_text(tree, file.path)
    return text_of(file) + "\n"


def _read_text(tree: Tree | None, path: str) -> str | None:
    data = tree.read(path) if tree else None
    return None if data is None else decode_source(data)
