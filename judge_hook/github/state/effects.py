"""Decide what to post for an outcome: the status, the label, review requests and the issue."""

from enum import Enum, auto
from typing import Literal, NamedTuple

from judge_hook.core.change import Change
from judge_hook.core.reasons import Reason
from judge_hook.core.records import Outcome
from judge_hook.github.state.ledger import BranchLedger, Push
from judge_hook.github.state.payloads import Pull
from judge_hook.render.lead import VERDICT_WORDS, summary_of

VERDICT_CONTEXT = "judge/verdict"
PUSH_CONTEXT = "judge/push"  # its own, so that a push cannot overwrite a pull request's status
MAX_DESCRIPTION_CHARS = 140

REVIEW_LABEL = "judge:review"
RETRY_LABEL = "judge:retry"
DECIDED_LABEL = "judge:decided"  # on forks, whose reviews only the schedule can follow
SHADOW_LABEL = "judge:shadow"  # green only because of shadow mode
LABELS = (REVIEW_LABEL, RETRY_LABEL, DECIDED_LABEL, SHADOW_LABEL)

State = Literal["success", "failure", "pending", "error"]


class Status(NamedTuple):
    """A commit status."""

    state: State
    description: str


class IssueStep(Enum):
    """What to do about the review issue of a branch or a pull request."""

    LEAVE = auto()
    WRITE = auto()  # open it, or bring it up to date
    SETTLE = auto()  # close it
    COMMENT = auto()  # it is about other work, so only add a line
    REPORT_OUTAGE = auto()  # the repository's one issue about the model stands in


def status_of(outcome: Outcome) -> Status:
    """The status that shows this outcome."""
    state: State
    if not outcome.blocks(on_escalate="block"):
        state = "success"
    elif outcome.verdict == "reject":
        state = "failure"
    else:
        state = "pending"

    opening = f"{VERDICT_WORDS[outcome.verdict].capitalize()}: "
    if outcome.shadow:
        opening = f"Shadow mode. {opening}"
    if outcome.override:
        return Status(state, f"{opening}decided by {outcome.override.who}")
    return Status(state, opening + summary_of(outcome, MAX_DESCRIPTION_CHARS - len(opening)))


def waits_for_model(outcome: Outcome) -> bool:
    """Whether a scheduled run should judge the change again, because a model failed."""
    return outcome.model_failed and not outcome.shadow


def calls_reviewers(outcome: Outcome, pull: Pull) -> bool:
    """Whether to ask people for a review of the pull request."""
    return outcome.needs_person and not outcome.model_failed and not pull.draft


def label_of(outcome: Outcome, pull: Pull) -> str | None:
    """The one label of Judge's that the pull request should have."""
    if outcome.shadow and outcome.verdict != "accept" and not pull.draft:
        return SHADOW_LABEL
    if pull.from_fork and outcome.override:
        return DECIDED_LABEL
    if waits_for_model(outcome):
        return RETRY_LABEL
    if calls_reviewers(outcome, pull):
        return REVIEW_LABEL
    return None


def needs_follow_up(pull: Pull, shadow: bool) -> bool:
    """Whether the schedule should look at a pull request, since no event may come for it."""
    # The run that a review starts on a fork cannot write.
    if pull.from_fork and (pull.has(REVIEW_LABEL) or pull.has(DECIDED_LABEL)):
        return True
    return pull.has(SHADOW_LABEL) and not shadow


def sets_judge_up(outcome: Outcome, change: Change, config_path: str) -> bool:
    """Whether the change escalates only because it adds Judge's config or workflow for the first time."""
    if outcome.reasons != [Reason.SENSITIVE]:
        return False
    if change.before and change.before.read(config_path) is not None:
        return False
    added = {file.path for file in change.files if file.status == "added"}
    flagged = {finding.path for finding in outcome.findings if finding.rule == Reason.SENSITIVE}
    return any(path == config_path or path.startswith(".github/workflows/") for path in added & flagged)


def issue_step_for_pull(outcome: Outcome, pull: Pull, asked_somebody: bool, is_set_up: bool) -> IssueStep:
    """Decide what to do with the review issue, given a pull request's outcome.

    An issue is written if a review is needed and nobody could be asked. Otherwise the pull request
    supersedes any issue. `is_set_up` is the answer of `sets_judge_up`.
    """
    if waits_for_model(outcome):
        return IssueStep.REPORT_OUTAGE
    if calls_reviewers(outcome, pull):
        return IssueStep.SETTLE if asked_somebody or is_set_up else IssueStep.WRITE
    return IssueStep.LEAVE if outcome.verdict == "escalate" else IssueStep.SETTLE


def push_needs_attention(outcome: Outcome, is_set_up: bool) -> bool:
    """Whether somebody must be told of a push. It has landed, so a reject stops nothing by itself."""
    return outcome.blocks() or (outcome.needs_person and not is_set_up)


def may_take_issue(push: Push, at_start: BranchLedger, now: BranchLedger) -> bool:
    """Whether a push's run may overwrite the branch's issue.

    `at_start` is the issue's ledger when the run began, and `now` is its ledger now.
    """
    if now.pull:
        return False
    if now.damaged and not now.unsettled:
        return False  # this push's accept would settle work that nobody can name any more
    return now.unsettled == at_start.unsettled or now.has_seen(push.head)


def issue_step_for_push(
    outcome: Outcome, issue: BranchLedger | None, may_take: bool, calls_people: bool
) -> IssueStep:
    """Decide what to do with a branch's review issue after a push. `issue` is its ledger, if it exists.

    `calls_people` is whether the push needs attention and has no open pull request to get it in.
    """
    if outcome.model_failed:
        return IssueStep.REPORT_OUTAGE if waits_for_model(outcome) else IssueStep.LEAVE
    if issue is None:
        return IssueStep.WRITE if calls_people else IssueStep.LEAVE
    if not may_take:
        is_news = calls_people and not issue.has_seen(str(outcome.head))
        return IssueStep.COMMENT if is_news else IssueStep.LEAVE
    if outcome.verdict == "accept" or outcome.override:
        return IssueStep.SETTLE
    return IssueStep.WRITE
