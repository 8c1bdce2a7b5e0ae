"""Whether to judge a change again, and the history to judge it with.

The table "GitHub's transitions" in docs/architecture.md states what this module does.
"""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import Literal, NamedTuple

from judge_hook.config.rules import RUN_RULES
from judge_hook.core.reasons import Reason, is_judges_reject
from judge_hook.core.records import Finding, Outcome, Waiver
from judge_hook.decide import History, Restrictions
from judge_hook.decisions.matching import InForce, accepted_defects, is_all_accepted, waivers_by_finding
from judge_hook.github.state.discussion import Discussion
from judge_hook.github.state.ledger import Entry, PullLedger, VerdictLedger, short_hash
from judge_hook.github.state.payloads import Pull
from judge_hook.github.state.tasks import description
from judge_hook.render.points import points_of

Hold = Literal[Reason.DRAFT, Reason.FORK]


class Cause(Enum):
    """Why a run looks at a pull request or a push."""

    CHANGE = auto()  # a push, or an event of the pull request itself
    REPLY = auto()  # a review or a comment, or the schedule looking for one
    RETRY = auto()  # the schedule, after a model failed
    BY_HAND = auto()  # somebody started the workflow for this pull request


class Rejudge(Enum):
    """When a diff that already has a verdict is judged again."""

    NEVER = auto()
    IF_OUTDATED = auto()  # the task or the settings have changed, or no model has settled it
    ALWAYS = auto()


class Request(NamedTuple):
    """What the event and the commands ask of this run."""

    rejudge: Rejudge
    hold: Hold | None = None  # why no model may be asked yet
    rules_only: bool = False  # the author's changes need no model
    from_fork: bool = False  # then its code is never run, whoever asks
    serves: int = 0  # the id of the `/judge run` comment that it obeys


class Screened(NamedTuple):
    """A change after the rules have run on it: its head, digest and findings."""

    head: str
    digest: str
    findings: Sequence[Finding]
    basis: str  # a hash of the task and the settings
    time: int  # by GitHub's clock
    has_model: bool = True  # False if the policy is to judge by the rules alone
    waivers: Sequence[InForce] = ()  # what people have accepted, where its lines stand in this change


class Plan(NamedTuple):
    """How to judge a change: the history to use, and the basis and start time to record in the ledger."""

    history: History
    basis: str
    started: int  # when the judging began, by GitHub's clock


# What stood in the way may be gone at the next event, though the change is the same.
_MAY_PASS_IN_TIME = frozenset({Reason.JUDGE_DRIFT, Reason.TASK_UNREAD})
_REJUDGE = {
    Cause.CHANGE: Rejudge.IF_OUTDATED,
    Cause.REPLY: Rejudge.NEVER,
    Cause.RETRY: Rejudge.IF_OUTDATED,
    Cause.BY_HAND: Rejudge.ALWAYS,
}


def head_to_judge(pull: Pull, in_event: Pull | None) -> str:
    """The commit to judge: the newer of the event's head and the one that the API gives now.

    A run for an older event may have replaced the run for the newest head. But just after a push, the API
    can lag.
    """
    if not in_event:
        return pull.head.sha
    if pull.updated_at and in_event.updated_at and pull.updated_at > in_event.updated_at:
        return pull.head.sha
    return in_event.head.sha


def request_for(cause: Cause, discussion: Discussion[VerdictLedger]) -> Request:
    """Work out what a run is asked to do. A pending `/judge run` counts whichever event started the run."""
    command = discussion.run_request()
    if not command:
        return Request(_REJUDGE[cause])
    # Or an author could roll the dice until the judges accept.
    may_insist = cause == Cause.BY_HAND or discussion.can_decide(command.user)
    return Request(Rejudge.ALWAYS if may_insist else Rejudge.IF_OUTDATED, serves=command.id)


def request_for_pull(
    cause: Cause, discussion: Discussion[PullLedger], pull: Pull, by_rules_only_author: bool
) -> Request:
    """What a run is asked to do for a pull request, which may be a draft or come from a fork."""
    request = request_for(cause, discussion)._replace(from_fork=pull.from_fork)
    if request.serves or cause == Cause.BY_HAND:
        return request
    request = request._replace(rules_only=by_rules_only_author)
    if pull.draft:
        return request._replace(hold=Reason.DRAFT)
    # A fork's own run has no key. Any other run has, and a stranger must not be able to spend it.
    if pull.from_fork and cause != Cause.CHANGE:
        return request._replace(hold=Reason.FORK)
    # This run may have taken the place of the one that the edit started.
    if discussion.ledger.description not in ("", hash_of_description(pull)):
        return request._replace(rejudge=Rejudge.IF_OUTDATED)
    return request


def hash_of_description(pull: Pull) -> str:
    """A hash of a pull request's title and text."""
    return short_hash(description(pull))


def waivers_in(discussion: Discussion[VerdictLedger], digest: str) -> list[Waiver]:
    """The waivers from people's accepts of other diffs. A decision on this diff is applied as a whole."""
    return [waiver for accept in discussion.accepts() if accept.digest != digest for waiver in accept.waivers]


def plan(request: Request, change: Screened, discussion: Discussion[VerdictLedger]) -> Plan:
    """Plan a run: reuse the earlier verdict on this diff if it still holds, or else have it judged."""
    dismissed = frozenset(dismissal.id for dismissal in discussion.dismissals())
    known = History(dismissed=dismissed, waivers=change.waivers)
    change = change._replace(findings=known.open_findings(change.findings))
    earlier = discussion.ledger.last_for(change.digest)
    if earlier and request.rejudge != Rejudge.ALWAYS:
        kept = _outcome_to_keep(request, change, earlier, discussion)
        if kept:
            history = remembering(kept, dismissed, change.waivers)
            history = replace(history, restrictions=Restrictions(from_fork=request.from_fork))
            return Plan(history, earlier.basis, discussion.ledger.started)

    may_clear_a_reject = request.rejudge == Rejudge.ALWAYS or bool(dismissed) or not change.has_model
    history = History(
        dismissed=dismissed,
        waivers=change.waivers,
        rejected_before=not may_clear_a_reject and _reject_stands(change, discussion.ledger),
        restrictions=Restrictions(
            hold=_hold(request, change, earlier), rules_only=request.rules_only, from_fork=request.from_fork
        ),
        last_attempt=None if earlier else _last_attempt(discussion),
    )
    return Plan(history, change.basis, change.time)


def _last_attempt(discussion: Discussion[VerdictLedger]) -> Outcome | None:
    """The previous outcome, whose reproducers are run first. None if that work was accepted."""
    last = discussion.ledger.last
    return discussion.ledger.outcome if last and discussion.verdict_on(last.head) != "accept" else None


def remembering(outcome: Outcome, dismissed: frozenset[str], waivers: Sequence[InForce] = ()) -> History:
    """Build a history that reuses this outcome, so that the change is not judged again.

    A dismissal of something that the outcome still shows takes effect only at the next judging.
    """
    shown = {point.id for point in points_of(outcome)}
    return History(remembered=outcome, dismissed=dismissed - shown, waivers=waivers)


def _outcome_to_keep(
    request: Request, change: Screened, earlier: Entry, discussion: Discussion[VerdictLedger]
) -> Outcome | None:
    """The earlier outcome, if it is still current or a person has decided on this diff."""
    stored = _stored_outcome(change, earlier, discussion.ledger)
    if stored and _is_current(request, change, earlier, stored):
        return stored
    if any(finding.severity == "block" for finding in change.findings):
        return None  # no model will be asked anyway
    now = earlier.model_copy(update={"head": change.head, "secrets": ""})
    if not discussion.decision(now):
        return None
    return stored or _outline_of(earlier)


def _stored_outcome(change: Screened, earlier: Entry, ledger: VerdictLedger) -> Outcome | None:
    """The ledger's outcome, if it is about this head, or about the same diff before a clean rebase."""
    stored = ledger.outcome
    if not stored or earlier is not ledger.last:
        return None
    if earlier.head == change.head:
        return stored
    if stored.rounds and _tripped(stored.findings) == _tripped(change.findings):
        return stored
    return None


def _tripped(findings: Sequence[Finding]) -> set[tuple[str, str | None]]:
    """The rule and path of each finding that is more than a note.

    The tests are left out, since they run again after a rebase.
    """
    return {(one.rule, one.path) for one in findings if one.severity != "note" and one.rule not in RUN_RULES}


def _is_current(request: Request, change: Screened, earlier: Entry, stored: Outcome) -> bool:
    """Whether nothing has happened that calls for judging this diff again."""
    if earlier.held and request.hold not in earlier.reasons:
        return False
    if _waivers_have_changed(stored, change.waivers):
        return False
    if request.rejudge == Rejudge.NEVER:
        return True
    was_vetoed = any(finding.severity == "block" for finding in stored.findings)
    if not stored.rounds or was_vetoed:
        return False
    if earlier.faulted or not _MAY_PASS_IN_TIME.isdisjoint(earlier.reasons):
        return False
    return earlier.basis == change.basis


def _waivers_have_changed(stored: Outcome, waivers: Sequence[InForce]) -> bool:
    """Whether the outcome rests on an accept that was taken back, or holds something accepted since."""
    if not {waiver.key for waiver in stored.waivers} <= {one.waiver.key for one in waivers}:
        return True
    return any(accepted_defects(stored, waivers)) or any(waivers_by_finding(stored.findings, waivers))


def _outline_of(entry: Entry) -> Outcome:
    """Rebuild a minimal outcome from a ledger entry, for when the full one is not stored."""
    return Outcome(
        **entry.model_dump(include={"verdict", "reasons", "run_id", "head", "digest"}),
        judge_prompt_version="",
        rubric_version="",
        notes=["the same diff was judged before"],
    )


def _hold(request: Request, change: Screened, earlier: Entry | None) -> Hold | None:
    """The reason to put off asking a model (a draft or a fork), or None."""
    if request.hold != Reason.FORK:
        return request.hold
    if request.rules_only or not change.has_model:
        return None  # there is no key to spend
    if earlier and earlier.faulted:
        return None  # somebody has already asked for this diff to be judged
    return request.hold


def _reject_stands(change: Screened, ledger: VerdictLedger) -> bool:
    """Whether the judges' last reject of this diff still holds: its defects are not all accepted since."""
    of_diff = [entry for entry in ledger.entries if entry.digest == change.digest]
    settled = [entry for entry in of_diff if entry.verdict != "escalate"]
    if not settled or not any(map(is_judges_reject, settled[-1].reasons)):
        return False
    shown = ledger.outcome
    return not (shown and shown.digest == change.digest and is_all_accepted(shown, change.waivers))


def enter(
    outcome: Outcome, planned: Plan, github_time: int, discussion: Discussion[VerdictLedger]
) -> Outcome:
    """Enter an outcome in a freshly read ledger, and return the outcome that now stands.

    That is another run's if it began judging later than this one and finished first.
    """
    ledger = discussion.ledger
    entry = Entry.of(outcome, discussion.time_for_new_entry(github_time), planned.basis)
    ledger.dismissals = discussion.dismissals()
    ledger.accepts = discussion.accepts()  # before the outcome that people saw is replaced
    if ledger.damaged:
        ledger.rebuilt_for = outcome.digest
    last = ledger.last
    is_same_head = last and (last.head, last.digest) == (entry.head, entry.digest) and not last.held
    if is_same_head and ledger.outcome and ledger.started > planned.started:
        return ledger.outcome
    ledger.record(entry, outcome)
    ledger.started = planned.started
    return outcome
