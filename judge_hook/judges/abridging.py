"""Shorten the data that stands inside a file, so that the code around it can be read."""

import re
from collections.abc import Iterator
from itertools import groupby

from judge_hook.core.change import FileChange, Hunk, Line
from judge_hook.git.generated import MIN_GENERATED_CHARS, is_minified_line
from judge_hook.git.names import is_named_as_built, suffix_of

MAX_DATA_ROWS = 300  # in one stretch; of a longer one only the first are shown
_SHOWN_DATA_ROWS = 20
_MEDIA = (
    r"(?:image/(?:png|jpe?g|gif|webp|avif|bmp|x-icon)|(?:font|audio|video)/[\w-]+"
    r"|application/(?:pdf|font-\w+))"
)
_EMBEDDED_MEDIA = rf'(data:{_MEDIA};(?:charset=[\w-]+;)?base64,|"{_MEDIA}": ?")([A-Za-z0-9+/=]{{1000,}}+)'
_NUMBERS = r"(?:[\s,()\[\]{}+-]++|0[xX][\da-fA-F]++[uUlL]*+|\d[\d.]*+(?:[eE][+-]?\d++)?[fFuUlL]*+)++"
_SQL_VALUES = (
    r"(?i)\s*+(?:INSERT INTO [\w.`\"\[\]]++ ?(?:\([\w\s,`\"\[\]]*+\) ?)?VALUES)?"
    r"(?:[\s\d.,()+-]++|'(?:[^'\\]++|\\.)*+'|NULL|TRUE|FALSE)++;?\s*+"
)


def abridged(file: FileChange) -> FileChange:
    """Return the file with its embedded media, long tables and minified lines cut short.

    A line says what was left out in each place. A file with none of these is returned as it is.
    """
    if file.size() < MIN_GENERATED_CHARS:
        return file
    hunks = [Hunk.of_lines(list(_abridged_lines(file, hunk.lines))) for hunk in file.hunks if hunk.rows]
    if [hunk.rows for hunk in hunks] == [hunk.rows for hunk in file.hunks if hunk.rows]:
        return file
    return file.shown_as(hunks)


def _abridged_lines(file: FileChange, lines: list[Line]) -> Iterator[Line]:
    is_data_row = re.compile(_SQL_VALUES if suffix_of(file.path) == "sql" else _NUMBERS).fullmatch
    may_be_minified = is_named_as_built(file.path) and suffix_of(file.path) in ("js", "mjs", "cjs", "css")
    for (marker, is_data), group in groupby(lines, lambda line: (line.marker, bool(is_data_row(line.text)))):
        stretch = list(group)
        if is_data and len(stretch) > MAX_DATA_ROWS:
            yield from stretch[:_SHOWN_DATA_ROWS]
            count = len(stretch) - _SHOWN_DATA_ROWS
            yield Line(
                marker, stretch[_SHOWN_DATA_ROWS].number, f"[{count:,} more rows of values, not shown]"
            )
        else:
            yield from (_abridged_line(line, may_be_minified) for line in stretch)


def _abridged_line(line: Line, may_be_minified: bool) -> Line:
    text = line.text
    if len(text) < 1000:
        return line
    if may_be_minified and len(text) >= MIN_GENERATED_CHARS and is_minified_line(text):
        return line._replace(text=f"[{len(text):,} characters of minified code, not shown]")
    text = re.sub(_EMBEDDED_MEDIA, lambda found: f"{found[1]}[{len(found[2]):,} characters, not shown]", text)
    return line._replace(text=text)
