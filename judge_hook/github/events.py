"""From the event that started the workflow to the work that it calls for."""

from judge_hook.core.errors import JudgeError
from judge_hook.github import status
from judge_hook.github.decisions import parse_command
from judge_hook.github.issues import branch_topic
from judge_hook.github.judging import Occasion
from judge_hook.github.ledger import Push
from judge_hook.github.payloads import Issue
from judge_hook.github.pulls import judge_pull
from judge_hook.github.pushes import judge_push
from judge_hook.github.queue import judge_group
from judge_hook.github.run import Result, Run
from judge_hook.github.schedule import sweep

_PULL_REQUEST = ("pull_request", "pull_request_target")
_EVENTS = "pull_request, pull_request_review, issue_comment, push, merge_group, schedule or workflow_dispatch"


def named_pull(run: Run) -> int | None:
    """The `pull-request` input of a run that was started by hand."""
    named = str((run.event.inputs or {}).get("pull-request") or "").strip().removeprefix("#")
    if named and not (named.isascii() and named.isdecimal()):
        raise JudgeError(f"pull-request should be a number, not {named!r}")
    return int(named) if named else None


def is_sweep(run: Run) -> bool:
    return run.event_name == "schedule" or (run.event_name == "workflow_dispatch" and not named_pull(run))


def handle(run: Run) -> list[Result]:
    if is_sweep(run):
        return sweep(run)
    return [result] if (result := _handle_one(run)) else []


def _handle_one(run: Run) -> Result | None:
    name, event = run.event_name, run.event
    if name in _PULL_REQUEST and event.pull_request:
        return judge_pull(run, event.pull_request.number, Occasion(refresh=True), event.pull_request)
    if name == "pull_request_review" and event.pull_request:
        return judge_pull(run, event.pull_request.number, Occasion())
    if name == "issue_comment" and event.issue and event.comment:
        before_edit = str(event.changes.get("body", {}).get("from", ""))
        is_command = parse_command(event.comment.body) or parse_command(before_edit)
        return _command(run, event.issue) if is_command else None
    if name == "workflow_dispatch" and (number := named_pull(run)):
        return judge_pull(run, number, Occasion(refresh=True, again=True))
    if name == "merge_group" and event.merge_group:
        return judge_group(run, event.merge_group)
    if name == "push" and event.ref and event.after:
        return _push(run, event.ref, event.after)
    raise JudgeError(f"Judge cannot act on this {name} event; it runs on {_EVENTS}")


def _command(run: Run, issue: Issue) -> Result | None:
    if issue.pull_request is not None:
        return judge_pull(run, issue.number, Occasion())
    if not (own := run.issues.own(issue)):
        return None
    if own.ledger.pull:
        return judge_pull(run, own.ledger.pull, Occasion())
    for push in own.ledger.pushes:
        if own.ledger.topic == branch_topic(push.branch):
            # The event holds the issue as it was; a push may have come since.
            latest = run.issues.find(own.ledger.topic) or own
            return judge_push(run, next(iter(latest.ledger.pushes), push), Occasion())
    return None


def _push(run: Run, ref: str, head: str) -> Result | None:
    branch = ref.removeprefix("refs/heads/")
    if branch == ref or branch.startswith("gh-readonly-queue/"):  # a tag, or the merge queue's own branch
        return None
    if not head.strip("0"):
        if own := run.issues.find(branch_topic(branch)):
            run.issues.close(own, "Settled: the branch was deleted.")
        return None
    before = run.event.before if (run.event.before or "").strip("0") else None
    push = Push(branch=branch, before=before, head=head, author=run.event.sender.login)
    return judge_push(run, push, Occasion(refresh=True))


def post_error(run: Run, message: str, shadow: bool) -> None:
    """Say on the commit that Judge could not run, unless it has a verdict that still holds."""
    event, context = run.event, status.VERDICT
    if run.event_name in _PULL_REQUEST and event.pull_request:
        commit = event.pull_request.head.sha
    elif event.merge_group:
        commit = event.merge_group.head_sha
    elif run.event_name == "push" and event.after and event.after.strip("0"):
        commit, context = event.after, status.PUSH
    else:
        return
    with run.trying("read the status"):
        if "base" not in event.changes and status.current_state(run.client, commit, context) in (
            "success",
            "failure",
        ):
            return
    text = f"{'Shadow mode. ' if shadow else ''}Judge could not run: {message}"
    status.post(run, commit, context, "success" if shadow else "error", text)
