"""Widen each hunk to the whole function that it changes."""

from dataclasses import replace

from judge_hook.core.change import Change, FileChange, Hunk
from judge_hook.judges.context.outline import Outline, family

MAX_FUNCTION_LINES = 300
MAX_SOURCE_CHARS = 2**20
_LINES_IN_A_LONG_FUNCTION = 40


def outline_of(path: str, text: str | None) -> Outline | None:
    """Outline a source file, unless it is empty, very large or not code."""
    if not text or not family(path) or len(text) > MAX_SOURCE_CHARS:
        return None
    return Outline(path, text)


def widened(change: Change, file: FileChange) -> FileChange:
    """The same change to a file, with the rest of each changed function as unchanged lines."""
    if file.status in ("added", "deleted") or not file.hunks or not family(file.path):
        return file
    outline = outline_of(file.path, change.new_text(file))
    if not outline:
        return file
    rows = _rows_by_line(file)
    # A removed line has the number of the line that follows it, which may lie in the next function.
    touched = {line.number for line in file.added} | {line.number - 1 for line in file.removed}
    for span in {_function_around(outline, number) for number in touched}:
        for number in span:
            own_rows = rows.setdefault(number, [])
            if not own_rows or own_rows[-1].startswith("-"):
                own_rows.append(" " + outline.lines[number - 1])
    return replace(file, hunks=_hunks_of(rows))


def _rows_by_line(file: FileChange) -> dict[int, list[str]]:
    """Group a file's diff rows by line number in the new file. Removed rows go with the next line."""
    rows: dict[int, list[str]] = {}
    for hunk in file.hunks:
        for line in hunk.lines:
            rows.setdefault(line.number, []).append(line.marker + line.text)
    return rows


def _hunks_of(rows: dict[int, list[str]]) -> list[Hunk]:
    hunks: list[Hunk] = []
    for number in sorted(rows):
        if number - 1 not in rows:
            hunks.append(Hunk(0, number, []))
        hunks[-1].rows += rows[number]
    return hunks


def _function_around(outline: Outline, number: int) -> range:
    """The range of lines to show around a line: the outermost enclosing function that is short enough.

    If all enclosing functions are too long, it is the nearest lines of the innermost.
    """
    functions = [one for one in outline.around(number) if not one.is_type and one.last >= number]
    fitting = [one for one in functions if one.last - one.first < MAX_FUNCTION_LINES]
    if fitting:
        return range(fitting[-1].first, fitting[-1].last + 1)
    if not functions:
        return range(0)
    first = max(number - _LINES_IN_A_LONG_FUNCTION, functions[0].first)
    last = min(number + _LINES_IN_A_LONG_FUNCTION, functions[0].last)
    return range(first, last + 1)
