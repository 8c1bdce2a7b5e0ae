"""Widen each hunk to the whole function that it changes."""

from dataclasses import replace

from judge_hook.core.change import Change, FileChange, Hunk
from judge_hook.judges.context.outline import Outline, family

MAX_FUNCTION_LINES = 300
MAX_SOURCE_CHARS = 2**20
_LINES_IN_A_LONG_FUNCTION = 40


def outline_of(path: str, text: str | None) -> Outline | None:
    return Outline(path, text) if text and family(path) and len(text) <= MAX_SOURCE_CHARS else None


def widened(change: Change, file: FileChange) -> FileChange:
    if file.status in ("added", "deleted") or not file.hunks or not family(file.path):
        return file
    if not (outline := outline_of(file.path, change.new_text(file))):
        return file
    rows: dict[int, list[str]] = {}  # by line of the new file: the removed rows before it, then its own
    for hunk in file.hunks:
        for line in hunk.lines:
            rows.setdefault(line.number, []).append(line.marker + line.text)
    spans = {_span(outline, line.number - (line.marker == "-")) for line in (*file.added, *file.removed)}
    for first, last in spans:
        for number in range(first, last + 1):
            if rows.setdefault(number, [])[-1:] == [] or rows[number][-1][0] == "-":
                rows[number].append(" " + outline.lines[number - 1])
    hunks: list[Hunk] = []
    for number in sorted(rows):
        if number - 1 not in rows:
            hunks.append(Hunk(0, number, []))
        hunks[-1].rows += rows[number]
    return replace(file, hunks=hunks)


def _span(outline: Outline, number: int) -> tuple[int, int]:
    functions = [one for one in outline.around(number) if not one.is_type and one.last >= number]
    if fitting := [one for one in functions if one.last - one.first < MAX_FUNCTION_LINES]:
        return fitting[-1].first, fitting[-1].last
    if functions:
        near = _LINES_IN_A_LONG_FUNCTION
        return max(number - near, functions[0].first), min(number + near, functions[0].last)
    return 1, 0
