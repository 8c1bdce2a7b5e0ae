"""The summary in words, tables and charts."""

from collections.abc import Iterator, Mapping, Sequence

from judge_hook.audit.report.agreement import NEEDED_RATE
from judge_hook.audit.report.conclusion import caveats, conclusion
from judge_hook.audit.report.summary import Listed, Summary
from judge_hook.audit.report.tallies import Cost, Verdicts
from judge_hook.audit.report.terraphim import TERRAPHIM
from judge_hook.core.records import Outcome
from judge_hook.core.text import plural
from judge_hook.harness.statistics import Share
from judge_hook.render.document import (
    Bar,
    Bars,
    Block,
    Check,
    Checks,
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

MAX_ROWS = 20
MAX_ROWS_ON_A_PAGE = 100
_MAX_BARS, _MAX_TOPICS = 10, 3


def opened_on_a_page(summary: Summary) -> list[str]:
    lists = summary.escalations.open, summary.disagreements, summary.recent
    return [one.run_id for listed in lists for one in listed[:MAX_ROWS_ON_A_PAGE]]


def describe(summary: Summary, command: str, outcomes: Mapping[str, Outcome] | None = None) -> Document:
    """`outcomes` is for a page, which lists more runs and opens each. `command` is how to run Judge."""
    days = " to ".join(dict.fromkeys(f"{time:%Y-%m-%d}" for time in (summary.first, summary.last) if time))
    subtitle = f"{plural(summary.runs, 'run')} in {plural(summary.logs, 'log')}, {days}".removesuffix(", ")
    remarks = list(caveats(summary))
    if not summary.changes:
        headline = "No verdict was found" + (f" since {summary.since:%Y-%m-%d}" if summary.since else "")
        return Document("Judge report", subtitle, "plain", headline, remarks, [], [])
    tone, headline, advice = conclusion(summary)
    sections = [
        *_trend(summary),
        *_people(summary, command),
        *_failures(summary),
        *_comparisons(summary),
        *_lists(summary, command, outcomes),
    ]
    return Document("Judge report", subtitle, tone, headline, [advice, *remarks], _figures(summary), sections)


def _figures(summary: Summary) -> list[Figure]:
    verdicts, total, cost = summary.verdicts, summary.changes, summary.cost
    agreed, waiting = summary.agreement.overall, len(summary.escalations.open)
    tokens = plural(cost.input_tokens + cost.output_tokens, "token")
    if cost.unpriced_calls:
        spent = f"{tokens}; no price for {cost.unpriced_calls:,} of {plural(cost.calls, 'call')}"
    else:
        spent = f"{plural(cost.calls, 'call')}, {tokens}" if cost.calls else "no call is logged"
    mean = "" if verdicts.mean_score is None else f"mean score {verdicts.mean_score:.2f}"
    return [
        Figure("Changes", f"{total:,}", mean),
        Figure("Accepted", percent(verdicts.accept, total), plural(verdicts.accept, "change"), "accept"),
        Figure(
            "Escalated",
            percent(verdicts.escalate, total),
            f"{plural(verdicts.escalate, 'change')}, {waiting:,} open",
            "escalate",
        ),
        Figure("Rejected", percent(verdicts.reject, total), plural(verdicts.reject, "change"), "reject"),
        Figure(
            "Agreement", percent(agreed.count, agreed.total), f"{plural(agreed.total, 'change')} reviewed"
        ),
        Figure("Cost", _price(cost), spent),
    ]


def _price(cost: Cost, changes: int = 1) -> str:
    """A plus sign says that some calls have no price."""
    return "-" if cost.dollars is None else dollars(cost.dollars / changes) + "+" * bool(cost.unpriced_calls)


def _counts(*counts: int) -> list[str]:
    return [f"{count:,}" for count in counts]


def _shares(verdicts: Verdicts) -> list[str]:
    shares = [
        percent(count, verdicts.total) for count in (verdicts.accept, verdicts.escalate, verdicts.reject)
    ]
    return [f"{verdicts.total:,}", *shares, number(verdicts.mean_score)]


_SHARES = ("Changes", "Accepted", "Escalated", "Rejected", "Score")


def _trend(summary: Summary) -> Iterator[Section]:
    unit, periods = summary.trend.unit, summary.trend.periods
    stacks = [
        Stack(
            format(one.start, "%b %Y" if unit == "month" else f"%b {one.start.day}"),
            **one.verdicts.model_dump(exclude={"mean_score"}),
        )
        for one in periods
    ]
    rows = [
        (one.start.isoformat(), *_shares(one.verdicts), _price(one.cost))
        for one in periods
        if one.verdicts.total or one.cost.calls
    ]
    if len(periods) > 1:
        yield Section(f"Changes by {unit}", [Columns(stacks, Table((unit.title(), *_SHARES, "Cost"), rows))])


def _rate(label: str, share: Share) -> Rate:
    return Rate(label, share.count, share.total, share.low, share.high)


def _people(summary: Summary, command: str) -> Iterator[Section]:
    agreement = summary.agreement
    shares = {"All": agreement.overall, "Accepts": agreement.on_accepts, "Rejects": agreement.on_rejects}
    blocks: list[Block] = [Rates([_rate(*named) for named in shares.items()], NEEDED_RATE)]
    sources = (
        f"From {plural(agreement.from_marks, 'mark')} and {plural(agreement.from_overrides, 'override')}."
    )
    if agreement.from_marks <= agreement.from_overrides:
        sources += f" Overrides are mostly disputes; `{command} mark` lists a fair sample to review."
    yield Section("Agreement with people", [*blocks, sources], half=True)
    checks = [Check(one.met, one.needed, one.found) for one in summary.enforcement.conditions]
    counted = f"Counted: {summary.enforcement.judges}, and the rules' blocks."
    yield Section("What enforcement needs", [Checks(checks), counted], half=True)


def _failures(summary: Summary) -> Iterator[Section]:
    failed = summary.verdicts.reject + summary.verdicts.escalate
    if reasons := summary.failure_reasons[:_MAX_BARS]:
        bars = [Bar(one.name, one.changes, f"{one.changes:,}") for one in reasons]
        yield Section("Why changes were not accepted", [Bars(("Reason", "Changes"), bars, failed)], half=True)
    if terms := summary.failure_terms[:_MAX_BARS]:
        bars = [
            Bar(one.name, one.changes, f"{one.changes:,}", minor=one is not term)
            for term in terms
            for one in (term, *term.topics[:_MAX_TOPICS])
        ]
        yield Section(
            "What the judges faulted, by term", [Bars(("Term", "Changes"), bars, failed)], half=True
        )


def _comparisons(summary: Summary) -> Iterator[Section]:
    head = ("First model", "Prompts", "Rubric", *_SHARES, "Upheld", "Cost a change")
    rows = [
        (
            *(one.model, one.prompt_version or "-", one.rubric_version or "-"),
            *_shares(one.verdicts),
            f"{one.agreement.count:,} of {one.agreement.total:,}" if one.agreement.total else "-",
            _price(one.cost, one.verdicts.total),
        )
        for one in summary.judges
    ]
    yield Section("Models and prompt versions", [Table(head, rows[:MAX_ROWS], 3), *_more(rows, MAX_ROWS)])
    head = ("Model", "Round", "Accept", "Improve", "Reject", "Faults", "Score", "Seconds", "Tokens", "Cost")
    rows = [
        (
            *(one.model, one.mode, *_counts(one.accept, one.improve, one.reject, one.faults)),
            *(number(one.mean_score), number(one.mean_seconds, 1)),
            *(number(one.cost.input_tokens + one.cost.output_tokens or None, 0), _price(one.cost)),
        )
        for one in summary.models
    ]
    if rows:
        yield Section("Rounds by model", [Table(head, rows[:MAX_ROWS], 2), *_more(rows, MAX_ROWS)])


def _more(rows: Sequence[object], most: int) -> list[str]:
    return [f"And {len(rows) - most:,} more; `--format json` lists all."] if len(rows) > most else []


def _lists(summary: Summary, command: str, outcomes: Mapping[str, Outcome] | None) -> Iterator[Section]:
    most = MAX_ROWS if outcomes is None else MAX_ROWS_ON_A_PAGE

    def listing(listed: Sequence[Listed], filters: bool = False) -> list[Block]:
        items = [_item(one, (outcomes or {}).get(one.run_id)) for one in listed[:most]]
        return [Items(items, filters), *_more(listed, most)] if items else []

    escalations = summary.escalations
    if summary.verdicts.escalate:
        closed = (
            f"Closed: {escalations.accepted:,} accepted by a person, {escalations.rejected:,} rejected, "
            f"{escalations.superseded:,} replaced by a later version."
        )
        blocks = [*listing(escalations.open), closed]
        if escalations.open and any(one.prompt_version != TERRAPHIM for one in summary.judges):
            blocks.append(
                f"Decide one where it was judged: `{command} override accept --run-id ID --reason TEXT`, "
                "or `/judge accept REASON` on GitHub."
            )
        yield Section(f"Open escalations: {len(escalations.open):,}", blocks)
    if summary.disagreements:
        yield Section(
            f"Where people disagreed: {len(summary.disagreements):,}", listing(summary.disagreements)
        )
    if outcomes is not None:
        yield Section("Latest changes", listing(summary.recent, filters=True))


def _item(listed: Listed, outcome: Outcome | None) -> Item:
    flag, facts = "", [("Run", listed.run_id)]
    if person := listed.person:
        facts.append(
            (person.kind.title(), f"{person.verdict}, by {person.who}: {person.reason}".rstrip(": "))
        )
        if listed.verdict not in ("escalate", person.verdict):
            flag = f"{person.who} says {person.verdict}"
    aside = listed.run_id + (f" {listed.timestamp:%Y-%m-%d}" if listed.timestamp else "")
    why = ", ".join(listed.reasons) or f"score {number(listed.average)}"
    if outcome and listed.verdict != "accept" and (defects := outcome.defects()):
        why += f": {defects[0].issue}"
    return Item(listed.task_id, listed.verdict, why, aside, flag, facts, outcome)
