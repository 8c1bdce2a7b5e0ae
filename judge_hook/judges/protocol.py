"""Which round comes next, and what the rounds add up to. Pure: no model, clock or file."""

from collections.abc import Sequence
from typing import NamedTuple

from judge_hook.config.settings import Confirm
from judge_hook.core.reasons import Reason
from judge_hook.core.records import Mode, Round, RoundVerdict, Verdict

FIRM_ACCEPT = 80  # p_correct
FIRM_REJECT = 20
LATER_ACCEPT = 50
MAX_VARIANCE = 0.25
WHOLE = 0  # the chunk number of the look at all chunks together


class Conclusion(NamedTuple):
    """The verdict on one chunk, and for an escalation its reason."""

    verdict: Verdict
    reason: Reason | None = None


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


def next_judge(rounds: Sequence[Round], confirm: Confirm, suspect: bool = False) -> Mode | None:
    """The judge to ask after these rounds, or None if they settle the chunk.

    With `suspect`, something outside the quick judge's sight keeps its accept from being firm.
    """
    first, last = rounds[0], rounds[-1]
    if last.fault or not last.verdict or last.unstable:
        return None
    if last.mode == "quick" and not _is_firm(last, confirm, suspect):
        return "deep"
    if last.mode == "deep" and first.mode == "quick" and _in_dispute(first.verdict, last.verdict):
        return "tiebreaker"
    return None


def conclusion(rounds: Sequence[Round]) -> Conclusion:
    """What one chunk's rounds add up to."""
    last = rounds[-1]
    if last.fault or not last.verdict:
        return Conclusion("escalate", Reason(last.fault.code) if last.fault else Reason.INVALID_REPLY)
    if last.unstable:
        return Conclusion("escalate", Reason.JUDGE_UNSTABLE)
    if last.verdict == "improve":
        return Conclusion("escalate", Reason.NO_CONSENSUS if last.mode == "tiebreaker" else Reason.AMBIGUOUS)
    quotes_the_change = any(defect.found_in == "change" for defect in last.improvements)
    if last.verdict == "reject" and last.chunk == WHOLE and not quotes_the_change:
        # What an overview seems to lack may stand in one of its gaps.
        return Conclusion("escalate", Reason.AMBIGUOUS)
    return Conclusion(last.verdict)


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
