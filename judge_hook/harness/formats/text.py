"""Reports and calibrations for a terminal. No line starts with text from a case or a model."""

from typing import TYPE_CHECKING

from judge_hook.harness.formats.outline import Table, footer, headline, missed, tables
from judge_hook.harness.results import Report
from judge_hook.reports.terminal import Terminal
from judge_hook.reports.wording import describe_usage
from judge_hook.text import printable

if TYPE_CHECKING:
    from judge_hook.harness.calibration import Calibration

_STYLES = {"passed": "green", "failed": "red", "shard": "blue"}


def to_text(report: Report, color: bool) -> str:
    terminal = Terminal(color)
    blocks = [
        *(_table(table, terminal) for table in tables(report)),
        "\n".join(map(printable, footer(report))),
        _status_line("eval", report.status, headline(report), terminal),
    ]
    return "\n\n".join(blocks) + "\n"


def calibration_text(calibration: "Calibration", color: bool) -> str:
    terminal = Terminal(color)
    blocks = []
    for one in calibration.models:
        answered = [anchor for anchor in one.anchors if not anchor.fault]
        if (table := missed(f"Anchors that {one.model} missed", answered)).rows:
            blocks.append(_table(table, terminal))
    lines = [
        _status_line("calibration", one.status, f"{one.model}: {one.summary}", terminal)
        for one in calibration.models
    ]
    if calibration.drifted:
        lines.append(
            "Until a model passes, its verdicts neither pass nor block: they escalate [judge_drift]."
        )
    lines.append(
        printable(f"Rubric {calibration.rubric_version}; {describe_usage(calibration.usage)} in all")
    )
    return "\n\n".join([*blocks, "\n".join(lines)])


def _status_line(subject: str, status: str, text: str, terminal: Terminal) -> str:
    return f"judge: {subject} {terminal.paint(status, _STYLES.get(status, 'yellow'))}: {printable(text)}"


def _table(table: Table, terminal: Terminal) -> str:
    rows, more = table.shown()
    cells = [[printable(cell) for cell in row] for row in (table.header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    header, *lines = ("| " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    title = terminal.paint(table.title, "bold")
    return "\n".join([title, terminal.paint(header, "dim"), *lines, *([f"| {more}"] if more else [])])
