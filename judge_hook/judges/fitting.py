"""Choose what the judges read of a change: all of it if it fits, and otherwise code first."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from judge_hook.core.change import DATA_FILE, TOO_LARGE, Change, FileChange, Hunk, Line
from judge_hook.core.text import plural, printable
from judge_hook.git.data_files import is_data_file, may_be_data
from judge_hook.git.names import Rank, reading_rank
from judge_hook.judges.abridging import abridged
from judge_hook.judges.chunks import LINE_OVERHEAD, Chunk, Excerpt, cut, excerpt_of, size_of, title_of
from judge_hook.judges.context.enclosing import widened

MAX_DATA_CHARS = 30_000  # of all data files together; the smallest are read, and the rest set aside
_MIN_PART_CHARS = 2000  # a smaller part of a file tells a judge nothing
_SHRINK = 0.93
_MAX_NAMED = 3


class Budget(NamedTuple):
    """The most chunks that the judges may be given, and the most characters in each."""

    chunks: int
    chunk_chars: int


class Fit(NamedTuple):
    """What the judges are given of a change, and what they are not."""

    excerpts: list[Excerpt]
    chunks: list[Chunk]
    unread: dict[str, str]  # why, by path; a file that is shown only in part is here too
    notes: list[str]

    @property
    def is_too_large(self) -> bool:
        """Whether anything but data was left out, so that the change cannot be accepted."""
        return TOO_LARGE in self.unread.values()

    def as_told(self, change: Change) -> Change:
        """Return the change with the files that are not shown marked as skipped.

        This keeps a judge from reporting them as missing.
        """
        shown = {excerpt.path for excerpt in self.excerpts}
        hidden = {path: why for path, why in self.unread.items() if path not in shown}
        files = [
            replace(file, skipped=hidden[file.path]) if file.path in hidden else file for file in change.files
        ]
        return replace(change, files=files)


class _Candidate(NamedTuple):
    """A changed file prepared for the judges, with the rank and size that decide whether it fits."""

    file: FileChange
    rank: Rank
    size: int
    is_abridged: bool
    lost_lines: int  # changed lines that are longer than a chunk


class _Choice(NamedTuple):
    """Which candidates fit, by their indexes."""

    whole: set[int]
    left_code: int | None  # the first code file that does not
    room: int  # what is left for a part of it


def fit(change: Change, budget: Budget) -> Fit:
    """Cut a change into chunks within the budget, and list the paths that are left unread.

    Bulky data is set aside first. If the rest is still too much, files are taken by
    their rank, the smallest first, and the first part of a code file fills what is left.
    """
    unread = {file.path: TOO_LARGE for file in change.files if file.skipped == TOO_LARGE}
    unread |= dict.fromkeys(_bulky_data(change), DATA_FILE)
    prepared = [_candidate(file, budget) for file in change.judged if file.path not in unread]
    unread |= {one.file.path: TOO_LARGE for one in prepared if one.lost_lines}
    candidates = [one for one in prepared if not _is_all_lost(one)]
    excerpts, chunks, whole = _fill(change, candidates, budget)
    for index, candidate in enumerate(candidates):
        if index not in whole:
            unread[candidate.file.path] = TOO_LARGE
    shortened = [one.file.path for one in candidates if one.is_abridged and one.file.path not in unread]
    return Fit(excerpts, chunks, unread, _notes(unread, shortened, budget))


def _bulky_data(change: Change) -> list[str]:
    """List the data files that do not fit in `MAX_DATA_CHARS`, when the smallest are taken first."""
    sized = [(file.size(), file) for file in change.judged if may_be_data(file.path)]
    if sum(size for size, _ in sized) <= MAX_DATA_CHARS:
        return []
    bulky, total = [], 0
    for size, file in sorted(sized, key=lambda entry: entry[0]):
        if size and is_data_file(change, file):
            total += size
            if total > MAX_DATA_CHARS:
                bulky.append(file.path)
    return bulky


def _candidate(file: FileChange, budget: Budget) -> _Candidate:
    shown = abridged(file)
    is_abridged = shown is not file
    lost_lines = sum(len(row) > budget.chunk_chars for row in shown.changed_rows())
    if lost_lines:
        hunks = [[_within(line, budget.chunk_chars) for line in hunk.lines] for hunk in shown.hunks]
        shown = shown.shown_as([Hunk.of_lines(lines) for lines in hunks if lines])
    size = shown.size(LINE_OVERHEAD - 1) + len(title_of(shown)) + LINE_OVERHEAD
    return _Candidate(shown, reading_rank(file), size, is_abridged, lost_lines)


def _is_all_lost(candidate: _Candidate) -> bool:
    return 0 < candidate.lost_lines == sum(1 for _ in candidate.file.changed_rows())


def _within(line: Line, limit: int) -> Line:
    if len(line.text) < limit:
        return line
    return line._replace(text=f"[a line of {len(line.text):,} characters, too long to show]")


def _fill(
    change: Change, candidates: Sequence[_Candidate], budget: Budget
) -> tuple[list[Excerpt], list[Chunk], set[int]]:
    """Return the excerpts and chunks that fit, and the indexes of the candidates that are whole in them."""
    excerpts: dict[int, Excerpt] = {}
    order = sorted(range(len(candidates)), key=lambda index: (candidates[index].rank, candidates[index].size))
    room = budget.chunks * budget.chunk_chars
    while True:
        whole, left_code, room_left = _choose(candidates, order, room)
        for index in whole - excerpts.keys():
            excerpts[index] = _excerpt(change, candidates[index])
        shown = [excerpts[index] for index in sorted(whole)]
        if left_code is not None and room_left >= _MIN_PART_CHARS:
            if left_code not in excerpts:  # masked before it is cut, since half a key is not recognised
                excerpts[left_code] = _excerpt(change, candidates[left_code])
            shown += _first_part(excerpts[left_code], room_left)
        if not shown:
            return [], [], whole
        chunks = cut(shown, budget.chunks, budget.chunk_chars)
        if chunks:
            return shown, chunks, whole
        room = int(room * _SHRINK)  # lines do not pack without gaps


def _choose(candidates: Sequence[_Candidate], order: list[int], room: int) -> _Choice:
    """Take the candidates in this order, as far as they fit."""
    whole, left_code = set(), None
    for index in order:
        candidate = candidates[index]
        # What is left belongs to the code that did not fit. Only small files may share it.
        limit = room if left_code is None else room // 20
        if candidate.size <= limit:
            whole.add(index)
            room -= candidate.size
        elif left_code is None and candidate.rank == Rank.CODE:
            left_code = index
    return _Choice(whole, left_code, room)


def _excerpt(change: Change, candidate: _Candidate) -> Excerpt:
    if candidate.is_abridged or candidate.lost_lines:  # context would bring back what was cut
        return excerpt_of(candidate.file)
    return excerpt_of(widened(change, candidate.file))


def _first_part(excerpt: Excerpt, room: int) -> list[Excerpt]:
    """Return an excerpt of as many of a file's first lines as fit, if any changed line does."""
    title = f"{excerpt.title} [too large: only its first part is shown, and the rest is not missing]"
    room -= len(title) + LINE_OVERHEAD
    runs: list[list[Line]] = []
    for run in excerpt.runs:
        kept = []
        for line in run:
            room -= size_of([line])
            if room < 0:
                break
            kept.append(line)
        if any(line.marker != " " for line in kept):
            runs.append(kept)
        if room < 0:
            break
    return [Excerpt(excerpt.path, title, runs)] if runs else []


def _notes(unread: dict[str, str], shortened: list[str], budget: Budget) -> list[str]:
    notes = []
    too_large = [path for path, why in unread.items() if why == TOO_LARGE]
    if too_large:
        notes.append(
            f"the judges read {plural(budget.chunks, 'chunk')} of {budget.chunk_chars:,} characters at most, "
            f"so not all of {_some(too_large)}: split the change, list bulky files under `exclude`, "
            "or raise `max_chunks`"
        )
    if shortened:
        notes.append(f"data or minified lines within {_some(shortened)} were not shown to the judges")
    return notes


def _some(paths: list[str]) -> str:
    named = printable(", ".join(paths[:_MAX_NAMED]))
    more = len(paths) - _MAX_NAMED
    return f"{named} and {plural(more, 'more file')}" if more > 0 else named
