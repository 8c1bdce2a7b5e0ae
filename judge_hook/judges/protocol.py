"""Which round comes next, and what the rounds add up to. Pure: no model, clock or file."""

from collections.abc import Sequence
from typing import NamedTuple

from judge_hook.config.settings import Confirm
from judge_hook.core.records import Mode, Round, RoundVerdict, Verdict

FIRM_ACCEPT = 80  # p_correct
FIRM_REJECT = 20
LATER_ACCEPT = 50
MAX_VARIANCE = 0.25


class Decision(NamedTuple):
    verdict: Verdict
    reason: str | None = None


def counted_verdict(
    verdict: RoundVerdict, mode: Mode, p_correct: float | None, earlier: Sequence[Round]
) -> RoundVerdict:
    """After the quick round, an accept that its own judge doubts is none.

    No tiebreaker follows an "improve", so an accept that overrules its quoted defect must be firm.
    """
    overrules = mode == "deep" and any(one.verdict == "improve" and _shows_a_defect(one) for one in earlier)
    needed = FIRM_ACCEPT if overrules else LATER_ACCEPT
    doubted = mode != "quick" and p_correct is not None and p_correct < needed
    return "improve" if verdict == "accept" and doubted else verdict


def next_step(rounds: Sequence[Round], confirm: Confirm, suspect: bool = False) -> Mode | Decision:
    """With `suspect`, something outside the quick judge's sight keeps its accept from being firm."""
    if not rounds:
        return "quick"
    first, last = rounds[0], rounds[-1]
    if last.fault or not last.verdict:
        return Decision("escalate", last.fault.code if last.fault else "invalid_reply")
    if last.unstable:
        return Decision("escalate", "judge_unstable")
    if last.mode == "quick" and not _is_firm(last, confirm, suspect):
        return "deep"
    if last.mode == "deep" and first.mode == "quick" and _in_dispute(first.verdict, last.verdict):
        return "tiebreaker"
    if last.verdict == "improve":
        return Decision("escalate", "no_consensus" if last.mode == "tiebreaker" else "ambiguous")
    return Decision(last.verdict)


def _is_firm(quick: Round, confirm: Confirm, suspect: bool) -> bool:
    if quick.verdict == "improve" or confirm == "always" or (suspect and quick.verdict == "accept"):
        return False
    if confirm == "never":
        return True
    if quick.verdict == "accept":
        return quick.p_correct is None or quick.p_correct >= FIRM_ACCEPT
    return _shows_a_defect(quick) and (quick.p_correct is None or quick.p_correct <= FIRM_REJECT)


def _shows_a_defect(round_: Round) -> bool:
    return any(defect.found_in in ("change", "task") for defect in round_.improvements)


def _in_dispute(quick: RoundVerdict | None, deep: RoundVerdict) -> bool:
    return (quick, deep) in (("accept", "reject"), ("accept", "improve"), ("reject", "accept"))


def worst(verdicts: Sequence[Verdict]) -> Verdict:
    return max(verdicts, key=("accept", "escalate", "reject").index)
