"""The records of a backtest. `Backtest` is what `backtest --format json` prints."""

from typing import Literal

from pydantic import Field, computed_field

from judge_hook.core.reasons import Reason
from judge_hook.core.records import Masked, Outcome, Record, Usage, now
from judge_hook.harness.results import Run, Shard, fault_of

Evidence = Literal["revert", "named", "same_lines"]
Fate = Literal["blocked", "escalated", "accepted", "empty", "not_judged"]


class FollowUp(Record):
    """A later commit that reverted or fixed an earlier one."""

    evidence: Evidence = Field(description="It reverts it, names it as a cause, or fixes its lines")
    commit: str
    title: Masked


class CommitResult(Record):
    """One past commit, its outcome, and what became of it."""

    position: int = Field(description="Among the commits of the backtest, from 0 for the oldest")
    commit: str
    title: Masked
    author: Masked
    date: str
    merged_commits: int = Field(description="How many commits a merge brought in")
    blocked: bool = Field(description="Whether the outcome would have stopped a push, outside shadow mode")
    follow_ups: list[FollowUp]
    outcome: Outcome

    @computed_field  # type: ignore[prop-decorator]
    @property
    def fate(self) -> Fate:
        """What Judge would have done with the commit."""
        if self.outcome.verdict != "reject" and fault_of(self.outcome):
            return "not_judged"
        if self.blocked:
            return "blocked"
        if Reason.NO_CHANGE in self.outcome.reasons:
            return "empty"
        return "accepted" if self.outcome.verdict == "accept" else "escalated"


class _Heading(Record):
    """The fields that come first in a backtest's JSON."""

    schema_version: Literal[1] = 1
    kind: Literal["backtest"]
    timestamp: Masked = Field(default_factory=now)
    shard: Shard | None = None


class Backtest(Run, _Heading):
    """The verdicts on some past commits."""

    notes: list[Masked]
    commits: list[CommitResult]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Literal["complete", "incomplete", "shard"]:
        """Whether every commit got its verdict."""
        if self.with_fate("not_judged"):
            return "incomplete"
        return "shard" if self.shard else "complete"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def usage(self) -> Usage:
        """The models' total usage. `seconds` is the sum over the commits."""
        return Usage.total(result.outcome.usage for result in self.commits)

    def with_fate(self, fate: Fate) -> list[CommitResult]:
        """List the commits whose `fate` is the given one, the newest first."""
        return [result for result in reversed(self.commits) if result.fate == fate]
