"""The report's lists of runs: open escalations, disagreements and, in HTML, the latest changes."""

from collections.abc import Mapping, Sequence

from judge_hook.audit.report.sections import MAX_ROWS, note_on_rest
from judge_hook.audit.report.summary import Listed, Summary
from judge_hook.audit.report.terraphim import TERRAPHIM
from judge_hook.core.records import Outcome
from judge_hook.render.document import Block, Item, Items, Section, number
from judge_hook.render.lead import summary_of

MAX_ROWS_ON_A_PAGE = 100
_MAX_WHY_CHARS = 200

Outcomes = Mapping[str, Outcome] | None  # by run; None in a format that opens no run


def opened_on_a_page(summary: Summary) -> list[str]:
    """List the ids of the runs that the HTML report shows in full."""
    lists = summary.escalations.open, summary.disagreements, summary.recent
    return [run.run_id for listed in lists for run in listed[:MAX_ROWS_ON_A_PAGE]]


def run_lists(summary: Summary, command: str, outcomes: Outcomes) -> list[Section]:
    """Make a section of each list that has something to show."""
    sections = []
    if summary.verdicts.escalate:
        sections.append(_escalations(summary, command, outcomes))
    if summary.disagreements:
        title = f"Where people disagreed: {len(summary.disagreements):,}"
        sections.append(Section(title, _blocks(summary.disagreements, outcomes)))
    if outcomes is not None and summary.recent:
        sections.append(Section("Latest changes", _blocks(summary.recent, outcomes, filters=True)))
    return sections


def _escalations(summary: Summary, command: str, outcomes: Outcomes) -> Section:
    escalations = summary.escalations
    blocks = _blocks(escalations.open, outcomes)
    blocks.append(
        f"Closed: {escalations.accepted:,} accepted by a person, {escalations.rejected:,} rejected, "
        f"{escalations.superseded:,} replaced by a later version."
    )
    has_own_runs = any(judges.prompt_version != TERRAPHIM for judges in summary.judges)
    if escalations.open and has_own_runs:
        blocks.append(
            f"Read one with `{command} show ID`. Decide it where it was judged: "
            f"`{command} override accept --run-id ID --reason TEXT`, or `/judge accept REASON` on GitHub."
        )
    return Section(f"Open escalations: {len(escalations.open):,}", blocks)


def _blocks(runs: Sequence[Listed], outcomes: Outcomes, filters: bool = False) -> list[Block]:
    if not runs:
        return []
    most = MAX_ROWS if outcomes is None else MAX_ROWS_ON_A_PAGE
    items = [_item(run, outcomes.get(run.run_id) if outcomes else None) for run in runs[:most]]
    return [Items(items, filters), *note_on_rest(len(runs), most)]


def _item(run: Listed, outcome: Outcome | None) -> Item:
    facts = [("Run", run.run_id)]
    flag = ""
    person = run.person
    if person:
        said = f"{person.verdict}, by {person.who}"
        facts.append((person.kind.title(), f"{said}: {person.reason}" if person.reason else said))
        if run.verdict not in ("escalate", person.verdict):
            flag = f"{person.who} says {person.verdict}"
    aside = f"{run.run_id} {run.timestamp:%Y-%m-%d}" if run.timestamp else run.run_id
    return Item(run.task_id, run.verdict, _why(run, outcome), aside, flag, facts, outcome)


def _why(run: Listed, outcome: Outcome | None) -> str:
    if outcome and run.verdict != "accept":
        return summary_of(outcome, _MAX_WHY_CHARS)
    return ", ".join(run.reasons) or f"score {number(run.average)}"
