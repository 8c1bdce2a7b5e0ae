"""The one place where a verdict is made. Pure: no model, clock, file or network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from judge_hook.config.rules import RUN_RULES
from judge_hook.core.reasons import Reason
from judge_hook.core.records import Finding, Outcome, Override, Round, Verdict, open_defects
from judge_hook.decisions.matching import InForce, waivers_by_finding
from judge_hook.judges.hearing import Hearing
from judge_hook.judges.protocol import conclusion, worst
from judge_hook.judges.rubric import Rubric
from judge_hook.store.calibration import Standing


@dataclass(frozen=True)
class Restrictions:
    """What may not be done with a change, because of where it comes from or where it is judged."""

    # Why no model may be asked yet.
    hold: Literal[Reason.DRAFT, Reason.FORK] | None = None
    # The author's changes are judged by the rules alone.
    rules_only: bool = False
    # False where nobody can be waited for, as in a merge queue.
    can_wait: bool = True
    # False for a measurement, whose cases are run only if that was asked for.
    may_run: bool = True
    # The change comes from a fork, so its code is never run.
    from_fork: bool = False


@dataclass(frozen=True)
class History:
    """What is known about a change from outside the present run."""

    # A person's decision on this diff.
    decision: Override | None = None
    # The ids of the findings and defects that a person has dismissed as wrong.
    dismissed: frozenset[str] = frozenset()
    # Findings that a person saw, and accepted the work in spite of.
    excused: Sequence[Finding] = ()
    # What people have accepted in other changes or in the team's file, where its lines stand in this one.
    waivers: Sequence[InForce] = ()
    # An earlier outcome for this diff. Its verdict stands, unless the rules now say worse.
    remembered: Outcome | None = None
    # The judges rejected this diff under another description or config.
    rejected_before: bool = False
    # That reject stands unless they now answer on all of it. This is for hooks, where an escalation passes.
    standing_reject: Outcome | None = None
    # Whether the pull requests that the change consists of were accepted; None if it has none.
    pull_requests_accepted: bool | None = None
    # The branch's last verdict, unless a person has accepted that work. Its reproducers run first.
    last_attempt: Outcome | None = None
    # What a reader should know about this history.
    notes: Sequence[str] = ()
    restrictions: Restrictions = Restrictions()

    def open_findings(self, findings: Sequence[Finding]) -> list[Finding]:
        """The findings that no person has dismissed, excused or accepted."""
        waivers = waivers_by_finding(findings, self.waivers)
        unwaived = [one for one, waiver in zip(findings, waivers, strict=True) if not waiver]
        return [one for one in unwaived if one.id not in self.dismissed and one not in self.excused]


class Ruling(NamedTuple):
    """A verdict and its reasons."""

    verdict: Verdict
    reasons: Sequence[str] = ()
    deciding: Round | None = None  # the round whose scores the outcome shows


class Ran(NamedTuple):
    """What running the change means for its verdict, besides the findings."""

    lacks_required_run: bool = False
    is_repeat: bool = False  # a remembered verdict's tests and reproducers have run again


_NOTHING_TO_ADD = Ran()


def needs_judges(findings: Sequence[Finding], history: History) -> bool:
    """Whether the verdict is still open after the rules and the history."""
    return _without_judges(findings, history) is None


def decide(
    findings: Sequence[Finding],
    hearing: Hearing,
    history: History,
    standing: Standing,
    rubric: Rubric,
    ran: Ran = _NOTHING_TO_ADD,
) -> Ruling:
    """Make the verdict. `standing` is the calibration of the models that were heard."""
    if history.remembered and ran.is_repeat:
        history = replace(history, remembered=_without_earlier_runs(history.remembered, hearing))
    ruling = _without_judges(findings, history)
    if ruling is None:
        ruling = _by_judges(hearing, standing, rubric)
        ruling = _unless_dismissed(ruling, hearing, history)
        ruling = _unless_drifting(ruling, standing)
        ruling = _unless_rejected_before(ruling, hearing, history)
        ruling = _with_reviews(ruling, findings)
    if ran.lacks_required_run and not history.decision:
        ruling = _sent_to_a_person(ruling, [Reason.NOT_RUN])
    if ruling.verdict == "escalate" and not history.restrictions.can_wait:
        ruling = ruling._replace(verdict="reject")
    return ruling._replace(reasons=list(dict.fromkeys(ruling.reasons)))


def _without_judges(findings: Sequence[Finding], history: History) -> Ruling | None:
    """The verdict, if a person, a rule or an earlier verdict has settled it, or no model may be asked."""
    if history.decision:
        return Ruling(history.decision.verdict, [Reason.OVERRIDE])
    vetoes = [finding.code for finding in findings if finding.severity == "block"]
    if history.pull_requests_accepted is False:
        return Ruling("reject", [*vetoes, Reason.NOT_ACCEPTED])
    if vetoes:
        return Ruling("reject", vetoes)
    if history.pull_requests_accepted:
        # A pull request's accept covers what the rules send to review, but not a rule that crashed here.
        if any(finding.code == Reason.RULE_ERROR for finding in findings):
            return Ruling("escalate", [Reason.RULE_ERROR])
        return Ruling("accept", [Reason.TAKEN_OVER])
    if history.remembered:
        return _with_reviews(_as_remembered(history.remembered), findings)
    if history.restrictions.hold:
        return _with_reviews(Ruling("escalate", [history.restrictions.hold]), findings)
    return None


def _as_remembered(earlier: Outcome) -> Ruling:
    """Return an earlier outcome's verdict and reasons as a ruling.

    The verdict is not worked out again, since a stored outcome may have lost rounds and defects.
    """
    deciding = (round_ for round_ in earlier.rounds if round_.scores == earlier.scores and round_.scores)
    return Ruling(earlier.verdict, earlier.reasons, next(deciding, None))


def _without_earlier_runs(earlier: Outcome, hearing: Hearing) -> Outcome:
    """Remove from an earlier outcome the reasons that came from tests and reproducers, now run again.

    The verdict is adjusted to match. The judges' part stays.
    """
    reasons = [code for code in earlier.reasons if code not in (*RUN_RULES, Reason.NOT_RUN)]
    verdict = earlier.verdict
    if verdict == "escalate" and not reasons:  # only a run had kept it from an accept
        verdict, reasons = "accept", [] if earlier.rounds else [Reason.RULES_ONLY]
    proofs = [defect.proof.status for defect in open_defects(hearing.rounds) if defect.proof]
    if reasons == [Reason.REPRODUCED] and "not_shown" in proofs and "reproduced" not in proofs:
        verdict, reasons = "escalate", [Reason.NO_LONGER_SHOWN]
    return earlier.model_copy(update={"verdict": verdict, "reasons": reasons})


def _by_judges(hearing: Hearing, standing: Standing, rubric: Rubric) -> Ruling:
    """Combine the chunks' verdicts, of which the worst wins. A part that no judge read prevents an accept."""
    chunks = [_of_chunk(rounds, standing, rubric) for rounds in hearing.rounds_by_chunk()]
    if hearing.obstacle in (Reason.NO_CHANGE, Reason.RULES_ONLY):
        return Ruling("accept", [hearing.obstacle])
    if hearing.obstacle:
        chunks.append(Ruling("escalate", [hearing.obstacle]))
    if not chunks:
        return Ruling("escalate", [Reason.NO_MODEL])
    verdict = worst([chunk.verdict for chunk in chunks])
    deciding = [chunk for chunk in chunks if chunk.verdict == verdict]
    reasons = [reason for chunk in deciding for reason in chunk.reasons]
    return Ruling(verdict, reasons, _lowest_round(deciding) or _lowest_round(chunks))


def _of_chunk(rounds: Sequence[Round], standing: Standing, rubric: Rubric) -> Ruling:
    verdict, deciding, reason = conclusion(rounds)
    if verdict == "accept" and deciding.waived:  # its scores are those of the accepted defects
        return Ruling("accept", [Reason.ACCEPTED_BEFORE])
    if verdict != "reject" or reason:
        return Ruling(verdict, [reason] if reason else [], deciding)
    quotes_a_defect = any(defect.found_in and defect.can_block for defect in open_defects(rounds))
    if rubric.asks_for_evidence and deciding.model in standing.uncalibrated and not quotes_a_defect:
        return Ruling("escalate", [Reason.UNSUPPORTED], deciding)
    if rubric.verdict(deciding.scores) == "improve":  # it was the second judge's agreement that rejected
        return Ruling("reject", [Reason.CONFIRMED], deciding)
    return Ruling("reject", rubric.reject_reasons(deciding.scores), deciding)


def _lowest_round(rulings: Sequence[Ruling]) -> Round | None:
    rounds = [ruling.deciding for ruling in rulings if ruling.deciding]
    scored = [round_ for round_ in rounds if round_.average is not None]
    return min(scored, key=lambda round_: round_.average or 0, default=None)


def _unless_dismissed(ruling: Ruling, hearing: Hearing, history: History) -> Ruling:
    """Turn a reject that rests only on dismissed defects into an escalation, never into an accept."""
    defects = open_defects(hearing.rounds)
    standing = [defect for defect in defects if defect.id not in history.dismissed]
    some_were_dismissed = len(standing) < len(defects)
    if ruling.verdict == "reject" and some_were_dismissed and not any(one.found_in for one in standing):
        return ruling._replace(verdict="escalate", reasons=[Reason.DISMISSED])
    return ruling


def _unless_drifting(ruling: Ruling, standing: Standing) -> Ruling:
    """Escalate if a model has failed its calibration, since it may neither pass nor block a change."""
    if not standing.drifting:
        return ruling
    earlier = ruling.reasons if ruling.verdict == "escalate" else []
    return ruling._replace(verdict="escalate", reasons=[Reason.JUDGE_DRIFT, *earlier])


def _unless_rejected_before(ruling: Ruling, hearing: Hearing, history: History) -> Ruling:
    """Escalate an accept of a diff that the judges rejected before under another description or config.

    The new wording may be a fair correction or only a retry for luck, so a person decides. In a hook, the
    earlier reject stands if the judges have not answered on the whole change.
    """
    is_answered = not hearing.obstacle and not any(round_.fault for round_ in hearing.rounds)
    if history.standing_reject and ruling.verdict != "reject" and not is_answered:
        return Ruling("reject", [Reason.REJECTED_BEFORE, *ruling.reasons])
    if ruling.verdict == "accept" and history.rejected_before:
        return ruling._replace(verdict="escalate", reasons=[Reason.REJECTED_BEFORE])
    return ruling


def _with_reviews(ruling: Ruling, findings: Sequence[Finding]) -> Ruling:
    return _sent_to_a_person(ruling, [finding.code for finding in findings if finding.severity == "review"])


def _sent_to_a_person(ruling: Ruling, reasons: Sequence[str]) -> Ruling:
    """Escalate the ruling for these reasons. It is unchanged if it is a reject or there are no reasons."""
    if ruling.verdict == "reject" or not reasons:
        return ruling
    earlier = ruling.reasons if ruling.verdict == "escalate" else []
    return ruling._replace(verdict="escalate", reasons=[*earlier, *reasons])
