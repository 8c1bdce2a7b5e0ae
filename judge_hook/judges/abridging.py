"""Shorten the data embedded in a file, so that the judges can read the code around it."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from judge_hook.core.change import FileChange, Hunk, Line
from judge_hook.git.generated import MIN_GENERATED_CHARS, MIN_MINIFIED_LINE, is_minified_line, may_be_minified

MAX_DATA_ROWS = 300  # in one stretch; of a longer one only the first are shown
_SHOWN_DATA_ROWS = 20
_MIN_MEDIA_CHARS = 1000
_VALUES, _MINIFIED = "values", "minified"
_MEDIA = (
    r"(?:image/(?:png|jpe?g|gif|webp|avif|bmp|x-icon)|(?:font|audio|video)/[\w-]+"
    r"|application/(?:pdf|font-\w+))"
)
_EMBEDDED_MEDIA = (
    rf'(data:{_MEDIA};(?:charset=[\w-]+;)?base64,|"{_MEDIA}": ?")([A-Za-z0-9+/=]{{{_MIN_MEDIA_CHARS},}}+)'
)
_NUMBERS = r"(?:[\s,()\[\]{}+-]++|0[xX][\da-fA-F]++[uUlL]*+|\d[\d.]*+(?:[eE][+-]?\d++)?[fFuUlL]*+)++"
_SQL_VALUES = (
    r"(?i)\s*+(?:INSERT INTO [\w.`\"\[\]]++ ?(?:\([\w\s,`\"\[\]]*+\) ?)?VALUES)?"
    r"(?:[\s\d.,()+-]++|'(?:[^'\\]++|\\.)*+'|NULL|TRUE|FALSE)++;?\s*+"
)


def abridged(file: FileChange) -> FileChange:
    """Return the file with its embedded media, long tables and minified lines cut short.

    A line says what was left out in each place. A file with none of these is returned as it is.
    """
    if file.size() < MIN_GENERATED_CHARS or not any(map(_may_hold_data, file.hunks)):
        return file
    hunks = [Hunk.of_lines(list(_abridged_lines(file, hunk.lines))) for hunk in file.hunks if hunk.rows]
    if [hunk.rows for hunk in hunks] == [hunk.rows for hunk in file.hunks if hunk.rows]:
        return file
    return file.shown_as(hunks)


def _may_hold_data(hunk: Hunk) -> bool:
    """Say whether a hunk has enough rows for a long table, or a line as long as minified code or media."""
    return len(hunk.rows) > MAX_DATA_ROWS or max(map(len, hunk.rows), default=0) > MIN_MINIFIED_LINE


def _abridged_lines(file: FileChange, lines: list[Line]) -> Iterator[Line]:
    values = re.compile(_SQL_VALUES if file.path.lower().endswith(".sql") else _NUMBERS)
    for (marker, kind), group in groupby(lines, partial(_marker_and_kind, file.path, values)):
        stretch = list(group)
        if kind == _VALUES and len(stretch) > MAX_DATA_ROWS:
            rest = stretch[_SHOWN_DATA_ROWS:]
            yield from stretch[:_SHOWN_DATA_ROWS]
            yield Line(marker, rest[0].number, f"[{len(rest):,} more rows of values, not shown]")
        elif kind == _MINIFIED and (size := sum(len(line.text) for line in stretch)) >= MIN_GENERATED_CHARS:
            yield Line(marker, stretch[0].number, f"[{size:,} characters of minified code, not shown]")
        else:
            yield from map(_without_media, stretch)


def _marker_and_kind(path: str, values: re.Pattern[str], line: Line) -> tuple[str, str | None]:
    if values.fullmatch(line.text):
        return line.marker, _VALUES
    if is_minified_line(line.text) and may_be_minified(path):
        return line.marker, _MINIFIED
    return line.marker, None


def _without_media(line: Line) -> Line:
    if len(line.text) < _MIN_MEDIA_CHARS:
        return line
    return line._replace(text=re.sub(_EMBEDDED_MEDIA, _media_remark, line.text))


def _media_remark(media: re.Match[str]) -> str:
    return f"{media[1]}[{len(media[2]):,} characters, not shown]"
