"""Tie a finding or a defect to the lines that it is about, and find those lines in a later change.

A locator holds hashes of lines, so it follows them when they move, and is lost when they change.
"""

import hashlib
import heapq
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from judge_hook.core.change import Change, FileChange, Line, split_lines
from judge_hook.core.records import Locator
from judge_hook.core.text import one_line
from judge_hook.secrets.masking import mask

NEIGHBOURS = 5  # on each side, not counting empty lines
MAX_CODE_CHARS = 200
_MAX_OWN_LINES = 10
_MAX_CANDIDATES = 50
_MAX_FILE_CHARS = 2**20
_WORK_SAMPLE = 24


class Spot(NamedTuple):
    """A line's position: its number in the changed file, and whether it is a line that was removed there."""

    number: int
    is_removed: bool = False


class Place(NamedTuple):
    """Where a locator's lines are now."""

    path: str
    line: int = 0  # 0 if the locator is about no single line
    spots: frozenset[Spot] = frozenset()  # its own lines, and the neighbours that it has kept


def _hash(*parts: str) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:8]


def _hashes(lines: Sequence[Line]) -> list[str]:
    return [_hash(line.text) for line in lines]


def code_of(text: str) -> str:
    """Normalise a line of code to the form that decisions store: one line, of limited length."""
    return one_line(text, MAX_CODE_CHARS)


class ChangedFile:
    """One file of a change, as masked lines. Empty lines are left out."""

    def __init__(self, change: Change, file: FileChange) -> None:
        self._change = change
        self._file = file
        self.path = file.path

    @cached_property
    def digest(self) -> str:
        """A hash of what the change does to this file."""
        file = self._file
        rows = list(file.changed_rows())
        content = file.new_blob if file.skipped or not rows else ""
        return hashlib.sha256(ascii([file.status, file.new_mode, content, rows]).encode()).hexdigest()[:24]

    @cached_property
    def lines(self) -> list[Line]:
        """The lines after the change; only those in the hunks, if the whole file cannot be had."""
        text = None if self._file.is_cells else self._change.new_text(self._file)
        if text is None or len(text) > _MAX_FILE_CHARS:
            return _masked([line for hunk in self._file.hunks for line in hunk.lines if line.marker != "-"])
        return _masked([Line(" ", number, row) for number, row in enumerate(split_lines(text), 1)])

    @cached_property
    def removed(self) -> list[Line]:
        """The lines that the change removes."""
        return _masked(self._file.removed)

    def locator_at(self, number: int, quote: str, is_removed: bool) -> Locator | None:
        """Make a locator for the quoted lines, which start at this number."""
        side = self.removed if is_removed else self.lines
        starts = [index for index, line in enumerate(side) if line.number == number]
        if not starts:
            return None
        # Removed lines that stood together have one number.
        words = "".join(quote.strip().partition("\n")[0].split())
        start = next((at for at in starts if words in "".join(side[at].text.split())), starts[0])
        count = sum(bool(row.strip()) for row in quote.split("\n"))
        own = side[start : start + min(max(count, 1), _MAX_OWN_LINES)]
        above, below = self._around(own, NEIGHBOURS)
        return Locator(
            path=self.path,
            line=number,
            code=code_of(own[0].text),
            is_removed=is_removed,
            own=_hashes(own),
            above=_hashes(above),
            below=_hashes(below),
            removed=_hashes(self._removed_among([*above, *own, *below]))[: 2 * _MAX_OWN_LINES],
            scope=self._scope(own[0]),
            file=self.digest,
        )

    def find(self, locator: Locator) -> Place | None:
        """Find a locator's lines in this file.

        Of several copies, take the one that kept the most neighbours.
        """
        nearest = sorted(self._copies(locator), key=lambda own: abs(own[0].number - locator.line))
        places = filter(None, (self._place(locator, own) for own in nearest[:_MAX_CANDIDATES]))
        return max(places, key=lambda place: len(place.spots), default=None)

    def places_of(self, code: str) -> list[Place]:
        """The place of each line that matches `code`, including its neighbouring lines."""
        places = []
        for line in self._by_code.get(code, [])[:_MAX_CANDIDATES]:
            above, below = self._around([line], NEIGHBOURS)
            near = [*above, line, *below]
            places.append(Place(self.path, line.number, _spots([*near, *self._removed_among(near)])))
        return places

    @cached_property
    def _by_code(self) -> dict[str, list[Line]]:
        by_code: dict[str, list[Line]] = {}
        for line in [*self.lines, *self.removed]:
            by_code.setdefault(code_of(line.text), []).append(line)
        return by_code

    @cached_property
    def _line_hashes(self) -> list[str]:
        return _hashes(self.lines)

    def _copies(self, locator: Locator) -> Iterator[list[Line]]:
        side = self.removed if locator.is_removed else self.lines
        hashes = _hashes(side) if locator.is_removed else self._line_hashes
        count = len(locator.own)
        for start in range(len(side)):
            if hashes[start : start + count] == locator.own:
                yield side[start : start + count]

    def _place(self, locator: Locator, own: list[Line]) -> Place | None:
        """The place of `own`, a candidate match for the locator.

        None if it is a copy in other surroundings.
        """
        above, below = self._around(own, 2 * NEIGHBOURS)
        kept = [*_kept(locator.above[::-1], above[::-1]), *_kept(locator.below, below)]
        has_most_neighbours = 2 * len(kept) > len(locator.above) + len(locator.below)
        follows_the_same_line = _hashes(above[-1:]) == locator.above[-1:]
        if self._scope(own[0]) != locator.scope and not (has_most_neighbours and follows_the_same_line):
            return None
        removed = [line for line in self._removed_among([*own, *kept]) if _hash(line.text) in locator.removed]
        return Place(self.path, own[0].number, _spots([*own, *kept, *removed]))

    def _around(self, own: Sequence[Line], count: int) -> tuple[list[Line], list[Line]]:
        """Up to `count` lines above `own`, and as many below.

        A removed line has the number of the first line below it.
        """
        first_below = own[-1].number if own[-1].marker == "-" else own[-1].number + 1
        above = [line for line in self.lines if line.number < own[0].number]
        below = [line for line in self.lines if line.number >= first_below]
        return above[-count:], below[:count]

    def _removed_among(self, lines: Sequence[Line]) -> list[Line]:
        numbers = [line.number for line in lines]
        first, last = min(numbers), max(numbers) + 1
        return [line for line in self.removed if first <= line.number <= last]

    def _scope(self, line: Line) -> str:
        """A hash of the lines that open the blocks around this line, such as its function's header."""
        depth, openers = _indentation(line), []
        for other in reversed(self.lines):
            if other.number < line.number and _indentation(other) < depth:
                depth = _indentation(other)
                openers.append(other.text)
        return _hash(*openers)


def _masked(lines: Sequence[Line]) -> list[Line]:
    texts = mask("\n".join(line.text for line in lines)).split("\n")
    pairs = zip(lines, texts, strict=False)
    return [line._replace(text=text.rstrip()) for line, text in pairs if text.strip()]


def _indentation(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip())


def _spots(lines: Sequence[Line]) -> frozenset[Spot]:
    return frozenset(Spot(line.number, line.marker == "-") for line in lines)


def _kept(hashes: Sequence[str], lines: Sequence[Line]) -> list[Line]:
    """The lines that have these hashes, in this order. Others may have come between them."""
    present = _hashes(lines)
    kept, start = [], 0
    for wanted in hashes:
        if wanted in present[start:]:
            start = present.index(wanted, start) + 1
            kept.append(lines[start - 1])
    return kept


class Locators:
    """Makes and finds the locators of one change. A file is read when it is first needed."""

    def __init__(self, change: Change) -> None:
        self._change = change

    @cached_property
    def _files(self) -> dict[str, ChangedFile]:
        """The files by path. A renamed one is also found by its old path."""
        files = [(file, ChangedFile(self._change, file)) for file in self._change.files]
        by_old_path = {file.old_path: changed for file, changed in files}
        return by_old_path | {file.path: changed for file, changed in files}

    def file(self, path: str | None) -> ChangedFile | None:
        """The file at this path, if the change touches it."""
        return self._files.get(path or "")

    @cached_property
    def _work(self) -> set[str]:
        rows = ((file.path, row) for file in self._change.judged for row in file.changed_rows())
        return {_hash(path, row.rstrip()) for path, row in rows if row[1:].strip()}

    def of_the_work(self) -> Locator | None:
        """Make a locator for the change as a whole, from a sample of its changed lines.

        It serves a problem that has no line of its own, such as a failing test.
        """
        if not self._work:
            return None
        first = next(file for file in self._change.judged if file.hunks)
        return Locator(path=first.path, work=heapq.nsmallest(_WORK_SAMPLE, self._work))

    def find(self, locator: Locator) -> Place | None:
        """Say where a locator's lines are in this change. Returns None if they no longer stand."""
        file = self.file(locator.path)
        if not file:
            return None
        if locator.own:
            return file.find(locator)
        stands = self._work.issuperset(locator.work) if locator.work else file.digest == locator.file
        return Place(file.path) if stands else None
