"""Decide which judge is asked next, and what verdict the rounds give. Pure: no model, clock or file."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from judge_hook.config.settings import Confirm
from judge_hook.core.reasons import Reason
from judge_hook.core.records import Defect, Mode, Round, RoundVerdict, Verdict

# Bounds on `p_correct`, a judge's chance from 0 to 100 that the change is right.
FIRM_ACCEPT = 80
FIRM_ACCEPT_OF_EDITS = 90  # of code that others already use, in a push
FIRM_ACCEPT_WITH_CARE = 95  # of the same in a pull request or at an agent's stop
NEVER_FIRM = math.inf
FIRM_REJECT = 20
LATER_REJECT = 30
LATER_ACCEPT = 50
LATER_ACCEPT_OF_A_SET_TASK = 80  # which someone other than the change's author wrote

MAX_VARIANCE = 0.25
WHOLE = 0  # the chunk number of the look at all chunks together
_SAME_PLACE_LINES = 5


class Caution(NamedTuple):
    """The conditions under which the quick judge's verdict is final, without the deep judge."""

    confirm: Confirm = "doubtful"
    firm_accept: float = FIRM_ACCEPT
    wants_proof: bool = False  # scripts can be run, so a reject should come with one


class Conclusion(NamedTuple):
    """The verdict on one chunk, the round that gave it, and its reason unless the scores give that."""

    verdict: Verdict
    deciding: Round
    reason: Reason | None = None


def counted_verdict(
    by_scores: RoundVerdict, round_: Round, earlier: Sequence[Round], later_accept: float
) -> RoundVerdict:
    """Correct the verdict that a round's scores give by its evidence: defects, proofs and confidence.

    `later_accept` is the `p_correct` that the deep judge and the tiebreaker need to accept.
    """
    defects = round_.improvements
    if by_scores != "accept" and _has_reproduced(round_):
        return "reject"
    if by_scores == "improve" and _confirms(round_, earlier):
        return "reject"
    if by_scores == "reject" and defects and not any(defect.can_block for defect in defects):
        return "improve"
    if by_scores != "accept":
        return by_scores
    if any(defect.is_reproduced for defect in _major(round_)):
        return "reject"
    return "improve" if _doubts_its_accept(round_, earlier, later_accept) else "accept"


def next_judge(rounds: Sequence[Round], caution: Caution) -> Mode | None:
    """The judge to ask after these rounds, or None if they settle the chunk."""
    first, last = rounds[0], rounds[-1]
    if last.fault or not last.verdict or last.unstable:
        return None
    if last.mode == "quick":
        return None if _is_firm(last, caution) else "deep"
    if last.verdict == "reject" and _has_reproduced(last):
        return None  # no opinion outweighs a script
    if last.mode == "deep" and first.mode == "quick" and _in_dispute(first.verdict, last.verdict):
        return "tiebreaker"
    return None


def conclusion(rounds: Sequence[Round]) -> Conclusion:
    """Derive a chunk's final verdict from its rounds."""
    last = rounds[-1]
    if last.fault and len(rounds) > 1 and _outlasts(rounds[-2], last):
        return conclusion(rounds[:-1])
    if last.fault or not last.verdict:
        return Conclusion("escalate", last, Reason(last.fault.code) if last.fault else Reason.INVALID_REPLY)
    if last.verdict == "reject" and _has_reproduced(last):
        return Conclusion("reject", last, Reason.REPRODUCED)
    if last.unstable:
        return Conclusion("escalate", last, Reason.JUDGE_UNSTABLE)
    if last.verdict == "improve" or _doubts_its_reject(last, rounds[:-1]):
        return Conclusion(
            "escalate", last, Reason.NO_CONSENSUS if last.mode == "tiebreaker" else Reason.AMBIGUOUS
        )
    quotes_the_change = any(defect.found_in == "change" for defect in last.improvements)
    if last.verdict == "reject" and last.chunk == WHOLE and not quotes_the_change:
        # What an overview seems to lack may stand in one of its gaps.
        return Conclusion("escalate", last, Reason.AMBIGUOUS)
    return Conclusion(last.verdict, last)


def worst(verdicts: Sequence[Verdict]) -> Verdict:
    """The gravest of several verdicts."""
    return max(verdicts, key=("accept", "escalate", "reject").index)


def _is_firm(quick: Round, caution: Caution) -> bool:
    if quick.verdict == "improve" or caution.confirm == "always":
        return False
    if quick.verdict == "reject":
        return caution.confirm == "never" or (_is_sure_reject(quick) and not caution.wants_proof)
    if caution.firm_accept == NEVER_FIRM:
        return False
    return caution.confirm == "never" or quick.p_correct is None or quick.p_correct >= caution.firm_accept


def _is_sure_reject(quick: Round) -> bool:
    return _shows_a_defect(quick) and (quick.p_correct is None or quick.p_correct <= FIRM_REJECT)


def _outlasts(earlier: Round, failed: Round) -> bool:
    """Whether a reject stands although the next judge failed.

    Running out of time or budget must not let a change through.
    """
    if earlier.verdict != "reject" or not failed.fault:
        return False
    if earlier.mode == "quick":
        return _is_sure_reject(earlier)  # by default it would have been final
    return failed.fault.code in ("timeout", "budget_spent") and any(
        defect.found_in and defect.can_block for defect in earlier.improvements
    )


def _doubts_its_accept(round_: Round, earlier: Sequence[Round], later_accept: float) -> bool:
    """Whether an accept is undermined by a major defect, an unmet requirement or low confidence.

    No tiebreaker follows an "improve", so an accept that overrules its quoted defect must be firm.
    """
    if _major(round_) or not all(requirement.met for requirement in round_.requirements):
        return True
    if round_.mode == "quick" or round_.p_correct is None:
        return False
    suspected = any(one.verdict == "improve" and _shows_a_defect(one) for one in earlier)
    overrules_unseen = round_.mode == "deep" and suspected and not round_.lookups
    return round_.p_correct < (FIRM_ACCEPT if overrules_unseen else later_accept)


def _doubts_its_reject(round_: Round, earlier: Sequence[Round]) -> bool:
    """Whether a later judge is unsure of its major defect, and no other judge found that independently."""
    if round_.verdict != "reject" or not earlier or not _major(round_) or round_.p_correct is None:
        return False
    return round_.p_correct > LATER_REJECT and not _confirms(round_, earlier)


def _confirms(round_: Round, earlier: Sequence[Round]) -> bool:
    """Whether the deep judge independently found a major defect where the quick judge found one.

    The deep judge is not told the quick judge's opinion.
    """
    if round_.mode != "deep":
        return False
    found_before = [defect for one in earlier for defect in _major(one)]
    return any(_is_same_place(defect, other) for defect in _major(round_) for other in found_before)


def _is_same_place(one: Defect, other: Defect) -> bool:
    if one.line is None or other.line is None:
        return False
    return one.path == other.path and abs(one.line - other.line) <= _SAME_PLACE_LINES


def _major(round_: Round) -> list[Defect]:
    return [defect for defect in round_.improvements if defect.severity == "major" and defect.can_block]


def _has_reproduced(round_: Round) -> bool:
    return any(defect.is_reproduced and defect.can_block for defect in round_.improvements)


def _shows_a_defect(round_: Round) -> bool:
    return any(defect.found_in in ("change", "task") and defect.can_block for defect in round_.improvements)


def _in_dispute(quick: RoundVerdict | None, deep: RoundVerdict) -> bool:
    return (quick, deep) in (("accept", "reject"), ("accept", "improve"), ("reject", "accept"))
