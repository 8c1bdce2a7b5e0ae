"""Reports and calibrations for a terminal, and reports in Markdown."""

from typing import TYPE_CHECKING

from judge_hook.harness.formats.outline import TONES, about, headline, missed, remarks, sections
from judge_hook.harness.results import Report
from judge_hook.render.document import Document, Tone
from judge_hook.render.document_text import as_markdown, as_text
from judge_hook.render.wording import describe_usage

if TYPE_CHECKING:
    from judge_hook.harness.calibration import Calibration

_DRIFT = "Until a model passes, its verdicts neither pass nor block a change: they escalate [judge_drift]."


def to_text(report: Report, color: bool) -> str:
    """Write a report for a terminal."""
    return as_text(_document(report), color) + "\n"


def to_markdown(report: Report) -> str:
    """Write a report in Markdown."""
    return as_markdown(_document(report)) + "\n"


def _document(report: Report) -> Document:
    said = f"{report.status.capitalize()}: {headline(report)}"
    return Document(
        "Judge eval", about(report), TONES[report.status], said, remarks(report), [], sections(report)
    )


def calibration_text(calibration: "Calibration", color: bool) -> str:
    """Write a calibration for a terminal."""
    tone: Tone = "escalate"
    if calibration.passed:
        tone = "accept"
    elif calibration.drifted:
        tone = "reject"
    subtitle = f"rubric {calibration.rubric_version}; {describe_usage(calibration.usage)} over all anchors"
    misses = [
        missed(f"Anchors that {one.model} missed", [anchor for anchor in one.anchors if not anchor.fault])
        for one in calibration.models
    ]
    warnings = [_DRIFT] if calibration.drifted else []
    found = [section for section in misses if section.blocks]
    return as_text(
        Document("Judge calibration", subtitle, tone, calibration.summary, warnings, [], found), color
    )
