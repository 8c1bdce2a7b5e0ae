"""The report as data. `--format json` prints this, and the other formats are drawn from it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import Field

from judge_hook.audit.report import tallies
from judge_hook.audit.report.agreement import Agreement, Enforcement, enforcement, pair_up
from judge_hook.audit.report.entries import UNDATED, Decision, Run, latest
from judge_hook.audit.report.reading import Logs, Unread
from judge_hook.audit.report.trend import Trend, trend_of
from judge_hook.core.records import Masked, Record, Verdict

RECENT = 100


class PersonsView(Record):
    """A person's last override or mark of a change."""

    kind: Literal["override", "mark"]
    verdict: Literal["accept", "reject"]
    who: Masked
    reason: Masked


class Listed(Record):
    """A run in one of the report's lists."""

    run_id: Masked
    timestamp: datetime | None
    task_id: Masked
    verdict: Verdict
    reasons: list[Masked]
    average: float | None
    person: PersonsView | None

    @classmethod
    def of(cls, run: Run, decision: Decision | None = None) -> Self:
        """Make the list entry for a run, with a person's decision on it if there is one."""
        return cls(
            run_id=run.run_id,
            timestamp=None if run.time == UNDATED else run.time.astimezone(UTC),
            task_id=run.task_id,
            verdict=run.verdict,
            reasons=list(run.reasons),
            average=run.average,
            person=PersonsView.model_validate(decision._asdict()) if decision else None,
        )


class Escalations(Record):
    """What became of the changes that escalated."""

    accepted: int = Field(description="By a person")
    rejected: int
    superseded: int = Field(description="Its task was judged again from the same base")
    open: list[Listed]


class Summary(Record):
    """All that a report says."""

    schema_version: Literal[1] = 1
    logs: int
    lines: int
    unread: Unread
    notes: list[Masked]
    since: datetime | None
    first: datetime | None
    last: datetime | None
    runs: int
    undated_runs: int
    changes: int = Field(description="A change that was judged several times counts once, as it was last")
    shadow: bool = Field(description="Whether the last run was in shadow mode")
    verdicts: tallies.Verdicts
    cost: tallies.Cost
    agreement: Agreement
    unmatched_decisions: int = Field(description="People's decisions on changes that these logs do not hold")
    enforcement: Enforcement
    trend: Trend
    judges: list[tallies.JudgesRow]
    models: list[tallies.ModelRow]
    faults: list[tallies.FaultTally]
    failure_reasons: list[tallies.Tally]
    failure_terms: list[tallies.TermTally]
    escalations: Escalations
    disagreements: list[Listed]
    recent: list[Listed]


def summarise(logs: Logs, notes: Sequence[str] = (), backtests: Sequence[Run] = ()) -> Summary:
    """Compute the report's data from the logs.

    A backtest's run counts only towards agreement, and only once a person has reviewed it.
    """
    own = [run for run in logs.runs if not run.overridden]
    changes = latest(own)
    failed = [run for run in changes if run.verdict != "accept"]
    last_word = {decision.digest: decision for decision in logs.decisions}
    comparable = [*(run for run in backtests if run.digest in last_word), *own]
    pairs = pair_up(comparable, last_word)
    disputed = sorted((pair for pair in pairs if not pair.agreed), key=lambda pair: pair.run.time)
    rounds = tallies.rounds_of(own) + logs.rounds_without_outcome()
    times = [run.time.astimezone(UTC) for run in logs.runs if run.time != UNDATED]
    digests = {run.digest for run in comparable}
    unmatched = [one for one in last_word.values() if one.digest not in digests and logs.covers(one.time)]
    return Summary(
        logs=len(logs.files),
        lines=logs.lines,
        unread=Unread.model_validate(dict(logs.unread)),  # masks the examples
        notes=list(notes),
        since=logs.since,
        first=times[0] if times else None,
        last=times[-1] if times else None,
        runs=len(logs.runs),
        undated_runs=logs.undated,
        changes=len(changes),
        shadow=bool(logs.runs) and logs.runs[-1].shadow,
        verdicts=tallies.Verdicts.of(changes),
        cost=tallies.Cost.of(rounds),
        agreement=Agreement.of(pairs),
        unmatched_decisions=len(unmatched),
        enforcement=enforcement(comparable, last_word),
        trend=trend_of(own, changes),
        judges=tallies.by_judges(own, last_word),
        models=tallies.by_model(rounds),
        faults=tallies.by_fault(rounds),
        failure_reasons=tallies.by_reason(failed),
        failure_terms=tallies.by_term(failed),
        escalations=_escalations(changes, last_word),
        disagreements=[Listed.of(*pair) for pair in reversed(disputed)],
        recent=[Listed.of(run, last_word.get(run.digest)) for run in reversed(changes[-RECENT:])],
    )


def _escalations(changes: Sequence[Run], last_word: Mapping[str, Decision]) -> Escalations:
    """Sort the escalations into decided, superseded and open ones.

    Only a later run of the same task from the same base supersedes one, since the next push to a branch does
    not include the changes of the push before.
    """
    newest = {(run.task_id, run.base): run for run in changes}
    escalated = [run for run in reversed(changes) if run.verdict == "escalate"]
    decided = Counter(last_word[run.digest].verdict for run in escalated if run.digest in last_word)
    waiting = [
        run for run in escalated if run.digest not in last_word and newest[run.task_id, run.base] is run
    ]
    return Escalations(
        accepted=decided["accept"],
        rejected=decided["reject"],
        superseded=len(escalated) - decided.total() - len(waiting),
        open=[Listed.of(run) for run in waiting],
    )
