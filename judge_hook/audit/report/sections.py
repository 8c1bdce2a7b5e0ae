"""The report's tables and charts, a function for each. One with nothing to show returns None."""

from collections.abc import Sequence

from judge_hook.audit.report.agreement import NEEDED_RATE, Agreement, Enforcement
from judge_hook.audit.report.summary import Summary
from judge_hook.audit.report.tallies import Cost, FaultTally, JudgesRow, ModelRow, Tally, Verdicts
from judge_hook.audit.report.trend import Period, Trend
from judge_hook.core.text import plural
from judge_hook.harness.statistics import Share
from judge_hook.render.document import (
    Bar,
    Bars,
    Block,
    Check,
    Checks,
    Columns,
    Rate,
    Rates,
    Section,
    Stack,
    Table,
    dollars,
    number,
    percent,
)

MAX_ROWS = 20
_MAX_BARS = 10
_MAX_TOPICS = 3
_VERDICT_COLUMNS = ("Changes", "Accepted", "Escalated", "Rejected", "Score")


def trend(over_time: Trend) -> Section | None:
    """Show the verdicts by day, week or month."""
    if len(over_time.periods) < 2:
        return None
    stacks, rows = [], []
    for period in over_time.periods:
        verdicts = period.verdicts
        stacks.append(Stack(_label(period, over_time), verdicts.accept, verdicts.escalate, verdicts.reject))
        if verdicts.total or period.cost.calls:
            rows.append([period.start.isoformat(), *_verdict_cells(verdicts), price(period.cost)])
    table = Table([over_time.unit.title(), *_VERDICT_COLUMNS, "Cost"], rows)
    return Section(f"Changes by {over_time.unit}", [Columns(stacks, table)])


def agreement(agreed: Agreement, command: str) -> Section:
    """Show how often people upheld the verdicts."""
    rates = [
        _rate("All", agreed.overall),
        _rate("Accepts", agreed.on_accepts),
        _rate("Rejects", agreed.on_rejects),
    ]
    sources = f"From {plural(agreed.from_marks, 'mark')} and {plural(agreed.from_overrides, 'override')}."
    if agreed.from_marks <= agreed.from_overrides:
        sources += f" Overrides are mostly disputes; `{command} mark` lists a fair sample to review."
    return Section("Agreement with people", [Rates(rates, NEEDED_RATE), sources], half=True)


def enforcement(needs: Enforcement) -> Section:
    """Show which of the conditions for letting verdicts block are met."""
    checks = [Check(one.met, one.needed, one.found) for one in needs.conditions]
    counted = f"Counted: {needs.judges}, and the rules' blocks."
    return Section("What enforcement needs", [Checks(checks), counted], half=True)


def reasons(summary: Summary) -> Section | None:
    """Show the commonest reason codes of the changes that were not accepted."""
    bars = [_bar(reason) for reason in summary.failure_reasons[:_MAX_BARS]]
    return _bar_chart("Why changes were not accepted", "Reason", bars, summary.verdicts)


def terms(summary: Summary) -> Section | None:
    """Chart the commonest concepts in the judges' criticism, each with its commonest topics."""
    bars = []
    for term in summary.failure_terms[:_MAX_BARS]:
        bars.append(_bar(term))
        bars += [_bar(topic, minor=True) for topic in term.topics[:_MAX_TOPICS]]
    return _bar_chart("What the judges faulted, by term", "Term", bars, summary.verdicts)


def judges(records: Sequence[JudgesRow]) -> Section | None:
    """Compare the sets of judges that were used."""
    if not records:
        return None
    head = ["First model", "Prompts", "Rubric", *_VERDICT_COLUMNS, "Upheld", "Cost a change"]
    rows = []
    for record in records[:MAX_ROWS]:
        names = [record.model, record.prompt_version or "-", record.rubric_version or "-"]
        agreed = record.agreement
        upheld = f"{agreed.count:,} of {agreed.total:,}" if agreed.total else "-"
        cost = price(record.cost, record.verdicts.total)
        rows.append([*names, *_verdict_cells(record.verdicts), upheld, cost])
    blocks: list[Block] = [Table(head, rows, words=3), *note_on_rest(len(records), MAX_ROWS)]
    return Section("Models and prompt versions", blocks)


def models(records: Sequence[ModelRow], faults: Sequence[FaultTally]) -> Section | None:
    """Compare each model's rounds, and say what their faults were."""
    if not records:
        return None
    head = ["Model", "Round", "Accept", "Improve", "Reject", "Faults", "Score", "Seconds", "Tokens", "Cost"]
    rows = []
    for record in records[:MAX_ROWS]:
        counts = [f"{count:,}" for count in (record.accept, record.improve, record.reject, record.faults)]
        means = [number(record.mean_score), number(record.mean_seconds, 1)]
        tokens = number(record.cost.tokens or None, 0)
        rows.append([record.model, record.mode, *counts, *means, tokens, price(record.cost)])
    blocks: list[Block] = [Table(head, rows, words=2), *note_on_rest(len(records), MAX_ROWS)]
    if faults:
        listed = ", ".join(f"{fault.rounds:,} {fault.code}" for fault in faults[:_MAX_BARS])
        blocks.append(f"Faults: {listed}.")
    return Section("Rounds by model", blocks)


def price(cost: Cost, changes: int = 1) -> str:
    """Format the average cost per change. A plus sign says that some calls have no known price."""
    if cost.dollars is None:
        return "-"
    written = dollars(cost.dollars / changes)
    return f"{written}+" if cost.unpriced_calls else written


def note_on_rest(count: int, shown: int) -> list[str]:
    """Say how many rows are left out, if any are."""
    return [f"And {count - shown:,} more; `--format json` lists all."] if count > shown else []


def _label(period: Period, over_time: Trend) -> str:
    if over_time.unit == "month":
        return f"{period.start:%b %Y}"
    return f"{period.start:%b} {period.start.day}"


def _verdict_cells(verdicts: Verdicts) -> list[str]:
    total = verdicts.total
    shares = [percent(count, total) for count in (verdicts.accept, verdicts.escalate, verdicts.reject)]
    return [f"{total:,}", *shares, number(verdicts.mean_score)]


def _rate(label: str, share: Share) -> Rate:
    return Rate(label, share.count, share.total, share.low, share.high)


def _bar(tally: Tally, minor: bool = False) -> Bar:
    return Bar(tally.name, tally.changes, f"{tally.changes:,}", minor)


def _bar_chart(title: str, name: str, bars: Sequence[Bar], verdicts: Verdicts) -> Section | None:
    if not bars:
        return None
    not_accepted = verdicts.reject + verdicts.escalate
    return Section(title, [Bars((name, "Changes"), bars, full=not_accepted)], half=True)
