"""Strip a judge's free text from its rounds, when it has read a ticket that must not be posted.

A judge can quote a ticket, list it or put it in other words, so no filter would do. What stays is what
Judge has checked itself: scores, places, quotes that it found in the code, and how scripts ended.
Each copy names the fields that it keeps, so a field that is added later is left out.
"""

from judge_hook.core.reasons import Reason
from judge_hook.core.records import Defect, Fault, Proof, Requirement, Round
from judge_hook.core.text import shorten

NOTE = (
    "the judges read a ticket, so their own words are not posted; "
    "`judge-hook check` shows them on a machine that can read it"
)
_ROUND_FIELDS = set(
    """model mode round chunk verdict scores average variance unstable p_correct turns
    previous_rounds usage""".split()
)
_PLACE_FIELDS = {"location", "quote", "path", "line", "removed"}
# A service may repeat the request after its cause, but a ticket never stands this early in a request.
_MAX_SERVICE_ERROR_CHARS = 150


def without_words(round_: Round) -> Round:
    """Return a copy of the round that holds nothing that the model wrote freely."""
    kept = Round(**round_.model_dump(include=_ROUND_FIELDS), words_withheld=True)
    kept.improvements = [_defect(defect, round_) for defect in round_.improvements]
    kept.waived = [_defect(defect, round_) for defect in round_.waived]
    kept.requirements = [
        Requirement(text=f"requirement {number}", met=one.met, path=one.path, line=one.line)
        for number, one in enumerate(round_.requirements, 1)
    ]
    kept.fault = _fault(round_.fault) if round_.fault else None
    return kept


def _defect(defect: Defect, round_: Round) -> Defect:
    is_in_code = defect.found_in in ("change", "context")
    kept = Defect(
        **defect.model_dump(include=_PLACE_FIELDS if is_in_code else set()),
        found_in=defect.found_in,
        severity=defect.severity,
        waiver=defect.waiver,
        dimension=defect.dimension if defect.dimension in round_.scores else "",
        issue="A judge found a defect here.",
    )
    if not is_in_code:
        # With no quote, this text is all that tells one defect from another.
        what = "part of the task that is not done" if defect.found_in else "a defect"
        kept.issue = f"A judge found {what} ({defect.id[:4]})."
    if defect.proof:
        kept.proof = Proof(status=defect.proof.status, why=defect.proof.why)
    return kept


def _fault(fault: Fault) -> Fault:
    if fault.code in (Reason.INVALID_REPLY, Reason.REFUSED):
        return Fault(code=fault.code, message=Reason(fault.code).explanation)
    return Fault(code=fault.code, message=shorten(fault.message, _MAX_SERVICE_ERROR_CHARS))
