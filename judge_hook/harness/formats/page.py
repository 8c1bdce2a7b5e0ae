"""A report as a page: the outline's tables, with charts and every case a click away."""

from collections.abc import Iterator, Sequence

from judge_hook.core.text import plural
from judge_hook.harness.formats.outline import TONES, footer, headline, sections, why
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
_DRAWN = ("Top failure reasons", "Cases that did not pass", "Anchors that the judge missed")
_ORDER = {"failed": 0, "undecided": 1, "passed": 2}


def to_html(report: Report) -> str:
    *remarks, about = footer(report)
    said = headline(report)
    figures, *details = (section for section in sections(report) if section.title not in _DRAWN)
    cases = [*_cases("Cases", report.cases), *_cases("Anchors", report.anchors)]
    # Without a baseline's changes, the table of figures mostly repeats what is drawn above it.
    rest = [figures, *details, *cases] if report.baseline else [*details, *cases, figures]
    document = Document(
        "Judge eval",
        about,
        TONES[report.status],
        report.status.capitalize(),
        [f"{said[:1].upper()}{said[1:]}.", *remarks],
        _figures(report),
        [*_charts(report), *rest],
    )
    return as_html(document) + "\n"


def _figures(report: Report) -> list[Figure]:
    total, usage = report.case_count, report.usage
    passed = sum(case.status == "passed" for case in report.cases)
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
    if rates := [Rate(name, one.count, one.total, one.low, one.high) for name, one in shares.items() if one]:
        yield Section("Against the labels", [Rates(rates)], half=True)
    if bars := [Bar(one.reason, one.count, f"{one.count:,}") for one in report.top_failure_reasons]:
        failed = report.rejected_count + report.escalated_count
        yield Section("Top failure reasons", [Bars(("Reason", "Cases"), bars, failed)], half=True)


def _scores(report: Report) -> Columns:
    """Each score is rounded down to a step, of which the usual scale has two a point."""
    lowest, highest = report.score_range
    step = max(0.5, (highest - lowest) / 10)
    verdicts: list[list[str]] = [[] for _ in range(round((highest - lowest) / step) + 1)]
    for outcome in (case.outcome for case in report.cases):
        if outcome.average is not None:
            at = int(round((outcome.average - lowest) / step, 6))
            verdicts[max(0, min(at, len(verdicts) - 1))].append(outcome.verdict)
    stacks = [
        Stack(f"{lowest + at * step:g}", *map(own.count, Stack._fields[1:]))
        for at, own in enumerate(verdicts)
    ]
    rows = [(stack.label, *(f"{count:,}" for count in stack[1:])) for stack in stacks]
    return Columns(stacks, Table(("Score from", "Accepted", "Escalated", "Rejected"), rows))


def _cases(title: str, results: Sequence[CaseResult]) -> Iterator[Section]:
    """Wrong verdicts first, then escalations."""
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
    return Item(result.case_id, outcome.verdict, why(result), aside, flag, facts, outcome)
