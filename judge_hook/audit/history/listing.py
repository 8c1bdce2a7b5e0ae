"""The `log` command: list past verdicts with their commits and first defects."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from judge_hook.audit.history import lines
from judge_hook.audit.history.commits import Commit, describe_commits, select_commits
from judge_hook.audit.history.search import Decision, PastRuns, distinct_outcomes, gated_runs
from judge_hook.audit.history.wording import describe_decision, local_time
from judge_hook.audit.sources import Sources
from judge_hook.core.records import Outcome, Verdict
from judge_hook.core.text import encodable, one_line, printable
from judge_hook.git.repository import Repository
from judge_hook.render.lead import VERDICT_WORDS, lead_of, summary_of
from judge_hook.render.paint import VERDICT_STYLES, Painter
from judge_hook.render.points import points_of
from judge_hook.secrets.masking import mask

_MAX_SUBJECT_CHARS = 72
_MAX_SUMMARY_CHARS = 200
_VERDICT_WIDTH = max(map(len, VERDICT_WORDS.values()))


class Filters(NamedTuple):
    """Which runs to list. A run must pass every filter that is set."""

    revisions: str | None = None
    author: str | None = None
    verdict: Verdict | None = None
    reason: str | None = None
    task_id: str | None = None


class Row(NamedTuple):
    """A run in the list."""

    outcome: Outcome
    commit: Commit | None  # None for work that was not committed, and for a commit that is gone
    decisions: Sequence[Decision]


class Page(NamedTuple):
    """The newest runs that pass the filters."""

    rows: list[Row]
    has_more: bool


def list_runs(sources: Sources, filters: Filters, limit: int) -> Page:
    """Return the newest `limit` runs that pass the filters, or with 0 all of them."""
    past = gated_runs(sources)
    matching = distinct_outcomes(_matching_lines(past, sources.repository, filters))
    outcomes = list(islice(matching, limit or None))
    has_more = next(matching, None) is not None
    return Page(rows_of(outcomes, past, sources.repository), has_more)


def rows_of(outcomes: Sequence[Outcome], past: PastRuns, repository: Repository | None) -> list[Row]:
    """Make a row for each outcome, with its commit and people's decisions on it."""
    commits = describe_commits(repository, (outcome.head for outcome in outcomes))
    decisions = past.decisions({outcome.digest for outcome in outcomes})
    return [Row(one, commits.get(one.head or ""), decisions[one.digest]) for one in outcomes]


def _matching_lines(past: PastRuns, repository: Repository | None, filters: Filters) -> Iterator[bytes]:
    # These fields stand side by side in a line, so one search finds them all.
    holding = lines.OUTCOME
    if filters.task_id is not None:
        holding = f'"task_id":{lines.quoted(filters.task_id)},{holding}'
    if filters.verdict:
        holding += f',"verdict":"{filters.verdict}"'
    found = past.outcome_lines(holding)

    if filters.reason is not None:
        code = encodable(lines.quoted(filters.reason))
        if holding == lines.OUTCOME:
            found = past.outcome_lines(code)
        quoted_code = code.encode()
        found = (line for line in found if lines.has_reason(line, quoted_code))
    if filters.revisions or filters.author:
        found = lines.ending_at(found, select_commits(repository, filters.revisions, filters.author))
    return found


def as_text(rows: Sequence[Row], color: bool = False) -> str:
    """Write a line for each run, and under it what was wrong and what people said."""
    paint = Painter(color)
    written = []
    for row in rows:
        outcome = row.outcome
        verdict = paint(VERDICT_WORDS[outcome.verdict].ljust(_VERDICT_WIDTH), VERDICT_STYLES[outcome.verdict])
        when_and_run = paint(f"{local_time(outcome.timestamp)}  run {mask(outcome.run_id)}", "dim")
        written.append(f"{when_and_run}  {verdict}  {printable(_work(row))}")
        written += [f"  - {printable(detail)}" for detail in _details(row)]
    return "\n".join(written)


def _work(row: Row) -> str:
    outcome, commit = row.outcome, row.commit
    if commit:
        return f"{commit.id[:8]} {one_line(commit.subject, _MAX_SUBJECT_CHARS)} ({commit.author})"
    task = one_line(outcome.task_id, _MAX_SUBJECT_CHARS)
    return f"{outcome.head[:8]} {task} (not in this clone)" if outcome.head else task


def _details(row: Row) -> list[str]:
    outcome = row.outcome
    details = []
    if outcome.reasons and not outcome.override:
        shadow = " (shadow mode)" if outcome.shadow and outcome.verdict != "accept" else ""
        details.append(summary_of(outcome, _MAX_SUMMARY_CHARS) + shadow)
    last = outcome.override or next(reversed(row.decisions), None)
    if last:
        details.append(one_line(describe_decision(last, outcome), _MAX_SUMMARY_CHARS))
    return details


def as_json(rows: Sequence[Row]) -> str:
    """Write the runs as a JSON array."""
    return json.dumps([_fields(row) for row in rows], indent=2, ensure_ascii=False)


def _fields(row: Row) -> dict[str, object]:
    outcome, commit = row.outcome, row.commit
    point = lead_of(outcome, points_of(outcome)).point
    defect = None
    if point:
        defect = {"rule": point.rule, "message": point.message, "path": point.path, "line": point.line}
    return {
        "run_id": mask(outcome.run_id),
        **outcome.model_dump(include={"timestamp", "task_id", "verdict", "reasons", "average", "shadow"}),
        "commit": outcome.head,
        "subject": commit.subject if commit else None,
        "author": commit.author if commit else None,
        "defect": defect,
        "decisions": [decision.model_dump() for decision in row.decisions],
    }
