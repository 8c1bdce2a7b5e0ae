"""What a report says to a person, whatever the format."""

from collections.abc import Iterator, Sequence

from judge_hook.core.text import plural
from judge_hook.harness.results import CaseResult, Comparison, Flip, Report, RunStatus, Summary
from judge_hook.harness.statistics import Share
from judge_hook.render.document import Block, Section, Table, Tone
from judge_hook.render.wording import describe_usage

MAX_ROWS = 20
TONES: dict[RunStatus, Tone] = {
    "passed": "accept",
    "failed": "reject",
    "advisory": "escalate",
    "incomplete": "escalate",
    "shard": "plain",
}
_FIGURES = {
    "pass_rate": "Passed",
    "accepted_count": "Accepted",
    "blocked_by_rule_count": "Blocked by a rule",
    "blocked_by_score_count": "Blocked by score",
    "escalated_count": "Escalated",
    "unstable_case_count": "Unstable",
    "rule_pass_rate": "Passed the rules",
    "judge_avg_score": "Average score",
    "judge_variance": "Variance of repeats",
    "bad_accepted": "Bad accepted",
    "good_rejected": "Good rejected",
    "escalated": "Labelled, escalated",
}
_LAYER_FIGURES = ("pass_rate", "rule_pass_rate", "judge_avg_score", "escalated_count")


def headline(report: Report) -> str:
    """It follows the status."""
    text = "; ".join(report.problems)
    if report.status == "advisory":
        return f"{text}. This run can neither pass nor fail"
    if report.status == "incomplete":
        return f"{text}. Run it again to ask only for what is missing"
    passed = sum(case.status == "passed" for case in report.cases)
    alone = "" if report.models else " by the rules alone; no model read them"
    return text or f"{passed:,} of {plural(report.case_count, 'case')} passed{alone}"


def sections(report: Report) -> list[Section]:
    baseline = report.baseline
    figures = [
        [title, _figure(report, name), *([_delta(name, baseline.deltas)] if baseline else [])]
        for name, title in _FIGURES.items()
        if getattr(report, name) is not None
    ]
    layers = [
        [layer, f"{summary.case_count:,}", *_layer_cells(layer, summary, baseline)]
        for layer, summary in report.by_layer.items()
    ]
    reasons = [[one.reason, f"{one.count:,}"] for one in report.top_failure_reasons]
    flips = [_flip(flip) for flip in baseline.flipped] if baseline else []
    columns = ["Figure", "This run", *(["Change"] if baseline else [])]
    found = [
        _section(plural(report.case_count, "case"), Table(columns, figures, 2)),
        _section("By layer", Table(["Layer", "Cases", *(_FIGURES[name] for name in _LAYER_FIGURES)], layers)),
        _section("Top failure reasons", Table(["Reason", "Cases"], reasons)),
        _section("Flipped since the baseline", Table(["Case", "Before", "Now", "Change"], flips, 4)),
        missed("Cases that did not pass", report.cases),
        missed("Anchors that the judge missed", [one for one in report.anchors if not one.fault]),
    ]
    return [section for section in found if section.blocks]


def missed(title: str, results: Sequence[CaseResult]) -> Section:
    """Wrong verdicts before escalations."""
    listed = sorted((one for one in results if one.status != "passed"), key=lambda one: one.status)
    rows = [[one.case_id, fate(one), why(one)] for one in listed]
    return _section(title, Table(["Case", "Verdict", "Why"], rows, 3))


def _section(title: str, table: Table) -> Section:
    blocks: list[Block] = [table._replace(rows=table.rows[:MAX_ROWS])] if table.rows else []
    if len(table.rows) > MAX_ROWS:
        blocks.append(f"And {len(table.rows) - MAX_ROWS:,} more; the JSON report lists all.")
    return Section(title, blocks, half=len(table.head) < 5)


def fate(result: CaseResult) -> str:
    return result.outcome.verdict + (f", labelled {result.label}" if result.label else "")


def why(result: CaseResult) -> str:
    outcome = result.outcome
    said = [
        *(finding.message for finding in outcome.findings if finding.severity == "block"),
        *(round_.fault.message for round_ in outcome.rounds if round_.fault),
        *(defect.issue for defect in outcome.defects()),
        *(round_.reasoning for round_ in outcome.final_rounds()),
    ]
    codes = ", ".join(outcome.reasons) if outcome.verdict != "reject" or not any(said[:1]) else ""
    return " ".join(": ".join(filter(None, [codes, *said[:1]])).split())


def footer(report: Report) -> Iterator[str]:
    if (check := report.calibration) and check.status == "passed":
        yield f"Calibration: {check.summary}; drift {check.drift or 0:.2f}"
    if report.models and (unread := sum("rules_only" in case.outcome.reasons for case in report.cases)):
        yield f"Accepted by the rules alone, since every file was skipped: {plural(unread, 'case')}"
    if baseline := report.baseline:
        new = f"; {plural(baseline.new_case_count, 'new case')}" if baseline.new_case_count else ""
        odds = f"; p = {baseline.p_value:.2g} that the flips are this one-sided by chance"
        yield f"Baseline {report.baseline_version}{new}{odds if baseline.p_value < 1 else ''}"
        yield from (f"Note: {note}" for note in baseline.notes)
    versions = f"prompts {report.judge_prompt_version}; rubric {report.rubric_version}"
    yield f"Run {report.run_id}; {report.judges}; {versions}; {describe_usage(report.usage)} over all cases"


def _figure(summary: Summary, name: str) -> str:
    value = getattr(summary, name)
    if value is None:
        return "-"
    if isinstance(value, Share):
        return str(value)
    return format(value, ".1%" if name.endswith("rate") else "," if name.endswith("count") else ".2f")


def _delta(name: str, deltas: dict[str, int | float]) -> str:
    if not (delta := deltas.get(name)):
        return ""
    if name.startswith("judge_"):
        return f"{delta:+.2f}"
    return f"{delta:+,}" if name.endswith("count") else f"{delta * 100:+.1f} points"


def _layer_cells(layer: str, summary: Summary, baseline: Comparison | None) -> Iterator[str]:
    for name in _LAYER_FIGURES:
        delta = _delta(name, baseline.layer_deltas.get(layer, {})) if baseline else ""
        yield _figure(summary, name) + (f" ({delta})" if delta else "")


def _flip(flip: Flip) -> list[str]:
    verdicts = [flip.before or "(new)", flip.after or "(gone)"]
    return [flip.case_id, *verdicts, "regression" if flip.regression else "better"]
