"""Bring a pull request's status, comment, label and reviewers up to date.

Every event does all of it, so that a run that was cancelled or never started loses nothing.
"""

from contextlib import nullcontext

from judge_hook.core.change import Change
from judge_hook.core.records import ChangeCase, Outcome
from judge_hook.github.api.issues import read_issue, write_comment
from judge_hook.github.api.pulls import Thread, is_all_by, pulls_of, read_thread, request_review, set_label
from judge_hook.github.handlers.accepts import accepted_elsewhere
from judge_hook.github.handlers.judging import Judging, Settled
from judge_hook.github.handlers.outage import report_outage
from judge_hook.github.handlers.run import Result, Run
from judge_hook.github.state import effects
from judge_hook.github.state.comment import mentions, report
from judge_hook.github.state.discussion import Discussion
from judge_hook.github.state.effects import VERDICT_CONTEXT, IssueStep
from judge_hook.github.state.ledger import BranchLedger, PullLedger, branch_topic, postable_name
from judge_hook.github.state.packing import REVIEW_TITLE, pack
from judge_hook.github.state.payloads import Pull
from judge_hook.github.state.plan import Cause, hash_of_description, head_to_judge, request_for_pull
from judge_hook.github.state.reviewers import whom_to_ask
from judge_hook.github.state.tasks import MAX_ISSUES, case_for_pull, issue_links
from judge_hook.render.lead import VERDICT_WORDS
from judge_hook.render.markdown_text import plain
from judge_hook.render.wording import explain_reasons

_HOW_TO_SETTLE = (
    "Judge's comment there says what each judge found and what to look at. Review it there, or comment "
    "`/judge accept REASON` or `/judge reject REASON` there or here. To have people asked directly, set "
    "`reviewers` under `[github]` or add CODEOWNERS. To ask a team, the Action needs a `token` that can "
    "see it."
)


def judge_pull(run: Run, number: int, cause: Cause, in_event: Pull | None = None) -> Result | None:
    """Judge a pull request if that is due, and post where it stands. Returns None if it is closed.

    `in_event` is the pull request as a `pull_request` event describes it.
    """
    thread = _read_first(run, number, in_event)
    if thread.pull.state != "open":
        return None
    head = head_to_judge(thread.pull, in_event)
    pull = run.pull = thread.pull.model_copy(deep=True)
    pull.head.sha = head
    request = request_for_pull(cause, thread.discussion, pull, _by_rules_only_author(run, pull))

    change = change_of_pull(run, pull)
    judging = Judging(run, _case(run, pull, change, request.rules_only), thread.discussion.dismissals())
    elsewhere = accepted_elsewhere(run, change, thread.discussion, pull)
    planned = judging.plan(request, thread.discussion, elsewhere.waivers)
    if judging.asks_a_model(planned.history):
        _show_in_progress(run, thread, head, judging.change.digest)
    outcome = judging.conclude(planned.history)

    # Time has passed, so there may be a newer head, outcome or decision.
    with run.trying("read the pull request again, so nothing was posted"):
        now = read_thread(run.client, run.people, number, with_reviews=outcome.verdict == "escalate")
        if (now.pull.head.sha, now.pull.base.ref, now.pull.state) == (head, pull.base.ref, "open"):
            ledger = now.discussion.ledger
            ledger.served = max(ledger.served, request.serves)
            ledger.description = hash_of_description(pull)
            ledger.related = elsewhere.pulls
            settled = judging.settle(outcome, planned, now.discussion)
            return _publish(run, now, change, settled, judging.is_spared(settled.final))
        run.warnings.append("the pull request has changed since this run began, so nothing was posted")
    return run.result(outcome, outcome, posted=False, has_landed=False)


def change_of_pull(run: Run, pull: Pull) -> Change:
    """Fetch what the pull request's head has and its base branch lacks."""
    return run.fetcher.change(pull.head.sha, [run.fetcher.tip(pull.base.ref)])


def _read_first(run: Run, number: int, in_event: Pull | None) -> Thread:
    """Read the pull request at the start of a run, falling back on the event's copy if GitHub fails.

    That copy is enough to run the rules and show their findings.
    """
    if not in_event:
        return read_thread(run.client, run.people, number)
    with run.trying("read the pull request"):
        return read_thread(run.client, run.people, number)
    return Thread(in_event, Discussion(PullLedger(), run.people, in_event.user.login), was_read=False)


def _by_rules_only_author(run: Run, pull: Pull) -> bool:
    with run.trying("list the pull request's commits"):
        return is_all_by(run.client, pull, run.config.rules_only_authors)
    return False


def _case(run: Run, pull: Pull, change: Change, rules_only: bool) -> ChangeCase:
    """The case for a pull request, with the issues that it links."""
    numbers, closes = issue_links(pull, change, run.client.repository)
    issues, notes = [], []
    if len(numbers) > MAX_ISSUES:
        notes.append(f"only the first {MAX_ISSUES} issues that it closes are the task")
    if run.task.text or rules_only:
        numbers = []
    for number in numbers[:MAX_ISSUES]:
        # An outage must not end in a verdict on another task. Background can be done without.
        with nullcontext() if closes else run.trying("read the linked issue"):
            issue = read_issue(run.client, number)
            if issue:
                issues.append(issue)
            elif closes:
                notes.append(f"issue {number} could not be read, so it is not part of the task")
    case = case_for_pull(pull, change, run.task, issues, closes)
    case.notes += notes
    return case


def _show_in_progress(run: Run, thread: Thread, head: str, digest: str) -> None:
    """Post a pending "Judging" status if this head or diff is new.

    While a model reads a new diff, the commit must not show the status of an old one.
    """
    last = thread.discussion.ledger.last
    is_new = not last or (last.head, last.digest) != (head, digest)
    if not is_new or not thread.was_read or head != thread.pull.head.sha or run.shadow:
        return
    with run.trying(f"post the status {VERDICT_CONTEXT}"):
        if not pull_that_owns_status(run, thread.pull):
            run.statuses.post_in_progress(head, VERDICT_CONTEXT)


def pull_that_owns_status(run: Run, pull: Pull) -> Pull | None:
    """Find another open pull request with the same head that targets the default branch, if any.

    Only that one may post the status. A status belongs to a commit, so a small diff against a side branch
    would also pass the large one.
    """
    default = run.repo.default_branch
    if pull.base.ref == default:
        return None
    for other in pulls_of(run.client, pull.head.sha):
        if (other.state, other.head.sha, other.base.ref) == ("open", pull.head.sha, default):
            return other
    return None


def _publish(run: Run, thread: Thread, change: Change, settled: Settled, is_spared: bool) -> Result:
    """Post an outcome on the pull request: review requests, label, issue, comment and status.

    The comment comes after the review requests, because its ledger records who was asked.
    """
    judged, final = settled
    owner = pull_that_owns_status(run, thread.pull)
    _call_people(run, thread, change, final, is_spared)
    url = _keep_comment(run, thread, report(judged, final, run.site, thread.discussion))
    if owner:
        run.warnings.append(f"pull request {owner.number} has the same head, and the status is left to it")
        posted = False
    else:
        posted = run.post_status(thread.pull.head.sha, VERDICT_CONTEXT, run.status_of(final), url)
    return run.result(judged, final, posted=posted, has_landed=False, discussion=thread.discussion)


def _keep_comment(run: Run, thread: Thread, text: str) -> str:
    """Create or update Judge's one comment on the pull request, and return its URL."""
    body = f"{pack(thread.discussion.ledger)}\n\n{text}"
    with run.trying("write the comment"):
        comment = write_comment(run.client, thread.pull.number, body, thread.comment)
        if not run.people.is_judge(comment.user):
            run.warnings.append(f'set bot = "{comment.user.login}" under [github], or no decision will count')
        return comment.html_url
    return thread.comment.html_url if thread.comment else ""


def _call_people(run: Run, thread: Thread, change: Change, final: Outcome, is_spared: bool) -> None:
    """Request reviews if needed, once for each diff, and update the label and the review issue."""
    pull, ledger = thread.pull, thread.discussion.ledger
    names, is_first_call = [], False
    if effects.calls_reviewers(final, pull):
        names = whom_to_ask(run.config, run.setup.policy.files, final, pull.user.login)
        is_first_call = ledger.called != final.digest
    if is_first_call:
        with run.trying("request a review"):
            ledger.asked = request_review(run.client, pull.number, names)
            ledger.called = final.digest
    with run.trying("label the pull request"):
        label = effects.label_of(final, pull) or (effects.SHADOW_LABEL if is_spared else None)
        set_label(run.client, pull, label)

    is_set_up = effects.sets_judge_up(final, change, run.setup.config_path)
    step = effects.issue_step_for_pull(final, pull, bool(ledger.asked), is_set_up)
    with run.trying("update the issue"):
        if step == IssueStep.REPORT_OUTAGE:
            report_outage(run, final)
        elif step == IssueStep.WRITE:
            _write_issue(run, thread, final, names, is_first_call)
        elif step == IssueStep.SETTLE:
            _settle_issue(run, pull, final)


def _topic_of(pull: Pull) -> str:
    return f"pull {pull.number}" if pull.from_fork else branch_topic(pull.head.ref)


def _write_issue(run: Run, thread: Thread, final: Outcome, names: list[str], is_first_call: bool) -> None:
    """Open or update the review issue of a pull request for which no reviewer could be asked."""
    pull = thread.pull
    old = run.issues.find(BranchLedger, _topic_of(pull))
    if not old and not is_first_call:
        return  # one that a person has closed stays closed until the diff changes
    text = (
        f"{mentions(names)}Pull request #{pull.number} needs a person, and there was nobody to ask "
        f"for a review: {plain(explain_reasons(final))}.\n\n{_HOW_TO_SETTLE}"
    )
    pointer = BranchLedger(topic=_topic_of(pull), pull=pull.number)
    issue = run.issues.put(old, pointer, REVIEW_TITLE + postable_name(pull.head.ref), text)
    thread.discussion.ledger.issue = issue.number


def _settle_issue(run: Run, pull: Pull, final: Outcome) -> None:
    """Close the pull request's review issue.

    A pull request against the default branch also closes the issue about pushes to its own branch.
    """
    old = run.issues.find(BranchLedger, _topic_of(pull))
    if not old or (old.ledger.pull != pull.number and pull.base.ref != run.repo.default_branch):
        return
    fate = "awaits its reviewers" if final.verdict == "escalate" else f"is {VERDICT_WORDS[final.verdict]}"
    run.issues.close(old, f"Settled: pull request #{pull.number} {fate}.")
