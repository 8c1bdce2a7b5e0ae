"""Read a Jupyter notebook as the plain lines of its cells, without its outputs."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from judge_hook.core.change import Hunk, Line, split_lines
from judge_hook.core.text import encodable


class CellLine(NamedTuple):
    """A line of a cell, or the heading that stands for the cell itself."""

    text: str
    number: int  # the line of the notebook's file that holds it
    cell: int  # counted from 1; 0 is the line that names the kernel
    is_heading: bool = False

    def shown(self, marker: str) -> Line:
        """Convert this to a diff line, adding the cell's number to a heading.

        The number is added after the comparison, or all headings after a new cell would differ.
        """
        if self.is_heading and marker != "-":
            return Line(marker, self.number, self.text.replace("cell", f"cell {self.cell}", 1))
        return Line(marker, self.number, self.text)


class _NotANotebook(Exception):
    pass


def is_notebook(path: str) -> bool:
    """Say whether a file is named as a notebook."""
    return path.lower().endswith(".ipynb")


def cell_lines(text: str) -> list[CellLine] | None:
    """List the lines of a notebook's cells, or return None if the text is no notebook."""
    try:
        return list(_read(json.loads(text), text))
    except (_NotANotebook, ValueError, RecursionError):
        return None


def located(hunks: Sequence[Hunk], lines: Sequence[CellLine]) -> list[Hunk]:
    """Give a diff of cell lines the file's own line numbers. `lines` is its new side.

    Each hunk starts with the heading of its cell.
    """
    if not lines:
        return list(hunks)
    headings = {line.cell: line for line in lines if line.is_heading}
    result = []
    for hunk in hunks:
        shown: list[Line] = []
        for marker, position, text in hunk.lines:
            line = lines[min(position, len(lines)) - 1]
            if not shown and line.cell and not line.is_heading:
                shown.append(headings[line.cell].shown(" "))
            shown.append(Line("-", line.number, text) if marker == "-" else line.shown(marker))
        result.append(Hunk.of_lines(shown))
    return result


def _read(notebook: Any, text: str) -> Iterator[CellLine]:
    cells = _field(notebook, "cells", list)
    kernel = _field(_field(notebook, "metadata", dict, {}), "kernelspec", dict, {})
    yield CellLine(_one_line(f"# notebook for the kernel {kernel.get('name', '(not named)')}"), 1, 0)
    places = _source_places(text)
    for index, cell in enumerate(cells, 1):
        source = _field(cell, "source", str | list)
        pieces = [source] if isinstance(source, str) else source
        if not all(isinstance(piece, str) for piece in pieces):
            raise _NotANotebook
        # Metadata and outputs may have a key of that name too.
        place = next((place for place in places if place.value == source), _Place(None, 1, 0))
        yield CellLine(_heading(cell), place.line, index, is_heading=True)
        prefix = "# " if cell.get("cell_type") in ("markdown", "raw") else ""
        for offset, line in enumerate(split_lines(encodable("".join(pieces))), 1):
            yield CellLine(prefix + line, place.line + min(offset, place.height), index)


def _heading(cell: dict[str, Any]) -> str:
    tags = _field(cell, "metadata", dict, {}).get("tags")
    facts = f"{cell.get('cell_type')}, tags: {tags}" if tags else cell.get("cell_type")
    return _one_line(f"# %% cell ({facts})")


def _one_line(text: str) -> str:
    return " ".join(encodable(text).split())


def _field(holder: Any, key: str, kind: Any, default: object = None) -> Any:
    value = holder.get(key, default) if isinstance(holder, dict) else None
    if not isinstance(value, kind):
        raise _NotANotebook
    return value


class _Place(NamedTuple):
    """Where a value with the key "source" stands in the file."""

    value: object
    line: int
    height: int  # how many further lines it takes


def _source_places(text: str) -> Iterator[_Place]:
    decoder = json.JSONDecoder()
    line, counted = 1, 0
    for key in re.finditer(r'(?<!\\)"source"\s*:\s*', text):
        if key.start() < counted:
            continue
        line += text.count("\n", counted, key.start())
        value, counted = decoder.raw_decode(text, key.end())
        height = text.count("\n", key.start(), counted)
        yield _Place(value, line, height)
        line += height
