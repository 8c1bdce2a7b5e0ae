"""The headline, tables and remarks of a report, shared by the formats that people read."""

from collections.abc import Iterator, Sequence

from judge_hook.core.reasons import Reason
from judge_hook.core.records import Outcome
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
_RATES = ("pass_rate", "rule_pass_rate", "bad_accepted", "good_rejected", "escalated")
_SCORES = ("judge_avg_score", "judge_variance")
_LAYER_FIGURES = ("pass_rate", "rule_pass_rate", "judge_avg_score", "escalated_count")


def headline(report: Report) -> str:
    """Say in one sentence why the run has its status."""
    problems = "; ".join(report.problems)
    if report.status == "advisory":
        return f"{problems}. This run can neither pass nor fail"
    if report.status == "incomplete":
        return f"{problems}. Run it again to ask only for what is missing"
    if problems:
        return problems
    alone = "" if report.models else " by the rules alone; no model read them"
    return f"{report.passed_count:,} of {plural(report.case_count, 'case')} passed{alone}"


def sections(report: Report) -> list[Section]:
    """List every table of a report that has rows."""
    found = [
        figures_section(report),
        layers_section(report),
        _reasons_section(report),
        flips_section(report),
        missed("Cases that did not pass", report.cases),
        missed("Anchors that the judge missed", [anchor for anchor in report.anchors if not anchor.fault]),
    ]
    return [section for section in found if section.blocks]


def figures_section(report: Report) -> Section:
    """Tabulate the run's figures, with their changes if there is a baseline."""
    head = ["Figure", "This run", "Change"] if report.baseline else ["Figure", "This run"]
    rows = []
    for name, title in _FIGURES.items():
        if getattr(report, name) is None:
            continue
        row = [title, _figure(report, name)]
        if report.baseline:
            row.append(_delta(name, report.baseline.deltas))
        rows.append(row)
    return _section(plural(report.case_count, "case"), Table(head, rows, words=2))


def layers_section(report: Report) -> Section:
    """Tabulate the main figures of each layer."""
    head = ["Layer", "Cases", *(_FIGURES[name] for name in _LAYER_FIGURES)]
    rows = [
        [layer, f"{summary.case_count:,}", *_layer_cells(layer, summary, report.baseline)]
        for layer, summary in report.by_layer.items()
    ]
    return _section("By layer", Table(head, rows))


def flips_section(report: Report) -> Section:
    """Tabulate the cases whose verdict differs from the baseline's."""
    rows = [_flip(flip) for flip in report.baseline.flipped] if report.baseline else []
    return _section("Flipped since the baseline", Table(["Case", "Before", "Now", "Change"], rows, words=4))


def _reasons_section(report: Report) -> Section:
    rows = [[entry.reason, f"{entry.count:,}"] for entry in report.top_failure_reasons]
    return _section("Top failure reasons", Table(["Reason", "Cases"], rows))


def missed(title: str, results: Sequence[CaseResult]) -> Section:
    """Tabulate the cases that did not pass, with wrong verdicts before escalations."""
    listed = sorted((one for one in results if one.status != "passed"), key=lambda one: one.status)
    rows = [[one.case_id, fate(one), why(one.outcome)] for one in listed]
    return _section(title, Table(["Case", "Verdict", "Why"], rows, words=3))


def _section(title: str, table: Table) -> Section:
    blocks: list[Block] = [table._replace(rows=table.rows[:MAX_ROWS])] if table.rows else []
    if len(table.rows) > MAX_ROWS:
        blocks.append(f"And {len(table.rows) - MAX_ROWS:,} more; the JSON report lists all.")
    return Section(title, blocks, half=len(table.head) < 5)


def fate(result: CaseResult) -> str:
    """Give a case's verdict, with its label if it has one."""
    if result.label:
        return f"{result.outcome.verdict}, labelled {result.label}"
    return result.outcome.verdict


def why(outcome: Outcome) -> str:
    """Explain a verdict in one line."""
    explanations = [
        *(finding.message for finding in outcome.findings if finding.severity == "block"),
        *(round_.fault.message for round_ in outcome.rounds if round_.fault),
        *(defect.issue for defect in outcome.defects()),
        *(round_.reasoning for round_ in outcome.final_rounds()),
    ]
    explanation = " ".join(explanations[0].split()) if explanations else ""
    codes = ", ".join(outcome.reasons)
    if not explanation:
        return codes
    if outcome.verdict == "reject" or not codes:
        return explanation
    return f"{codes}: {explanation}"


def remarks(report: Report) -> list[str]:
    """List what else a reader should know: the anchors, unread cases and the baseline."""
    lines = []
    check = report.calibration
    if check and check.status == "passed":
        lines.append(f"Calibration: {check.summary}; drift {check.drift or 0:.2f}")
    unread = sum(Reason.RULES_ONLY in case.outcome.reasons for case in report.cases)
    if report.models and unread:
        lines.append(f"Accepted by the rules alone, since every file was skipped: {plural(unread, 'case')}")
    if report.baseline:
        lines.append(_baseline_remark(report.baseline_version, report.baseline))
        lines += [f"Note: {note}" for note in report.baseline.notes]
    return lines


def _baseline_remark(run_id: str | None, comparison: Comparison) -> str:
    parts = [f"Baseline {run_id}"]
    if comparison.new_case_count:
        parts.append(plural(comparison.new_case_count, "new case"))
    if comparison.p_value < 1:
        parts.append(f"p = {comparison.p_value:.2g} that the flips are this one-sided by chance")
    return "; ".join(parts)


def about(report: Report) -> str:
    """Say in one line what was run, and what it cost."""
    versions = f"prompts {report.judge_prompt_version}; rubric {report.rubric_version}"
    return f"Run {report.run_id}; {report.judges}; {versions}; {describe_usage(report.usage)} over all cases"


def _figure(summary: Summary, name: str) -> str:
    value = getattr(summary, name)
    if value is None:
        return "-"
    if isinstance(value, Share):
        return str(value)
    if name in _RATES:
        return f"{value:.1%}"
    return f"{value:.2f}" if name in _SCORES else f"{value:,}"


def _delta(name: str, deltas: dict[str, int | float]) -> str:
    delta = deltas.get(name)
    if not delta:
        return ""
    if name in _RATES:
        return f"{delta * 100:+.1f} points"
    return f"{delta:+.2f}" if name in _SCORES else f"{delta:+,}"


def _layer_cells(layer: str, summary: Summary, baseline: Comparison | None) -> Iterator[str]:
    deltas = baseline.layer_deltas.get(layer, {}) if baseline else {}
    for name in _LAYER_FIGURES:
        figure, delta = _figure(summary, name), _delta(name, deltas)
        yield f"{figure} ({delta})" if delta else figure


def _flip(flip: Flip) -> list[str]:
    verdicts = [flip.before or "(new)", flip.after or "(gone)"]
    return [flip.case_id, *verdicts, "regression" if flip.regression else "better"]
