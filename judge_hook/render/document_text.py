"""A document for the terminal and in Markdown, where every chart is a table."""

import unicodedata
from collections.abc import Sequence

from judge_hook.core.text import printable, shorten
from judge_hook.render.document import (
    Bar,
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
    """Write a document for the terminal."""
    paint = Painter(color)
    lines = [
        paint(f"{document.title}: {document.subtitle}", "dim"),
        paint(document.headline, VERDICT_STYLES.get(document.tone, "bold")),
        *map(printable, document.remarks),
    ]
    if document.figures:
        _, *figures = _aligned(_figures(document))
        lines += ["", *map(_indented, figures)]
    for section in document.sections:
        lines += ["", paint(section.title, "bold")]
        for index, block in enumerate(section.blocks):
            if isinstance(block, str):
                lines.append(_indented(printable(block)))
                continue
            head, *rows = _aligned(_table(block))
            if index:
                lines.append("")
            lines += [paint(_indented(head), "dim"), *map(_indented, rows)]
    return "\n".join(lines)


def as_markdown(document: Document) -> str:
    """Write a document in GitHub's Markdown."""
    parts = [f"## {document.title}", prose(document.subtitle), f"**{prose(document.headline)}**"]
    parts += map(prose, document.remarks)
    if document.figures:
        parts.append(_markdown_table(_figures(document)))
    for section in document.sections:
        parts.append(f"### {prose(section.title)}")
        for block in section.blocks:
            parts.append(prose(block) if isinstance(block, str) else _markdown_table(_table(block)))
    return "\n\n".join(parts)


def _figures(document: Document) -> Table:
    rows = [(figure.label, figure.value, figure.note) for figure in document.figures]
    return Table(("Figure", "Value", "Note"), rows, words=3)


def _table(block: Block) -> Table:
    """Convert a chart or a list to a table."""
    match block:
        case Columns():
            return block.table
        case Bars():
            return Table(block.head, [(_label(bar), bar.text) for bar in block.bars])
        case Rates():
            rows = [(rate.label, *describe_rate(rate)) for rate in block.rates]
            return Table(("Verdicts", "Rate", "Count", "95% interval"), rows)
        case Checks():
            checks = [(one.needed, one.found, "yes" if one.met else "no") for one in block.checks]
            return Table(("Needed", "Found", "Met"), checks)
        case Items():
            items = [(one.name, one.verdict, one.flag or one.why, one.aside) for one in block.items]
            return Table(("Task", "Verdict", "Why", "Run"), items, words=4)
    assert isinstance(block, Table)
    return block


def _label(bar: Bar) -> str:
    return f"  - {bar.label}" if bar.minor else bar.label


def _aligned(table: Table) -> list[str]:
    """The head and the rows, with words flush left and numbers flush right."""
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
    """How many columns of a terminal the text takes."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _indented(line: str) -> str:
    if line.lstrip().startswith("::"):  # it would be a command to GitHub's runner
        line = line.replace("::", ": :", 1)
    return f"  {line}"


def _markdown_table(table: Table) -> str:
    def line(row: Sequence[str]) -> str:
        return f"| {' | '.join(plain(cell, 200) for cell in row)} |"

    alignments = ["---" if column < table.words else "--:" for column in range(len(table.head))]
    return "\n".join([line(table.head), f"|{'|'.join(alignments)}|", *map(line, table.rows)])
