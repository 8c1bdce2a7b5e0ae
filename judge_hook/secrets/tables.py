"""Find the passwords in a table's column, as in a file that a browser or a console exports."""

import re
from collections.abc import Iterator

from judge_hook.secrets.nearby import find_generated, lines_with
from judge_hook.secrets.records import PASSWORD, Secret

_COLUMN_NAME = r"(?:[\w -]{0,30}(?:password|secret|token|api[ _]?key)|secret access key)"
_HEADER = r"""\ufeff?(?:"?[a-z][\w -]{0,40}+"?(?P<separator>[,;\t]))++"?[a-z][\w -]{0,40}+"?\r?"""
_CELL = r'(?:^|(?<={0}))(?:"(?:[^"]|"")*+"|[^{0}]*+)'
_SHORTEST = 6


def find_columns(text: str, lowered: str) -> Iterator[Secret]:
    """The cells below a header such as `name,url,password`, for as long as the rows go on."""
    position = 0
    for start, end in lines_with(("password", "secret", "token", "api key", "api_key"), lowered):
        line = lowered[start:end]
        if start >= position and _is_markdown_header(line):
            position = end + 1 + sum(len(row) + 1 for row in _rows(text, end + 1, "|"))
            yield from find_generated(text, [(end, min(position, len(text)))])
        if start < position or ", " in line or not any(separator in line for separator in ",;\t"):
            continue
        header = re.fullmatch(_HEADER, line)
        if header is None:
            continue
        names = [name.strip('\ufeff"\r') for name in line.split(header["separator"])]
        columns = [index for index, name in enumerate(names) if re.fullmatch(_COLUMN_NAME, name)]
        position = end + 1
        for row in _rows(text, position, header["separator"]) if columns else ():
            yield from _cells(row, position, header["separator"], columns)
            # A password that holds the separator, and no quotes, is more than one cell.
            yield from find_generated(text, [(position, position + len(row))])
            position += len(row) + 1


def _is_markdown_header(line: str) -> bool:
    """Whether a line is a row of a Markdown table, with a cell such as "Password"."""
    return "|" in line and any(re.fullmatch(_COLUMN_NAME, cell.strip(" *\r")) for cell in line.split("|"))


def _rows(text: str, position: int, separator: str) -> Iterator[str]:
    for line in re.compile(r"(?m)^.*$").finditer(text, position):
        if separator not in line[0]:
            return
        yield line[0]


def _cells(row: str, offset: int, separator: str, columns: list[int]) -> Iterator[Secret]:
    for index, cell in enumerate(re.finditer(_CELL.format(separator), row.removesuffix("\r"))):
        if index in columns and len(cell[0]) >= _SHORTEST:
            yield Secret(PASSWORD, offset + cell.start(), offset + cell.end(), cell[0])
