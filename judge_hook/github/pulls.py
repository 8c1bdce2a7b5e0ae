"""Bring a pull request's status, comment and reviewers up to date.

Every event does all of it, so that a run that was cancelled or never started loses nothing.
"""

from contextlib import nullcontext
from functools import cache, partial
from typing import NamedTuple

from judge_hook.core.change import Change
from judge_hook.core.records import ChangeCase, Outcome
from judge_hook.git.task import Task, case_for
from judge_hook.github import escalation, status
from judge_hook.github.comment import report
from judge_hook.github.decisions import Talk
from judge_hook.github.issues import branch_topic
from judge_hook.github.judging import Occasion, settle, verdict_on
from judge_hook.github.ledger import Ledger, has_ledger, unpack
from judge_hook.github.payloads import Comment, Pull, Review, User, read
from judge_hook.github.people import whom_to_ask
from judge_hook.github.run import Result, Run
from judge_hook.github.tasks import MAX_ISSUES, description, issue_links, issue_task, joined, read_issue
from judge_hook.render.markdown import HEADLINES, plain
from judge_hook.render.wording import explain_reasons


class Thread(NamedTuple):
    pull: Pull
    talk: Talk
    comment: Comment | None  # Judge's own


def read_thread(run: Run, number: int) -> Thread:
    client = run.client
    pull = read(Pull, client.get(f"pulls/{number}"))
    comments = [read(Comment, one) for one in client.pages(f"issues/{number}/comments")]
    own = next((one for one in comments if has_ledger(one.body) and run.people.is_judge(one.user)), None)
    ledger = unpack(own.body) if own else Ledger()
    if ledger.issue and client.find(f"issues/{ledger.issue}"):
        comments += [read(Comment, one) for one in client.pages(f"issues/{ledger.issue}/comments")]
    talk = Talk(ledger, comments, run.people, pull.user.login)
    if any(entry.verdict == "escalate" for entry in ledger.entries):
        talk.reviews = [read(Review, one) for one in client.pages(f"pulls/{number}/reviews")]
    return Thread(pull, talk, own)


def pulls_of(run: Run, commit: str) -> list[Pull]:
    return [read(Pull, one) for one in run.client.pages(f"commits/{commit}/pulls")]


def judge_pull(run: Run, number: int, occasion: Occasion, pushed: Pull | None = None) -> Result | None:
    """`pushed` is from a `pull_request` event. Its head is the one to judge, even if it is old by now."""
    thread = None
    if pushed:
        with run.trying("read the pull request"):
            thread = read_thread(run, number)
    unread = pushed and Thread(pushed, Talk(Ledger(), [], run.people, pushed.user.login), None)
    pull, talk, _ = thread or unread or read_thread(run, number)
    if pull.state != "open":
        return None
    head = (pushed or pull).head.sha
    request = talk.run_request()
    if request:
        occasion = Occasion(refresh=True, again=occasion.again or talk.can_decide(request))
    elif not occasion.again:
        hold = "draft" if pull.draft else "fork" if pull.from_fork and not pushed else ""
        occasion = occasion._replace(hold=hold, rules_only=_by_rules_only_author(run, pull))

    twin = cache(partial(_twin, run, pull))

    def show_pending(rules: Outcome) -> None:
        last = talk.ledger.last
        is_new = not last or (last.head, last.digest) != (head, rules.digest)
        if thread and is_new and head == pull.head.sha and not run.shadow:
            with run.trying("look for other pull requests with this head"):
                if not twin():
                    status.post(run, head, status.VERDICT, "pending", "Judging")

    change = run.fetcher.change(head, [run.fetcher.tip(pull.base.ref)])
    judged = verdict_on(run, _case(run, pull, change, occasion), talk, occasion, show_pending)

    # Time has passed: there may be a newer head, result or decision.
    with run.trying("read the pull request again, so nothing was posted"):
        now = read_thread(run, number)
        if (now.pull.head.sha, now.pull.base.ref, now.pull.state) == (head, pull.base.ref, "open"):
            now.talk.ledger.served = max(now.talk.ledger.served, request.id if request else 0)
            return _publish(run, now, change, twin(), *settle(run, judged, now.talk))
        run.warnings.append("the pull request has changed since this run began, so nothing was posted")
    return Result(judged.outcome, report(judged.outcome, judged.outcome, run.site), posted=False)


def _by_rules_only_author(run: Run, pull: Pull) -> bool:
    """Not once somebody else has added a commit."""
    authors = run.setup.config.github.rules_only_authors
    if pull.user.login in authors:
        with run.trying("list the pull request's commits"):
            commits = run.client.pages(f"pulls/{pull.number}/commits")
            return all(read(User, commit["author"] or {}).login in authors for commit in commits)
    return False


def _case(run: Run, pull: Pull, change: Change, occasion: Occasion) -> ChangeCase:
    given, said = run.task, description(pull)
    messages = "\n".join(commit.message for commit in change.commits)
    numbers, closes = issue_links(pull, messages, run.client.repository)
    issues, notes = [], []
    if len(numbers) > MAX_ISSUES:
        notes.append(f"only the first {MAX_ISSUES} issues that it closes are the task")
    for number in numbers[:MAX_ISSUES] if not given.text and not occasion.rules_only else ():
        # An outage must not end in a verdict on another task.
        with nullcontext() if closes else run.trying("read the linked issue"):
            if issue := read_issue(run.client, number):
                issues.append(issue)
            elif closes:
                notes.append(f"issue {number} could not be read, so it is not part of the task")
    task, background = Task(said, pull.head.ref, is_claim=True), ""
    if given.text:
        task = given
    elif issues and closes:
        task = joined([issue_task(issue, whole=True, author=pull.user.login) for issue in issues])
    elif issues:
        linked = issue_task(issues[0], whole=False)
        task, background = task._replace(id=linked.id), f"{linked.text}\n\n{linked.acceptance}".strip()
    task = task._replace(id=given.id or task.id, acceptance=given.acceptance or task.acceptance)
    case = case_for(change, task, pull.head.ref, background)
    if task.text != said:
        case.claims = f"{said}\n\n{case.claims}".strip()
    case.notes += notes
    return case


def _publish(
    run: Run, thread: Thread, change: Change, twin: Pull | None, judged: Outcome, final: Outcome
) -> Result:
    pull, talk, old = thread
    _call_people(run, thread, change, final)
    text = report(judged, final, run.site, talk, on_pull=True)
    body, url = f"{talk.ledger.pack()}\n\n{text}", old.html_url if old else ""
    with run.trying("write the comment"):
        if not old:
            new = read(Comment, run.client.write("POST", f"issues/{pull.number}/comments", body=body))
            url = new.html_url
            if not run.people.is_judge(new.user):
                run.warnings.append(f'set bot = "{new.user.login}" under [github], or no decision will count')
        elif old.body != body:
            run.client.write("PATCH", f"issues/comments/{old.id}", body=body)
    if twin:
        run.warnings.append(f"pull request {twin.number} has the same head, and the status is left to it")
        return Result(final, text, posted=False)
    return Result(final, text, status.post_outcome(run, pull.head.sha, status.VERDICT, final, url))


def _twin(run: Run, pull: Pull) -> Pull | None:
    """A status belongs to a commit, so a small diff against a side branch would also pass the large one."""
    default = run.repo.default_branch
    others = pulls_of(run, pull.head.sha) if pull.base.ref != default else []
    wanted = ("open", pull.head.sha, default)
    return next((one for one in others if (one.state, one.head.sha, one.base.ref) == wanted), None)


def _call_people(run: Run, thread: Thread, change: Change, final: Outcome) -> None:
    pull, ledger, setup = thread.pull, thread.talk.ledger, run.setup
    failed = escalation.model_failed(final) and not final.shadow
    calling = escalation.needs_person(final) and not failed and not pull.draft
    names = whom_to_ask(setup.config.github, setup.policy.files, final, pull.user.login) if calling else []
    first_call = calling and ledger.called != final.digest
    if first_call:
        with run.trying("request a review"):
            ledger.asked = escalation.request_review(run.client, pull.number, names)
            ledger.called = final.digest
    with run.trying("label the pull request"):
        label = escalation.RETRY_LABEL if failed else escalation.REVIEW_LABEL if calling else None
        if pull.from_fork and final.override:
            label = escalation.DECIDED_LABEL
        if final.shadow and final.verdict != "accept" and not pull.draft:
            label = escalation.SHADOW_LABEL
        escalation.set_label(run.client, pull, label)
    with run.trying("update the issue"):
        if failed:
            escalation.report_outage(run.issues, final)
        elif calling or final.verdict != "escalate":
            nobody = calling and not ledger.asked and not escalation.sets_judge_up(final, change, setup)
            _keep_issue(run, thread, final, names if nobody else None, first_call)


def _keep_issue(run: Run, thread: Thread, final: Outcome, names: list[str] | None, first_call: bool) -> None:
    """With `names`, nobody could be asked and an issue stands in. Else the pull request supersedes any."""
    pull, ledger = thread.pull, thread.talk.ledger
    topic = f"pull {pull.number}" if pull.from_fork else branch_topic(pull.head.ref)
    old = run.issues.find(topic)
    if names is None:
        if old and (old.ledger.pull == pull.number or pull.base.ref == run.repo.default_branch):
            fate = "awaits its reviewers" if final.verdict == "escalate" else f"is {HEADLINES[final.verdict]}"
            run.issues.close(old, f"Settled: pull request #{pull.number} {fate}.")
    elif old or first_call:  # one that a person closed stays closed until the diff changes
        text = (
            f"{escalation.mentions(names)}Pull request #{pull.number} needs a person, and there was nobody "
            f"to ask for a review: {plain(explain_reasons(final))}.\n\nJudge's comment there says what each "
            "judge found and what to look at. Review it there, or comment `/judge accept REASON` or "
            "`/judge reject REASON` there or here. To have people asked directly, set `reviewers` under "
            "`[github]` or add CODEOWNERS. To ask a team, the Action needs a `token` that can see it."
        )
        title = f"Judge: review {pull.head.ref}"
        ledger.issue = run.issues.put(old, Ledger(topic=topic, pull=pull.number), title, text).number


def standing(thread: Thread) -> str | None:
    """The verdict on the pull request's present head, a person's if there is one. None if it has none."""
    last = thread.talk.ledger.last
    if not last or last.head != thread.pull.head.sha:
        return None
    decision = thread.talk.decision(last)
    return decision.verdict if decision else last.verdict
