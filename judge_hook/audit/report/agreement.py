"""How often people agree with the gate, and whether that is enough to let it block."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from pydantic import Field

from judge_hook.audit.report.entries import RULES, Decision, Judges, Run
from judge_hook.core.records import Masked, Record
from judge_hook.harness.statistics import Share

NEEDED_RATE = 0.9
NEEDED_CHANGES = 30
NEEDED_LOW = 0.8  # the interval's lower end, and the rate for each verdict alone
NEEDED_EACH = 5


class Pair(NamedTuple):
    """A verdict, and what a person said about the same change."""

    run: Run
    decision: Decision

    @property
    def agreed(self) -> bool:
        """Whether the person upheld the verdict."""
        return self.run.verdict == self.decision.verdict


def pair_up(runs: Iterable[Run], last_word: Mapping[str, Decision]) -> list[Pair]:
    """Pair a person's last decision on each change with the verdict that they saw.

    If that run is not among `runs`, the change's last accept or reject is used.
    """
    pairs: dict[str, Pair] = {}
    for run in runs:
        decision = last_word.get(run.digest)
        if not decision or run.verdict == "escalate":
            continue
        earlier = pairs.get(run.digest)
        if not earlier or earlier.run.run_id != decision.run_id:
            pairs[run.digest] = Pair(run, decision)
    return list(pairs.values())


def share_agreed(pairs: Iterable[Pair], verdict: str | None = None) -> Share:
    """Return the share of the verdicts, or of those of one kind, that people upheld."""
    agreed = [pair.agreed for pair in pairs if verdict in (None, pair.run.verdict)]
    return Share.of(sum(agreed), len(agreed))


class Agreement(Record):
    """How often people upheld the verdicts."""

    overall: Share
    on_accepts: Share
    on_rejects: Share
    from_marks: int
    from_overrides: int

    @classmethod
    def of(cls, pairs: Sequence[Pair]) -> Self:
        """Compute the agreement rates from these pairs of a verdict and a person's decision."""
        marks = sum(pair.decision.kind == "mark" for pair in pairs)
        return cls(
            overall=share_agreed(pairs),
            on_accepts=share_agreed(pairs, "accept"),
            on_rejects=share_agreed(pairs, "reject"),
            from_marks=marks,
            from_overrides=len(pairs) - marks,
        )


class Condition(Record):
    """One condition that the judges should meet before their verdicts are allowed to block."""

    needed: str
    found: str
    met: bool


class Enforcement(Record):
    """Whether people agree with the current judges often enough to let their verdicts block."""

    earned: bool
    judges: Masked = Field(description="Those last in use")
    agreement: Share = Field(description="With these judges, and with the rules' blocks")
    conditions: list[Condition]


def current_judges(runs: Sequence[Run]) -> Judges:
    """Return the judges of the last run in which a model answered."""
    for run in reversed(runs):
        if run.judges != RULES and any(round_.verdict for round_ in run.rounds):
            return run.judges
    return RULES


def counted_for_enforcement(runs: Sequence[Run]) -> list[Run]:
    """Keep the runs that count towards letting verdicts block: the current judges', and rejects by rules."""
    judges = current_judges(runs)
    return [run for run in runs if run.judges == judges or _is_block_by_rule(run)]


def _is_block_by_rule(run: Run) -> bool:
    return run.judges == RULES and run.verdict == "reject"


def enforcement(runs: Sequence[Run], last_word: Mapping[str, Decision]) -> Enforcement:
    """Check whether people agree with the current judges often enough to let their verdicts block.

    Another model's verdicts do not count, and rejects by rules, which are easy to get right, are not enough
    alone.
    """
    judges = current_judges(runs)
    pairs = pair_up(counted_for_enforcement(runs), last_word)
    share = share_agreed(pairs)
    own = [pair for pair in pairs if pair.run.judges == judges]
    conditions = [
        Condition(
            needed=f"{NEEDED_CHANGES} changes reviewed by a person",
            found=f"{share.total:,}",
            met=share.total >= NEEDED_CHANGES,
        ),
        Condition(
            needed=f"agreement of {NEEDED_RATE:.0%}",
            found="none" if share.rate is None else f"{share.rate:.1%}",
            met=(share.rate or 0) >= NEEDED_RATE,
        ),
        Condition(
            needed=f"a 95% interval above {NEEDED_LOW:.0%}",
            found=f"{share.low:.1%}",
            met=share.low >= NEEDED_LOW,
        ),
    ]
    for verdict in ("accept", "reject"):
        upheld = share_agreed(own, verdict)
        conditions.append(
            Condition(
                needed=f"{NEEDED_EACH} {verdict}s reviewed, {NEEDED_LOW:.0%} upheld",
                found=f"{upheld.count:,} of {upheld.total:,}",
                met=upheld.total >= NEEDED_EACH and (upheld.rate or 0) >= NEEDED_LOW,
            )
        )
    earned = all(one.met for one in conditions)
    return Enforcement(earned=earned, judges=str(judges), agreement=share, conditions=conditions)
