"""A report for a job summary or a comment."""

import re

from judge_hook.harness.formats.outline import Table, footer, headline, tables
from judge_hook.harness.results import Report
from judge_hook.text import printable


def to_markdown(report: Report) -> str:
    blocks = [
        f"## Judge eval: {report.status}",
        _text(headline(report)),
        *map(_table, tables(report)),
        "\n".join(f"- {_text(line)}" for line in footer(report)),
    ]
    return "\n\n".join(blocks) + "\n"


def _table(table: Table) -> str:
    rows, more = table.shown()
    header, *lines = (f"| {' | '.join(map(_text, row))} |" for row in (table.header, *rows))
    rule = "|" + "---|" * len(table.header)
    return "\n".join([f"### {table.title}", "", header, rule, *lines, *(["", more] if more else [])])


def _text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#@!]", r"\\\g<0>", printable(text))
