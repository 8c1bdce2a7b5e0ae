"""Judge a push. If it needs attention, people discuss and decide it in a review issue for its branch."""

from typing import NamedTuple

from judge_hook.core.change import Change
from judge_hook.core.records import ChangeCase, Outcome
from judge_hook.decide import History, Restrictions
from judge_hook.git.task import case_for, linked_issue
from judge_hook.github.api.client import GitHubError
from judge_hook.github.api.issues import OwnIssue, read_comments, read_issue, write_comment
from judge_hook.github.api.pulls import pulls_of, read_thread
from judge_hook.github.handlers.accepts import accepted_elsewhere
from judge_hook.github.handlers.judging import Judging, Settled
from judge_hook.github.handlers.outage import report_outage
from judge_hook.github.handlers.run import Result, Run
from judge_hook.github.state import effects
from judge_hook.github.state.comment import mentions, report
from judge_hook.github.state.discussion import Discussion
from judge_hook.github.state.effects import PUSH_CONTEXT, IssueStep
from judge_hook.github.state.ledger import BranchLedger, Push, branch_topic, postable_name
from judge_hook.github.state.merging import Merged, history_after_merge
from judge_hook.github.state.packing import REVIEW_TITLE
from judge_hook.github.state.plan import Cause, Plan, Screened, request_for
from judge_hook.github.state.reviewers import whom_to_ask
from judge_hook.github.state.tasks import commit_messages, issue_task
from judge_hook.render.markdown_text import code, plain
from judge_hook.render.wording import explain_reasons


class _Branch(NamedTuple):
    """A branch's issue, if it has one, and what was said there."""

    issue: OwnIssue[BranchLedger] | None
    discussion: Discussion[BranchLedger]
    may_take: bool = True  # whether this push may write the issue


def judge_push(run: Run, push: Push, cause: Cause) -> Result:
    """Judge a push together with the branch's earlier, still undecided commits, and post the result."""
    start = _without_issue(run, push)
    with run.trying("read the branch's issue"):
        start = _read_branch(run, push)
    unsettled = start.discussion.ledger.unsettled
    if unsettled and run.fetcher.leads_to(push.head, unsettled.head):
        start = _apart_from_issue(run, push, start)  # a later push's run was quicker
    elif unsettled:
        push = push.model_copy(update={"before": unsettled.before})
    request = request_for(cause, start.discussion)

    change = change_of_push(run, push)
    judging = Judging(run, _case(run, push, change), start.discussion.dismissals(), has_landed=True)
    planned = judging.plan(
        request, start.discussion, accepted_elsewhere(run, change, start.discussion).waivers
    )
    history = planned.history
    if not history.remembered:
        history = _history_of_merge(run, judging.change) or history
    outcome = judging.conclude(history)

    # Time has passed, so another push's run, or a pull request, may hold the issue.
    with run.trying("read the branch's issue again, so nothing was posted"):
        now = _read_again(run, push, start, outcome)
        ledger = now.discussion.ledger
        ledger.served = max(ledger.served, request.serves)
        return _publish(run, push, change, now, judging.settle(outcome, planned, now.discussion))
    return run.result(outcome, outcome, posted=False, has_landed=True)


def report_blocked_push(run: Run, push: Push, change: Change, judging: Judging) -> Result:
    """Post the rules' verdict on a push by itself. An issue about earlier work only gets a comment."""
    history = History(restrictions=Restrictions(rules_only=True))
    planned = Plan(history, judging.change.basis, judging.change.time)
    outcome = judging.conclude(planned.history)
    with run.trying("read the branch's issue, so nothing was posted"):
        now = _read_again(run, push, _without_issue(run, push), outcome)
        return _publish(run, push, change, now, judging.settle(outcome, planned, now.discussion))
    return run.result(outcome, outcome, posted=False, has_landed=True)


def change_of_push(run: Run, push: Push) -> Change:
    """Fetch what the push brings: what neither its branch nor the default branch had."""
    fetcher, default = run.fetcher, run.repo.default_branch
    known = []
    if push.before and fetcher.has(push.before):
        known.append(push.before)
    if push.branch != postable_name(default):
        known.append(fetcher.tip(default))
    return fetcher.change(push.head, known)


def _without_issue(run: Run, push: Push) -> _Branch:
    return _Branch(None, Discussion(BranchLedger(topic=branch_topic(push.branch)), run.people, push.author))


def _apart_from_issue(run: Run, push: Push, branch: _Branch) -> _Branch:
    """The branch with an empty discussion and a read-only issue, for when that issue is about other work."""
    return _Branch(branch.issue, _without_issue(run, push).discussion, may_take=False)


def _read_branch(run: Run, push: Push) -> _Branch:
    own = run.issues.find_for_push(branch_topic(push.branch), push.head)
    if not own:
        return _without_issue(run, push)
    comments = read_comments(run.client, own.issue.number)
    return _Branch(own, Discussion(own.ledger.model_copy(deep=True), run.people, push.author, comments))


def _read_again(run: Run, push: Push, start: _Branch, outcome: Outcome) -> _Branch:
    """Re-read the branch's issue after judging. If that fails, a push that blocks still gets reported."""
    try:
        now = _read_branch(run, push)
    except GitHubError:
        # A commit that never had a status has no decision to overwrite.
        if not outcome.blocks() or run.statuses.current(push.head, PUSH_CONTEXT):
            raise
        return _without_issue(run, push)
    if start.may_take and effects.may_take_issue(push, start.discussion.ledger, now.discussion.ledger):
        return now
    return _apart_from_issue(run, push, now)


def _case(run: Run, push: Push, change: Change) -> ChangeCase:
    task, number = run.task, linked_issue(commit_messages(change))
    if number and not task.text:
        with run.trying("read the linked issue"):
            issue = read_issue(run.client, number)
            task = issue_task(issue, whole=False) if issue else task
    return case_for(change, task, push.branch)


def _history_of_merge(run: Run, change: Screened) -> History | None:
    """The history for a push that merges an accepted pull request, or None for any other push.

    Such a push has the same diff, which is not judged or escalated twice.
    """
    with run.trying("look for a merged pull request"):
        for pull in pulls_of(run.client, change.head):
            if not pull.merged_at:
                continue
            thread = read_thread(run.client, run.people, pull.number)
            history = history_after_merge(change, Merged(pull.number, thread.discussion, thread.is_accepted))
            if history:
                return history
    return None


def _publish(run: Run, push: Push, change: Change, branch: _Branch, settled: Settled) -> Result:
    url = ""
    with run.trying("update the issue"):
        url = _keep_issue(run, push, change, branch, settled)
        if settled.final.verdict == "accept" and push.branch == postable_name(run.repo.default_branch):
            _close_merged_issues(run, push, change)
    posted = run.post_status(push.head, PUSH_CONTEXT, run.status_of(settled.final), url)
    return run.result(settled.judged, settled.final, posted=posted, has_landed=True)


def _keep_issue(run: Run, push: Push, change: Change, branch: _Branch, settled: Settled) -> str:
    """Open, update, comment on or close an issue, as the push's outcome requires.

    Returns the issue's URL if it is about this push, and otherwise an empty string.
    """
    final, own = settled.final, branch.issue
    is_set_up = effects.sets_judge_up(final, change, run.setup.config_path)
    calls_people = effects.push_needs_attention(final, is_set_up) and not _has_open_pull(run, push)
    step = effects.issue_step_for_push(final, own.ledger if own else None, branch.may_take, calls_people)
    if step == IssueStep.REPORT_OUTAGE:
        report_outage(run, final, push)
    elif step == IssueStep.COMMENT and own:
        why = plain(explain_reasons(final))
        text = f"The push of {push.head} also needs a review: {why}. See {run.url}"
        write_comment(run.client, own.issue.number, text)
    elif step in (IssueStep.WRITE, IssueStep.SETTLE):
        return _write_issue(run, push, change, branch, settled, close=step == IssueStep.SETTLE)
    return ""


def _close_merged_issues(run: Run, push: Push, change: Change) -> None:
    """Close the issues of other branches whose unsettled work this accepted push has landed."""
    landed = {commit.id for commit in change.commits}
    for own in list(run.issues.listed(BranchLedger)):
        unsettled = own.ledger.unsettled
        if unsettled and unsettled.branch != push.branch and unsettled.head in landed:
            run.issues.close(own, f"Settled: the work was accepted in the push of {push.head}.")


def _has_open_pull(run: Run, push: Push) -> bool:
    """Whether the branch has an open pull request, in which case reviewers are asked there."""
    if push.branch == postable_name(run.repo.default_branch):
        return False  # such a pull request only carries the work further
    with run.trying("look for the branch's pull request"):
        pulls = pulls_of(run.client, push.head)
        return any(pull.state == "open" and postable_name(pull.head.ref) == push.branch for pull in pulls)
    return False


def _write_issue(run: Run, push: Push, change: Change, branch: _Branch, settled: Settled, close: bool) -> str:
    judged, final = (run.disclosed(outcome, has_landed=True) for outcome in settled)
    ledger = branch.discussion.ledger
    ledger.pushes, ledger.outcome = [push], judged
    names = []
    if final.blocks() or not final.shadow:
        names = whom_to_ask(run.config, run.setup.policy.files, settled.final, push.author)
    commits = f"{run.site}/compare/{change.base}...{push.head}"
    text = (
        f"{mentions(names)}This is about [the commits]({commits}) pushed to {code(push.branch)}.\n\n"
        f"{report(judged, final, run.site, branch.discussion)}"
    )
    return run.issues.put(branch.issue, ledger, REVIEW_TITLE + push.branch, text, close).html_url
