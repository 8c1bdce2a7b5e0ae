"""A push. If it needs a person, the branch's issue plays the part of a pull request."""

from typing import NamedTuple

from judge_hook.core.change import Change
from judge_hook.core.records import ChangeCase, Outcome
from judge_hook.git.task import case_for, linked_issue
from judge_hook.github import escalation, status
from judge_hook.github.comment import report, without_defects
from judge_hook.github.decisions import Talk
from judge_hook.github.issues import OwnIssue, branch_topic
from judge_hook.github.judging import Occasion, settle, verdict_on
from judge_hook.github.ledger import Ledger, Push, secrets_of
from judge_hook.github.payloads import Comment, read
from judge_hook.github.people import whom_to_ask
from judge_hook.github.pulls import pulls_of, read_thread, standing
from judge_hook.github.run import Result, Run
from judge_hook.github.tasks import issue_task, read_issue
from judge_hook.render.markdown import code, plain
from judge_hook.render.wording import explain_reasons


class _Thread(NamedTuple):
    own: OwnIssue | None
    talk: Talk

    @property
    def unsettled(self) -> Push | None:
        return next(iter(self.talk.ledger.pushes), None)


def _read_thread(run: Run, push: Push) -> _Thread:
    """The issue that has seen this head, even if closed: a re-run keeps its decision. Else the open one."""
    topic = branch_topic(push.branch)
    own = run.issues.find(topic)
    for one in [own] if own and own.ledger.has_seen(push.head) else run.issues.listed("closed", topic):
        if one.ledger.has_seen(push.head):
            own = one
            break
    listed = run.client.pages(f"issues/{own.issue.number}/comments") if own else ()
    ledger = own.ledger.model_copy(deep=True) if own else Ledger(topic=topic)
    return _Thread(own, Talk(ledger, [read(Comment, one) for one in listed], run.people, push.author))


def judge_push(run: Run, push: Push, occasion: Occasion) -> Result:
    blank = _Thread(None, Talk(Ledger(topic=branch_topic(push.branch)), [], run.people, push.author))
    start = blank
    with run.trying("read the branch's issue"):
        start = _read_thread(run, push)
    late = start.unsettled and run.fetcher.leads_to(push.head, start.unsettled.head)
    talk = blank.talk if late else start.talk
    if start.unsettled and not late:  # so that an accept, or one decision, covers all that is unsettled
        push = push.model_copy(update={"before": start.unsettled.before})
    if request := talk.run_request():
        occasion = Occasion(refresh=True, again=talk.can_decide(request))
    change = _change(run, push)
    judged = verdict_on(run, _case(run, push, change), talk, occasion, lambda rules: _taken_over(run, rules))

    with run.trying("read the branch's issue again, so nothing was posted"):
        now = _read_thread(run, push)
        # Another push's run, or a pull request, may hold the issue.
        ours = not late and not now.talk.ledger.pull
        ours = ours and (now.unsettled == start.unsettled or now.talk.ledger.has_seen(push.head))
        talk = now.talk if ours else blank.talk
        talk.ledger.served = max(talk.ledger.served, request.id if request else 0)
        outcome, final = settle(run, judged, talk)
        url = ""
        with run.trying("update the issue"):
            url = _keep_issue(run, push, change, now, ours, outcome, final)
        posted = status.post_outcome(run, push.head, status.PUSH, final, url)
        return Result(final, report(outcome, final, run.site), posted)
    return Result(judged.outcome, report(judged.outcome, judged.outcome, run.site), posted=False)


def _change(run: Run, push: Push) -> Change:
    fetcher, default = run.fetcher, run.repo.default_branch
    known = [push.before] if push.before and fetcher.has(push.before) else []
    if push.branch != default:
        known.append(fetcher.tip(default))
    return fetcher.change(push.head, known)


def _case(run: Run, push: Push, change: Change) -> ChangeCase:
    task = run.task
    if not task.text and (number := linked_issue("\n".join(commit.message for commit in change.commits))):
        with run.trying("read the linked issue"):
            if issue := read_issue(run.client, number):
                task = issue_task(issue, whole=False)
    return case_for(change, task, push.branch)


def _taken_over(run: Run, rules: Outcome) -> Outcome | None:
    """Merging an accepted pull request pushes the same diff. It is not paid for, nor escalated, twice."""
    if "rule_error" in rules.reasons:
        return None
    with run.trying("look for a merged pull request"):
        for pull in pulls_of(run, str(rules.head)):
            thread = read_thread(run, pull.number) if pull.merged_at else None
            last = thread and thread.talk.ledger.last
            same = last and last.digest == rules.digest and secrets_of(rules) in ("", last.secrets)
            if thread and same and standing(thread) == "accept":
                notes = [f"judged as pull request {pull.number}"]
                return rules.model_copy(
                    update={"verdict": "accept", "reasons": ["taken_over"], "notes": notes}
                )
    return None


def _keep_issue(
    run: Run, push: Push, change: Change, thread: _Thread, ours: bool, judged: Outcome, final: Outcome
) -> str:
    """The address of the issue, if there is one for this push."""
    own, talk, setup = thread.own, thread.talk, run.setup
    if escalation.model_failed(final):
        if not final.shadow:
            escalation.report_outage(run.issues, final, push)
        return ""
    calling = escalation.needs_person(final) and not escalation.sets_judge_up(final, change, setup)
    if calling and not (own and ours):  # an open pull request calls its own reviewers
        calling = not any(
            one.state == "open" and one.head.ref == push.branch for one in pulls_of(run, push.head)
        )
    if own and not ours:
        if calling and not own.ledger.has_seen(push.head):
            body = (
                f"The push of {push.head} also needs a review: {plain(explain_reasons(final))}. See {run.url}"
            )
            run.client.write("POST", f"issues/{own.issue.number}/comments", body=body)
        return ""
    if not own and not calling:
        return ""
    ledger = talk.ledger
    ledger.pushes = [push]
    if not run.repo.private:
        judged = ledger.outcome = without_defects(judged)
    names = whom_to_ask(setup.config.github, setup.policy.files, final, push.author)
    commits = f"{run.site}/compare/{change.base}...{push.head}"
    text = (
        f"{escalation.mentions([] if final.shadow else names)}"
        f"This is about [the commits]({commits}) pushed to {code(push.branch)}.\n\n"
        f"{report(judged, final, run.site, talk)}"
    )
    settled = final.verdict == "accept" or bool(final.override)
    return run.issues.put(own, ledger, f"Judge: review {push.branch}", text, settled).html_url
