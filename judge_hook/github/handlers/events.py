"""Hand the event that started the workflow to its handler."""

from judge_hook.core.errors import JudgeError
from judge_hook.github.handlers.merge_queue import judge_group
from judge_hook.github.handlers.pulls import judge_pull
from judge_hook.github.handlers.pushes import judge_push
from judge_hook.github.handlers.run import Result, Run
from judge_hook.github.state.commands import starts_a_run
from judge_hook.github.state.ledger import BranchLedger, Push, branch_topic
from judge_hook.github.state.payloads import Event, Issue, is_commit
from judge_hook.github.state.plan import Cause

PULL_REQUEST_EVENTS = ("pull_request", "pull_request_target")
_EVENTS = "pull_request, pull_request_review, issue_comment, push, merge_group, schedule or workflow_dispatch"


def is_sweep(run: Run) -> bool:
    """Whether the run is to do the scheduled work, and not to judge one change."""
    if run.event_name == "workflow_dispatch":
        return not _named_pull(run.event)
    return run.event_name == "schedule"


def handle(run: Run) -> Result | None:
    """Judge the one change that the event is about. Returns None if there is nothing to do."""
    name, event = run.event_name, run.event
    if name in PULL_REQUEST_EVENTS and event.pull_request:
        return judge_pull(run, event.pull_request.number, Cause.CHANGE, event.pull_request)
    if name == "pull_request_review" and event.pull_request:
        return judge_pull(run, event.pull_request.number, Cause.REPLY)
    if name == "issue_comment" and event.issue and event.comment:
        text_before = str(event.changes.get("body", {}).get("from", ""))
        is_for_judge = starts_a_run(event.comment.body) or starts_a_run(text_before)
        return _on_command(run, event.issue) if is_for_judge else None
    if name == "workflow_dispatch":
        return judge_pull(run, _named_pull(event), Cause.BY_HAND)
    if name == "merge_group" and event.merge_group:
        return judge_group(run, event.merge_group)
    if name == "push" and event.ref and event.after:
        return _on_push(run)
    raise JudgeError(f"Judge cannot act on this {name} event; it runs on {_EVENTS}")


def push_in(event: Event) -> Push | None:
    """The push of a `push` event. None for a tag, a deleted branch, or the merge queue's own branch."""
    branch = _branch_in(event)
    if not branch or not event.after or not is_commit(event.after):
        return None
    before = event.before if is_commit(event.before) else None
    return Push(branch=branch, before=before, head=event.after, author=event.sender.login)


def _branch_in(event: Event) -> str | None:
    ref = event.ref or ""
    if not ref.startswith("refs/heads/") or ref.startswith("refs/heads/gh-readonly-queue/"):
        return None
    return ref.removeprefix("refs/heads/")


def _named_pull(event: Event) -> int:
    """The `pull-request` input of a run that was started by hand, or 0."""
    given = (event.inputs or {}).get("pull-request") or ""
    named = str(given).strip().removeprefix("#")
    if named and not (named.isascii() and named.isdecimal()):
        raise JudgeError(f"pull-request should be a number, not {named!r}")
    return int(named or 0)


def _on_command(run: Run, issue: Issue) -> Result | None:
    if issue.pull_request is not None:
        return judge_pull(run, issue.number, Cause.REPLY)
    own = run.issues.own(issue)
    if not own or not isinstance(own.ledger, BranchLedger):
        return None
    if own.ledger.pull:
        return judge_pull(run, own.ledger.pull, Cause.REPLY)
    if not own.ledger.unsettled:
        run.warnings.append("Judge's record in this issue is damaged; review the work, and close it by hand")
        return None
    # The event holds the issue as it was, and a push may have come since.
    latest = run.issues.find(BranchLedger, own.ledger.topic)
    push = latest.ledger.unsettled if latest else None
    return judge_push(run, push or own.ledger.unsettled, Cause.REPLY)


def _on_push(run: Run) -> Result | None:
    push, branch = push_in(run.event), _branch_in(run.event)
    if push:
        return judge_push(run, push, Cause.CHANGE)
    own = run.issues.find(BranchLedger, branch_topic(branch)) if branch else None
    if own:
        run.issues.close(own, "Settled: the branch was deleted.")
    return None
