"""A report as a page: the outline's tables, with charts and every case a click away."""

from collections import Counter
from collections.abc import Iterator, Sequence

from judge_hook.core.text import plural
from judge_hook.harness.formats.outline import (
    TONES,
    about,
    figures_section,
    flips_section,
    headline,
    layers_section,
    remarks,
    why,
)
from judge_hook.harness.results import CaseResult, Report
from judge_hook.render.document import (
    Bar,
    Bars,
    Block,
    Columns,
    Document,
    Figure,
    Item,
    Items,
    Rate,
    Rates,
    Section,
    Stack,
    Table,
    dollars,
    number,
    percent,
)
from judge_hook.render.html import as_html

MAX_CASES = 2000
_ORDER = {"failed": 0, "undecided": 1, "passed": 2}


def to_html(report: Report) -> str:
    """Write a report as one self-contained page."""
    said = headline(report)
    document = Document(
        title="Judge eval",
        subtitle=about(report),
        tone=TONES[report.status],
        headline=report.status.capitalize(),
        remarks=[f"{said[:1].upper()}{said[1:]}.", *remarks(report)],
        figures=_figures(report),
        sections=[*_charts(report), *_tables(report)],
    )
    return as_html(document) + "\n"


def _tables(report: Report) -> list[Section]:
    details = [section for section in (layers_section(report), flips_section(report)) if section.blocks]
    cases = [*_cases("Cases", report.cases), *_cases("Anchors", report.anchors)]
    if report.baseline:
        return [figures_section(report), *details, *cases]
    # Without a baseline's changes, the table of figures mostly repeats what is drawn above it.
    return [*details, *cases, figures_section(report)]


def _figures(report: Report) -> list[Figure]:
    total, usage = report.case_count, report.usage
    passed = report.passed_count
    blocked = f"{report.blocked_by_rule_count:,} by a rule, {report.blocked_by_score_count:,} by score"
    escalated = f"{plural(report.escalated_count, 'case')}, {report.unstable_case_count:,} unstable"
    return [
        Figure("Passed", percent(passed, total), f"{passed:,} of {plural(total, 'case')}"),
        Figure(
            "Accepted", percent(report.accepted_count, total), plural(report.accepted_count, "case"), "accept"
        ),
        Figure("Escalated", percent(report.escalated_count, total), escalated, "escalate"),
        Figure("Rejected", percent(report.rejected_count, total), blocked, "reject"),
        Figure("Average score", number(report.judge_avg_score), "from {} to {}".format(*report.score_range)),
        Figure("Cost", dollars(usage.cost), plural(usage.input_tokens + usage.output_tokens, "token")),
    ]


def _charts(report: Report) -> Iterator[Section]:
    if any(case.outcome.average is not None for case in report.cases):
        yield Section("Cases by score", [_scores(report)], half=True)
    shares = {
        "Bad accepted": report.bad_accepted,
        "Good rejected": report.good_rejected,
        "Escalated": report.escalated,
    }
    rates = [
        Rate(name, share.count, share.total, share.low, share.high) for name, share in shares.items() if share
    ]
    if rates:
        yield Section("Against the labels", [Rates(rates)], half=True)
    bars = [Bar(entry.reason, entry.count, f"{entry.count:,}") for entry in report.top_failure_reasons]
    if bars:
        failed = report.rejected_count + report.escalated_count
        yield Section("Top failure reasons", [Bars(("Reason", "Cases"), bars, failed)], half=True)


def _scores(report: Report) -> Columns:
    """Count the verdicts by score, in steps of half a point on the usual scale."""
    lowest, highest = report.score_range
    step = max(0.5, (highest - lowest) / 10)
    last_step = round((highest - lowest) / step)
    counts: list[Counter[str]] = [Counter() for _ in range(last_step + 1)]
    for case in report.cases:
        if case.outcome.average is not None:
            steps_up = int(round((case.outcome.average - lowest) / step, 6))
            counts[max(0, min(steps_up, last_step))][case.outcome.verdict] += 1
    stacks = [
        Stack(f"{lowest + index * step:g}", count["accept"], count["escalate"], count["reject"])
        for index, count in enumerate(counts)
    ]
    rows = [
        (stack.label, f"{stack.accept:,}", f"{stack.escalate:,}", f"{stack.reject:,}") for stack in stacks
    ]
    return Columns(stacks, Table(("Score from", "Accepted", "Escalated", "Rejected"), rows))


def _cases(title: str, results: Sequence[CaseResult]) -> Iterator[Section]:
    """List the cases, with wrong verdicts first and escalations next."""
    listed = sorted(results, key=lambda result: _ORDER[result.status])
    blocks: list[Block] = [Items([_item(result) for result in listed[:MAX_CASES]], filters=True)]
    if len(listed) > MAX_CASES:
        blocks.append(f"And {len(listed) - MAX_CASES:,} more; the JSON report lists all.")
    if listed:
        yield Section(title, blocks)


def _item(result: CaseResult) -> Item:
    outcome = result.outcome
    flag = f"labelled {result.label}" if result.label and result.status == "failed" else ""
    aside = " ".join(filter(None, [result.layer, number(outcome.average)]))
    facts = [("Task", result.task), ("Label", result.label or "")]
    return Item(result.case_id, outcome.verdict, why(outcome), aside, flag, facts, outcome)
