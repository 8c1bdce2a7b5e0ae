"""Search one or more logs from their end, for runs and for what people said about them."""

import heapq
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from judge_hook.audit.history import lines
from judge_hook.audit.sources import Sources
from judge_hook.core.records import Mark, Outcome, Override
from judge_hook.core.text import encodable
from judge_hook.store.log import Log

Decision = Override | Mark
_CLOCK_SLACK = timedelta(days=1)  # a clock may have been set back between two runs


class PastRuns:
    """The runs in some logs, the newest first."""

    def __init__(self, logs: Sequence["Log | _LoadedLogs"], sources: Sources) -> None:
        self._logs = logs
        self._since = sources.since
        self._is_in_order = not sources.named  # named files may have been joined in any order

    def outcome_lines(self, holding: str = lines.OUTCOME) -> Iterator[bytes]:
        """Yield the unparsed outcomes that hold this text, the newest first."""
        outcomes = self._lines(holding)
        if lines.OUTCOME not in holding:
            outcomes = filter(lines.is_outcome, outcomes)
        return self._recent(outcomes, self._since) if self._since else outcomes

    def lines_ending_at(self, heads: Collection[str]) -> Iterator[bytes]:
        """Yield the unparsed outcomes whose head is one of these commits, the newest first."""
        match self._logs:
            case [Log() as own] if self._is_in_order and not self._since:  # only Judge's own has an index
                candidates = own.lines_at(heads)
            case _:
                candidates = self.outcome_lines()
        return lines.ending_at(candidates, heads)

    def decisions(self, digests: Collection[str]) -> dict[str, list[Decision]]:
        """Return people's decisions and marks on each of these diffs, the oldest first."""
        if not digests:
            return {}
        found: dict[str, list[Decision]] = {digest: [] for digest in digests}
        for line in self._lines(lines.DECISION):
            digest = lines.field(line, "digest")
            if digest not in found:
                continue
            decision = _decision_in(line)
            if decision and decision not in found[digest]:  # each later outcome repeats its override
                found[digest].insert(0, decision)
        return found

    def reviewed_digests(self) -> set[str]:
        """Return the digests of the changes that a person has decided on or marked."""
        return {lines.field(line, "digest") for line in self._lines(lines.DECISION)}

    def _lines(self, holding: str) -> Iterator[bytes]:
        found = [log.lines(encodable(holding)) for log in self._logs]
        if len(found) == 1:
            return found[0]
        return iter(heapq.merge(*found, key=lines.time_of, reverse=True))

    def _recent(self, outcomes: Iterable[bytes], since: datetime) -> Iterator[bytes]:
        """Yield the outcome lines written at or after `since`.

        If the log is in time order, this stops at the first complete line that is clearly too old.
        """
        for line in outcomes:
            age = since - lines.time_of(line)
            if age <= timedelta(0):
                yield line
            elif self._is_in_order and age > _CLOCK_SLACK and line.rstrip().endswith(b"}"):
                return


def gated_runs(sources: Sources) -> PastRuns:
    """Open the logs of the hooks, of `check` and of the Action. People's decisions are in these."""
    logs: list[Log | _LoadedLogs] = []
    to_load = [*sources.named, *sources.artifacts]
    if not sources.named:
        logs.append(sources.own_log)
    elif len(sources.named) == 1 and _is_as_judge_wrote_it(sources.named[0]):
        path = to_load.pop(0)
        logs.append(Log(path.parent, path.name))
    if to_load:
        logs.append(_LoadedLogs(to_load, sources))
    return PastRuns(logs, sources)


def backtested_runs(sources: Sources) -> PastRuns:
    """Open the log of `backtest`."""
    return PastRuns([sources.backtest_log] if sources.backtest_log else [], sources)


def distinct_outcomes(outcome_lines: Iterable[bytes]) -> Iterator[Outcome]:
    """Parse outcome lines lazily, yielding each run once even if several logs hold it."""
    seen = set()
    for line in outcome_lines:
        outcome = lines.parse(Outcome, line)
        if outcome and outcome.run_id not in seen:
            seen.add(outcome.run_id)
            yield outcome


class _LoadedLogs:
    """Logs that are read whole: the Action's many small ones, and any that another program has saved."""

    def __init__(self, files: Sequence[Path], sources: Sources) -> None:
        loaded: list[bytes] = []
        for path in files:
            if _is_as_judge_wrote_it(path):
                loaded += path.read_bytes().splitlines()
            else:
                from judge_hook.audit.history.converting import as_judge_would_write

                loaded += as_judge_would_write(path, sources)
        self._lines = sorted(loaded, key=_order)

    def lines(self, holding: str) -> Iterator[bytes]:
        wanted = holding.encode()
        return (line for line in reversed(self._lines) if wanted in line)


def _order(line: bytes) -> tuple[datetime, bool]:
    """Return a log line's sort key, which orders by time.

    Of two copies of a run, the one with Judge's own verdict counts as newer than the overridden one.
    """
    return lines.time_of(line), not lines.is_overridden(line)


def _is_as_judge_wrote_it(path: Path) -> bool:
    if not path.is_file():  # a pipe can be read only once
        return False
    with path.open("rb") as file:
        first_line = file.readline(2**24)
    return first_line.startswith(lines.START) and b"\r" not in first_line.rstrip()


def _decision_in(line: bytes) -> Decision | None:
    if lines.is_outcome(line):
        outcome = lines.parse(Outcome, line)
        return outcome.override if outcome else None
    return lines.parse(Override, line) or lines.parse(Mark, line)
