"""A document for the terminal and in Markdown, where every chart is a table."""

import unicodedata
from collections.abc import Iterator

from judge_hook.core.text import printable, shorten
from judge_hook.render.document import (
    Bars,
    Block,
    Checks,
    Columns,
    Document,
    Items,
    Rates,
    Table,
    describe_rate,
)
from judge_hook.render.markdown_text import plain, prose
from judge_hook.render.paint import VERDICT_STYLES, Painter

MAX_CELL = 60


def as_text(document: Document, color: bool = False) -> str:
    paint = Painter(color)
    lines = [
        paint(f"{document.title}: {document.subtitle}", "dim"),
        paint(document.headline, VERDICT_STYLES.get(document.tone, "bold")),
        *map(printable, document.remarks),
    ]
    if document.figures:
        lines += ["", *map(_indented, _aligned(_figures(document))[1:])]
    for section in document.sections:
        lines += ["", paint(section.title, "bold")]
        for index, block in enumerate(section.blocks):
            if isinstance(block, str):
                lines.append(_indented(printable(block)))
                continue
            head, *rows = _aligned(_table(block))
            lines += [""] * bool(index) + [paint(_indented(head), "dim"), *map(_indented, rows)]
    return "\n".join(lines)


def as_markdown(document: Document) -> str:
    parts = [f"## {document.title}", prose(document.subtitle), f"**{prose(document.headline)}**"]
    parts += map(prose, document.remarks)
    if document.figures:
        parts.append("\n".join(_piped(_figures(document))))
    for section in document.sections:
        parts.append(f"### {prose(section.title)}")
        for block in section.blocks:
            parts.append(prose(block) if isinstance(block, str) else "\n".join(_piped(_table(block))))
    return "\n\n".join(parts)


def _figures(document: Document) -> Table:
    return Table(("Figure", "Value", "Note"), [figure[:3] for figure in document.figures], 3)


def _table(block: Block) -> Table:
    match block:
        case Columns():
            return block.table
        case Bars():
            return Table(block.head, [("  - " * bar.minor + bar.label, bar.text) for bar in block.bars])
        case Rates():
            rows = [(rate.label, *describe_rate(rate)) for rate in block.rates]
            return Table(("Verdicts", "Rate", "Count", "95% interval"), rows)
        case Checks():
            checks = [(one.needed, one.found, "yes" if one.met else "no") for one in block.checks]
            return Table(("Needed", "Found", "Met"), checks)
        case Items():
            items = [(one.name, one.verdict, one.flag or one.why, one.aside) for one in block.items]
            return Table(("Task", "Verdict", "Why", "Run"), items, 4)
    assert isinstance(block, Table)
    return block


def _aligned(table: Table) -> list[str]:
    rows = [
        [printable(shorten(cell.expandtabs(1), MAX_CELL)) for cell in row]
        for row in (table.head, *table.rows)
    ]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def padded(index: int, cell: str) -> str:
        padding = " " * (widths[index] - _width(cell))
        return cell + padding if index < table.words else padding + cell

    return ["  ".join(padded(*numbered) for numbered in enumerate(row)).rstrip() for row in rows]


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _indented(line: str) -> str:
    """A line that starts with two colons would be a command to GitHub's runner."""
    return "  " + (line.replace("::", ": :", 1) if line.lstrip().startswith("::") else line)


def _piped(table: Table) -> Iterator[str]:
    for index, row in enumerate((table.head, *table.rows)):
        yield f"| {' | '.join(plain(cell, 200) for cell in row)} |"
        if not index:
            yield "|" + "---|" * table.words + "--:|" * (len(row) - table.words)
