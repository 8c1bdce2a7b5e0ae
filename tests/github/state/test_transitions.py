"""The table "GitHub's transitions" of docs/architecture.md, and the proof that it needs every guard.

A row is the result that is expected, then the steps that lead to it. The last step gives the result.
"""

import re
from datetime import timedelta
from operator import attrgetter
from types import SimpleNamespace

import pytest

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Finding, Locator
from judge_hook.decisions.waivers import waivers_of
from judge_hook.github.state import discussion, effects, merging, plan
from judge_hook.github.state.ledger import BranchLedger, Entry, PullLedger, Push
from judge_hook.github.state.merging import Merged
from judge_hook.github.state.payloads import MergeGroup
from judge_hook.github.state.plan import Cause
from support.github.mutants import mutants_of
from support.github.world import DEFECT, LOCATED, World, sha
from support.repo import PROJECT

BLOCK = Finding(rule="syntax", severity="block", path="a.py", message="cut off")
OTHER_BLOCK = Finding(rule="stub", severity="block", path="b.py", message="a stub")
SENSITIVE = Finding(rule="sensitive", severity="review", path=".judge.toml", message="the config")
WORKFLOW = SENSITIVE.model_copy(update={"path": ".github/workflows/judge.yml"})
LOGIN = SENSITIVE.model_copy(update={"path": "auth/login.py"})
CRASH = Finding(rule="stub", severity="review", reason="rule_error", message="crashed")
OTHER_CRASH = CRASH.model_copy(update={"rule": "syntax"})
BENT = Finding(rule="bent-test", severity="review", message="it expects the new result")
NOTE = BLOCK.model_copy(update={"severity": "note"})
SECRET = Finding(rule="secret", severity="block", message="a token", fingerprint="1")
OTHER_SECRET = SECRET.model_copy(update={"fingerprint": "2"})


def now(**state):
    return lambda world: vars(world).update(state)


def run(cause, *meanwhile):
    def step(world):
        world.run(cause, meanwhile)
        return result(world)

    return step


def result(world):
    return " ".join([world.how, world.final.verdict, *world.final.reasons])


def judged(model, **state):
    return lambda world: (now(model=model, **state)(world), CHANGE(world))[1]


def say(who, body, **options):
    return lambda world: world.say(who, f"/judge {body}", **options)


def review(who, state="APPROVED", commit="head", **more):
    return lambda world: world.review(
        who, state, commit and sha(world.head if commit == "head" else commit), **more
    )


def refusal(world):
    found = world.discussion.refusal(world.ledger.last)
    return found.why if found else "none"


def decision(world):
    return f"{world.final.override.who}: {world.final.override.reason}"


def told_to_judges(world):
    return world.discussion.dismissals()[0].finding


def accepted_elsewhere(world):
    world.elsewhere = waivers_of(world.final, "reviewer", "it is fine")


def has(field):
    return lambda world: str(bool(attrgetter(field)(world.history)))


def accepts(world):
    return " ".join(accept.key.split()[0] for accept in world.ledger.accepts)


def lose_ledger(world):
    world.ledger = PullLedger(damaged=True)


def lose_outcome(world):
    world.ledger.outcome = None


def withdraw(world):
    world.comments.pop()


def posts(asked=True, is_set_up=False):
    """The status, label and issue step of a pull request."""

    def step(world):
        issue = effects.issue_step_for_pull(world.final, world.pull, asked, is_set_up)
        return (
            f"{effects.status_of(world.final).state} {effects.label_of(world.final, world.pull)} {issue.name}"
        )

    return step


def description(world):
    return effects.status_of(world.final).description


def follow_up(world):
    return str(effects.needs_follow_up(world.pull, world.shadow))


def sets_up(*added, modified=(), config_before=None, has_before=True):
    files = [SimpleNamespace(path=path, status="added") for path in added]
    files += [SimpleNamespace(path=path, status="modified") for path in modified]
    before = SimpleNamespace(read=lambda path: config_before) if has_before else None
    change = SimpleNamespace(files=files, before=before)
    return lambda world: str(effects.sets_judge_up(world.final, change, ".judge.toml"))


def branch(*heads, unsettled=None, **fields):
    entries = [Entry(at=0, head=sha(head), digest="d", verdict="escalate") for head in heads]
    return BranchLedger(entries=entries, pushes=[push_of(unsettled)] if unsettled else [], **fields)


def push_of(head):
    return Push(branch="main", before=None, head=sha(head), author="author")


def push_posts(issue=None, may_take=True, is_set_up=False):
    def step(world):
        calls_people = effects.push_needs_attention(world.final, is_set_up)
        return effects.issue_step_for_push(world.final, issue, may_take, calls_people).name

    return step


def may_take(at_start, later):
    return lambda world: str(effects.may_take_issue(push_of("a"), at_start, later))


def head_to_judge(newer_by, event_has_time=True):
    """The event names head `a`, and the API names `b`."""

    def step(world):
        then = world.time()
        in_event = world.pull.model_copy(update={"updated_at": then if event_has_time else None})
        world.head = "b"
        updated_at = None if newer_by is None else then + timedelta(seconds=newer_by)
        return plan.head_to_judge(world.pull.model_copy(update={"updated_at": updated_at}), in_event)[0]

    return step


def merged(world, accepted_by_status):
    is_accepted = accepted_by_status or world.discussion.verdict_on(world.pull.head.sha) == "accept"
    return Merged(1, world.discussion, is_accepted)


def queue(accepted_by_status=False, **state):
    def step(world):
        pull = merged(world, accepted_by_status)
        now(**state)(world)
        history = merging.history_in_queue(world.change, [pull])
        world.final = world.conclude(history)
        return "; ".join([result(world), *history.notes])

    return step


def merge(accepted_by_status=False, **state):
    def step(world):
        pull = merged(world, accepted_by_status)
        now(**state)(world)
        history = merging.history_after_merge(world.change, pull)
        if not history:
            return "judged as any push"
        world.final = world.conclude(history)
        return result(world)

    return step


def queued(ref, *commits):
    """Each commit is its parents and its message. The first is the head."""
    listed = [
        SimpleNamespace(id=sha(name), parents=[sha(parent) for parent in parents], message=message)
        for name, (parents, message) in zip("abc", commits, strict=False)
    ]
    group = MergeGroup(head_sha=sha("a"), base_sha=sha("f"), head_ref=ref)

    def step(world):
        try:
            return str(merging.queued_numbers(group, SimpleNamespace(commits=listed)))
        except JudgeError:
            return "an error"

    return step


CHANGE, REPLY, RETRY, BY_HAND = map(run, Cause)
ACCEPTED, REJECTED, ESCALATED = judged("accept"), judged("reject"), judged("improve")
FAULTED, BLOCKED = judged("timeout"), judged("accept", findings=[BLOCK])
LEAKED = judged("accept", findings=[SECRET])
ACCEPT, REJECT = say("reviewer", "accept it is fine"), say("reviewer", "reject it is not")
RUN, APPROVE, REQUEST_CHANGES = (
    say("reviewer", "run"),
    review("reviewer"),
    review("other", "CHANGES_REQUESTED"),
)
DISMISS_BLOCK, DISMISS_DEFECT = (say("reviewer", f"dismiss {one.id} wrong") for one in (BLOCK, DEFECT))
NEW_DIFF, REBASE, OLD_DIFF = now(head="b", diff="two"), now(head="b"), now(head="c", diff="one")
NEW_TASK, RELENTS = now(basis="second"), now(model="accept")
FORK, DRAFT, SHADOW = now(fork=True), now(draft=True), now(shadow=True)
TOO_EARLY = "it was written before this version of the change was judged"
LOST = "Judge's record of what it was about was damaged"
SEEN = judged("reject", defects=[LOCATED])
SEEN_TWO = judged("reject", defects=[LOCATED, DEFECT.model_copy(update={"issue": "y may be zero"})])
SEEN_LOGIN = judged("accept", findings=[LOGIN.model_copy(update={"locator": Locator(path=LOGIN.path)})])
CARRIED = "model accept accepted_before"

TABLE = {
    "A new diff": [
        ("model accept", CHANGE),
        ("model reject low_semantic", ACCEPTED, NEW_DIFF, now(model="reject"), REPLY),
        ("model accept", REJECTED, NEW_DIFF, ACCEPTED),
        ("rules reject syntax", BLOCKED),
        ("True", REJECTED, NEW_DIFF, CHANGE, has("last_attempt")),
        ("False", REJECTED, ACCEPT, NEW_DIFF, CHANGE, has("last_attempt")),
        ("False", REJECTED, BY_HAND, has("last_attempt")),
    ],
    "The same diff": [
        ("kept accept", ACCEPTED, CHANGE),
        ("kept reject low_semantic", REJECTED, RELENTS, CHANGE),
        ("kept accept", ACCEPTED, NEW_TASK, REPLY),
        ("kept accept rules_only", judged(None), REPLY),
        ("kept reject syntax", ACCEPTED, now(findings=[BLOCK]), REPLY),
        ("model accept", ACCEPTED, now(findings=[BLOCK]), REPLY, now(findings=[]), CHANGE),
        ("model accept", ACCEPTED, NEW_DIFF, REJECTED, OLD_DIFF, ACCEPTED),
        ("model accept", ACCEPTED, NEW_DIFF, REJECTED, now(head="a", diff="one"), RELENTS, REPLY),
    ],
    "A rebase": [
        ("kept reject low_semantic", judged("reject", findings=[BENT]), REBASE, now(findings=[]), CHANGE),
        ("True", FORK, ACCEPTED, REBASE, CHANGE, has("restrictions.from_fork")),
        ("kept reject low_semantic", REJECTED, REBASE, RELENTS, CHANGE),
        ("kept accept", ACCEPTED, REBASE, now(findings=[NOTE]), CHANGE),
        ("model accept", judged("accept", findings=[CRASH]), REBASE, now(findings=[]), CHANGE),
        ("rules reject secret", ACCEPTED, REBASE, now(findings=[SECRET]), CHANGE),
        ("rules accept rules_only", judged(None), REBASE, REPLY),
    ],
    "A new task or config": [
        ("model reject low_semantic", ACCEPTED, NEW_TASK, REJECTED),
        ("model accept", ACCEPTED, NEW_TASK, now(text="Add a median"), REPLY),
        ("model escalate rejected_before", REJECTED, NEW_TASK, ACCEPTED),
        ("model escalate rejected_before", REJECTED, NEW_TASK, ACCEPTED, now(basis="third"), CHANGE),
        ("model accept", BLOCKED, now(findings=[]), CHANGE),
        ("rules accept rules_only", REJECTED, NEW_TASK, judged(None)),
    ],
    "No model has settled it": [
        ("model accept", FAULTED, RELENTS, RETRY),
        ("kept escalate timeout", FAULTED, RELENTS, REPLY),
        ("model accept", judged("drift"), ACCEPTED),
        ("kept escalate judge_drift", judged("drift"), RELENTS, REPLY),
        ("model accept", judged(None), ACCEPTED),
    ],
    "A draft": [
        ("rules escalate draft", DRAFT, CHANGE),
        ("rules escalate draft", DRAFT, judged(None)),
        ("kept escalate draft", DRAFT, CHANGE, REPLY),
        ("model accept", DRAFT, CHANGE, now(draft=False), REPLY),
        ("kept escalate draft", DRAFT, CHANGE, APPROVE, REPLY),
        ("model escalate ambiguous", DRAFT, CHANGE, APPROVE, now(draft=False), ESCALATED),
        ("rules escalate draft", ESCALATED, APPROVE, NEW_DIFF, CHANGE, lose_outcome, DRAFT, CHANGE),
    ],
    "A fork": [
        ("model accept", FORK, CHANGE),
        ("rules escalate fork", FORK, REPLY),
        ("rules escalate fork", FORK, say("reader", "run"), REPLY),
        ("rules escalate fork", FORK, RUN, REPLY, NEW_DIFF, REPLY),
        ("rules escalate fork", FORK, REPLY, RETRY),
        ("model accept", FORK, REPLY, RUN, REPLY),
        ("model accept", FORK, BY_HAND),
        ("model accept", FORK, now(model="timeout"), RUN, REPLY, RELENTS, RETRY),
        ("rules accept rules_only", FORK, now(model=None), REPLY),
        ("rules accept rules_only", FORK, now(rules_only_author=True), REPLY),
    ],
    "A rules-only author": [
        ("rules accept rules_only", now(rules_only_author=True), CHANGE),
        ("model accept", now(rules_only_author=True), CHANGE, RUN, REPLY),
    ],
    "`/judge run`, or a run by hand": [
        ("model accept", REJECTED, RELENTS, RUN, REPLY),
        ("model accept", REJECTED, RELENTS, say("decider", "run"), CHANGE),
        ("model accept", REJECTED, RELENTS, say("reviewer", "run", edited_after=9), REPLY),
        ("kept accept", REJECTED, RELENTS, RUN, REPLY, REPLY),
        ("kept reject low_semantic", REJECTED, RELENTS, say("author", "run"), REPLY),
        ("model accept", FAULTED, RELENTS, say("author", "run"), REPLY),
        ("model accept", REJECTED, RELENTS, BY_HAND),
        ("model accept", REJECTED, RELENTS, say("author", "run"), BY_HAND),
    ],
    "`/judge accept` or `/judge reject`": [
        ("kept accept override", REJECTED, ACCEPT, REPLY),
        ("kept reject override", ACCEPTED, ACCEPT, REJECT, REPLY),
        ("none", REJECTED, lambda world: world.say("reviewer", "Nice"), REPLY, refusal),
        ("none", REJECTED, ACCEPT, REPLY, refusal),
        ("none", REJECTED, NEW_DIFF, RUN, REPLY, refusal),
        ("kept accept override", REJECTED, ACCEPT, NEW_TASK, REBASE, CHANGE),
        ("kept accept override", REJECTED, ACCEPT, NEW_DIFF, CHANGE, OLD_DIFF, CHANGE),
        ("kept reject low_semantic", REJECTED, ACCEPT, REPLY, withdraw, REPLY),
        ("accept", REJECTED, ACCEPT, NEW_TASK, CHANGE, lambda world: world.final.verdict),
        ("1", REJECTED, ACCEPT, NEW_TASK, CHANGE, lambda world: str(len(world.final.rounds))),
        ("kept accept override", REJECTED, say("reviewer", "accept so", edited_after=1), REPLY),
        ("kept reject override", ACCEPTED, say("reviewer", "reject so", edited_after=9), REPLY),
        ("rules reject override", BLOCKED, REJECT, REBASE, now(findings=[BLOCK, SECRET]), CHANGE),
        ("rules accept override", LEAKED, ACCEPT, CHANGE),
    ],
    "A new diff after an accept or an approval": [
        (CARRIED, SEEN, ACCEPT, NEW_DIFF, CHANGE),
        (CARRIED, SEEN, ACCEPT, REPLY, NEW_DIFF, CHANGE, now(head="c", diff="three"), CHANGE),
        (CARRIED, SEEN, NEW_DIFF, run(Cause.CHANGE, ACCEPT), REPLY),
        ("kept accept accepted_before", SEEN, ACCEPT, NEW_DIFF, CHANGE, REPLY),
        ("comment", SEEN, ACCEPT, REPLY, REPLY, accepts),
        ("review", SEEN_LOGIN, APPROVE, REPLY, accepts),
        ("none", SEEN, ACCEPT, NEW_DIFF, CHANGE, refusal),
        ("not allowed", SEEN, ACCEPT, NEW_DIFF, CHANGE, say("author", "accept mine"), REPLY, refusal),
        (TOO_EARLY, SEEN, ACCEPT, NEW_DIFF, ACCEPTED, refusal),
        (TOO_EARLY, SEEN, ACCEPT, NEW_DIFF, CHANGE, lose_outcome, refusal),
        ("model reject low_semantic", SEEN, ACCEPT, NEW_DIFF, SEEN_TWO),
        ("model reject low_semantic", FAULTED, ACCEPT, RUN, SEEN, NEW_DIFF, CHANGE),
        ("model reject low_semantic", SEEN, ACCEPT, lose_outcome, NEW_DIFF, CHANGE),
        ("model accept", SEEN_LOGIN, APPROVE, NEW_DIFF, CHANGE),
        ("model accept", SEEN_LOGIN, APPROVE, review("other", "COMMENTED"), NEW_DIFF, CHANGE),
        ("model accept", SEEN_LOGIN, APPROVE, review("reader", "CHANGES_REQUESTED"), NEW_DIFF, CHANGE),
        ("model accept", SEEN_LOGIN, APPROVE, review("other", is_submitted=False), NEW_DIFF, CHANGE),
        ("model accept", LEAKED, ACCEPT, NEW_DIFF, CHANGE),
        ("rules reject secret", LEAKED, ACCEPT, NEW_DIFF, now(findings=[SECRET, OTHER_SECRET]), CHANGE),
    ],
    "An accept is taken back": [
        ("model reject low_semantic", SEEN, ACCEPT, NEW_DIFF, CHANGE, withdraw, REPLY),
        ("model reject low_semantic", SEEN, ACCEPT, NEW_DIFF, CHANGE, REJECT, now(diff="three"), CHANGE),
        (
            "model escalate sensitive",
            SEEN_LOGIN,
            APPROVE,
            NEW_DIFF,
            CHANGE,
            REQUEST_CHANGES,
            now(diff="3"),
            CHANGE,
        ),
    ],
    "An accept elsewhere": [
        (CARRIED, SEEN, accepted_elsewhere, REPLY),
        ("model accept", SEEN_LOGIN, accepted_elsewhere, REPLY),
        ("model escalate rejected_before", SEEN_TWO, accepted_elsewhere, RELENTS, REPLY),
        ("model escalate rejected_before", SEEN, accepted_elsewhere, lose_outcome, RELENTS, REPLY),
        (
            "model escalate rejected_before",
            *(REJECTED, NEW_DIFF, SEEN, accepted_elsewhere, OLD_DIFF, RELENTS, CHANGE),
        ),
    ],
    "A command that does not count": [
        ("model reject low_semantic", REJECTED, ACCEPT, NEW_DIFF, CHANGE),
        (TOO_EARLY, REJECTED, ACCEPT, NEW_DIFF, CHANGE, refusal),
        ("none", REJECTED, ACCEPT, NEW_DIFF, CHANGE, now(head="c", diff="three"), CHANGE, refusal),
        (TOO_EARLY, ACCEPT, REJECTED, refusal),
        ("model reject low_semantic", REJECTED, ACCEPT, NEW_DIFF, now(date_lag=99), CHANGE),
        ("rules reject secret", REJECTED, ACCEPT, REBASE, now(findings=[SECRET]), CHANGE),
        (
            "other secrets have been found since",
            LEAKED,
            ACCEPT,
            REBASE,
            now(findings=[OTHER_SECRET]),
            CHANGE,
            refusal,
        ),
        (
            "not allowed",
            REJECTED,
            say("author", "accept mine"),
            REBASE,
            CHANGE,
            now(head="c"),
            CHANGE,
            refusal,
        ),
        ("not allowed", say("author", "accept mine"), REJECTED, refusal),
        ("not allowed", REJECTED, say("reader", "dismiss 0123 so"), REPLY, refusal),
        ("kept reject low_semantic", REJECTED, say("author", "accept mine"), REPLY),
        (
            "the comment was edited; write a new one",
            REJECTED,
            say("other", "accept so", edited_after=2),
            refusal,
        ),
        (discussion.USAGE, REJECTED, say("reviewer", "accept"), REPLY, refusal),
        ("no finding has that ID", REJECTED, say("reviewer", "dismiss 0123 so"), REPLY, refusal),
    ],
    "A review": [
        ("kept accept override", ESCALATED, APPROVE, REPLY),
        ("reviewer: approved in a review", ESCALATED, APPROVE, REPLY, decision),
        ("other: requested changes", ESCALATED, REQUEST_CHANGES, APPROVE, REPLY, decision),
        ("reviewer: it is fine", ESCALATED, ACCEPT, review("other"), REPLY, decision),
        ("kept accept override", ESCALATED, APPROVE, review("reviewer", "COMMENTED"), REPLY),
        (
            "kept accept override",
            ESCALATED,
            review("reviewer", commit=None),
            review("other", "PENDING", is_submitted=False),
            REPLY,
        ),
        ("kept accept override", ESCALATED, APPROVE, REBASE, CHANGE),
        ("kept escalate ambiguous", ESCALATED, APPROVE, review("reviewer", "DISMISSED"), REPLY),
        ("kept escalate ambiguous", ESCALATED, review("author"), REPLY),
        ("kept reject low_semantic", REJECTED, APPROVE, REPLY),
        ("kept escalate ambiguous", ESCALATED, review("reviewer", is_submitted=False), REPLY),
        ("reviewer: Good", ESCALATED, review("reviewer", body="Good"), REPLY, decision),
        ("other: No", ESCALATED, review("other", "CHANGES_REQUESTED", body="No"), REPLY, decision),
        ("rules escalate draft", ESCALATED, DRAFT, NEW_TASK, run(Cause.CHANGE, APPROVE)),
        ("model escalate ambiguous", APPROVE, ESCALATED),
        ("kept escalate ambiguous", ESCALATED, NEW_DIFF, CHANGE, review("reviewer", commit="a"), REPLY),
        ("model escalate ambiguous", ESCALATED, review("reviewer", commit="b"), NEW_DIFF, CHANGE),
        (
            "model escalate ambiguous",
            ESCALATED,
            review("other", commit="b"),
            NEW_DIFF,
            now(date_lag=99),
            CHANGE,
        ),
    ],
    "`/judge dismiss`": [
        ("kept reject syntax", BLOCKED, DISMISS_BLOCK, REPLY),
        ("none", BLOCKED, DISMISS_BLOCK, REPLY, refusal),
        ("a.py `x // y`: drops the last page", REJECTED, DISMISS_DEFECT, told_to_judges),
        ("``: a token", LEAKED, say("reviewer", f"dismiss {SECRET.id} a sample"), told_to_judges),
        ("model accept", BLOCKED, DISMISS_BLOCK, CHANGE),
        ("kept accept", BLOCKED, DISMISS_BLOCK, CHANGE, REBASE, CHANGE),
        ("kept reject syntax", BLOCKED, DISMISS_BLOCK, CHANGE, withdraw, REPLY),
        ("model escalate dismissed", REJECTED, DISMISS_DEFECT, NEW_TASK, CHANGE),
        ("model accept", REJECTED, DISMISS_DEFECT, NEW_TASK, ACCEPTED),
    ],
    "Two runs at once": [
        ("model reject low_semantic", run(Cause.CHANGE, now(model="reject"), RUN, REPLY)),
        ("model accept", run(Cause.CHANGE, DRAFT, CHANGE)),
        ("model accept", run(Cause.CHANGE, now(model="reject"), CHANGE, lose_outcome)),
        ("model accept", run(Cause.CHANGE, NEW_DIFF, REJECTED, now(head="a", diff="one"))),
        ("model reject override", ESCALATED, RELENTS, run(Cause.BY_HAND, REJECT)),
        ("b", head_to_judge(newer_by=1)),
        ("a", head_to_judge(newer_by=0)),
        ("a", head_to_judge(newer_by=None)),
        ("a", head_to_judge(newer_by=1, event_has_time=False)),
        ("a", lambda world: plan.head_to_judge(world.pull, None)[0]),
    ],
    "A damaged ledger": [
        ("kept accept override", REJECTED, ACCEPT, lose_outcome, REPLY),
        ("model escalate rejected_before", REJECTED, lose_outcome, RELENTS, REPLY),
        ("model reject override", ACCEPTED, REJECT, lose_ledger, REPLY),
        ("kept reject override", ACCEPTED, REJECT, lose_ledger, REPLY, ACCEPT, withdraw, REPLY),
        ("kept accept override", ACCEPTED, REJECT, lose_ledger, REPLY, ACCEPT, REPLY),
        ("model accept", ACCEPTED, REJECT, lose_ledger, REPLY, NEW_DIFF, CHANGE),
        ("model accept", ACCEPTED, REJECT, ACCEPT, lose_ledger, REPLY),
        ("model accept", ACCEPTED, lose_outcome, REBASE, CHANGE),
        ("kept reject override", REJECT, lose_ledger, REPLY, NEW_DIFF, CHANGE, ACCEPT, OLD_DIFF, CHANGE),
        (LOST, REJECTED, ACCEPT, lose_ledger, REPLY, refusal),
    ],
    "A pull request's outcome": [
        ("success None SETTLE", ACCEPTED, posts()),
        ("failure None SETTLE", REJECTED, posts()),
        ("pending judge:review SETTLE", ESCALATED, posts()),
        ("pending judge:review WRITE", ESCALATED, posts(asked=False)),
        ("pending judge:review SETTLE", ESCALATED, posts(asked=False, is_set_up=True)),
        ("pending judge:retry REPORT_OUTAGE", FAULTED, posts()),
        ("False", FAULTED, lambda world: str(effects.calls_reviewers(world.final, world.pull))),
        ("pending None LEAVE", DRAFT, CHANGE, posts()),
        ("pending None LEAVE", ESCALATED, DRAFT, REPLY, posts()),
        ("success None SETTLE", ESCALATED, APPROVE, REPLY, posts()),
        ("success judge:decided SETTLE", FORK, ESCALATED, APPROVE, REPLY, posts()),
        ("success None SETTLE", FORK, ACCEPTED, posts()),
        ("Accepted: decided by reviewer", ESCALATED, APPROVE, REPLY, description),
        ("Accepted: semantic 5, pragmatic 4, syntactic 4", ACCEPTED, description),
        ("Rejected: cut off (a.py) [syntax]", BLOCKED, description),
    ],
    "Shadow mode": [
        ("success None SETTLE", SHADOW, ACCEPTED, posts()),
        ("success judge:shadow SETTLE", SHADOW, REJECTED, posts()),
        ("success judge:shadow LEAVE", SHADOW, FAULTED, posts()),
        ("success None LEAVE", SHADOW, DRAFT, CHANGE, posts()),
        ("failure judge:shadow SETTLE", SHADOW, LEAKED, posts()),
        ("Shadow mode. Rejected: cut off (a.py) [syntax]", SHADOW, BLOCKED, description),
        ("LEAVE", SHADOW, REJECTED, push_posts()),
        ("LEAVE", SHADOW, FAULTED, push_posts(branch(unsettled="b"))),
        ("WRITE", SHADOW, LEAKED, push_posts()),
    ],
    "The change that sets Judge up": [
        ("True", judged("accept", findings=[SENSITIVE]), sets_up(".judge.toml")),
        ("True", judged("accept", findings=[WORKFLOW]), sets_up(WORKFLOW.path, has_before=False)),
        ("False", judged("improve", findings=[SENSITIVE]), sets_up(".judge.toml")),
        ("False", judged("accept", findings=[WORKFLOW]), sets_up(WORKFLOW.path, config_before=b"")),
        ("False", judged("accept", findings=[WORKFLOW]), sets_up(modified=[WORKFLOW.path])),
        (
            "False",
            judged("accept", findings=[LOGIN, NOTE.model_copy(update={"path": WORKFLOW.path})]),
            sets_up(LOGIN.path, WORKFLOW.path),
        ),
        ("LEAVE", ESCALATED, push_posts(is_set_up=True)),
    ],
    "A push's outcome": [
        ("LEAVE", ACCEPTED, push_posts()),
        ("WRITE", REJECTED, push_posts()),
        ("WRITE", ESCALATED, push_posts()),
        ("REPORT_OUTAGE", FAULTED, push_posts()),
        ("WRITE", ESCALATED, push_posts(branch("b"))),
        ("SETTLE", ACCEPTED, push_posts(branch("b"))),
        ("SETTLE", ESCALATED, REJECT, REPLY, push_posts(branch("a"))),
    ],
    "A push whose issue is about other work": [
        ("COMMENT", REJECTED, push_posts(branch("b"), may_take=False)),
        ("LEAVE", REJECTED, push_posts(branch("a"), may_take=False)),
        ("LEAVE", ACCEPTED, push_posts(branch("b"), may_take=False)),
        ("True", may_take(branch(), branch())),
        ("True", may_take(branch(), branch("a", unsettled="a"))),
        ("True", may_take(branch(unsettled="b"), branch(unsettled="b", damaged=True))),
        ("False", may_take(branch(), branch("b", unsettled="b"))),
        ("False", may_take(branch(), branch(pull=1))),
        ("False", may_take(branch(), branch(damaged=True))),
    ],
    "The push of a merge": [
        ("rules accept taken_over", judged("accept", findings=[LOGIN]), APPROVE, merge()),
        ("rules accept taken_over", LEAKED, ACCEPT, merge()),
        ("rules reject secret", ACCEPTED, merge(findings=[SECRET])),
        ("rules escalate rule_error", ACCEPTED, merge(findings=[CRASH])),
        ("judged as any push", ESCALATED, merge()),
        ("judged as any push", ACCEPTED, merge(diff="two")),
        ("judged as any push", ACCEPTED, REBASE, merge()),
        ("judged as any push", merge()),
        ("judged as any push", merge(accepted_by_status=True)),
    ],
    "The merge queue": [
        ("rules accept taken_over", ACCEPTED, queue(findings=[LOGIN])),
        ("rules reject not_accepted; the head of pull request 1 has no accept", ESCALATED, queue()),
        ("rules reject syntax not_accepted; the head of pull request 1 has no accept", BLOCKED, queue()),
        ("rules reject syntax", judged("accept", findings=[NOTE]), queue(findings=[BLOCK])),
        ("rules reject syntax", queue(accepted_by_status=True, findings=[BLOCK])),
        ("rules reject rule_error", ACCEPTED, queue(findings=[CRASH])),
        ("rules accept taken_over", BLOCKED, DISMISS_BLOCK, CHANGE, queue(diff="two")),
        ("rules accept taken_over", BLOCKED, ACCEPT, queue(diff="two")),
        ("rules accept taken_over", BLOCKED, ACCEPT, queue(findings=[OTHER_BLOCK])),
        ("rules accept taken_over", BLOCKED, ACCEPT, queue(findings=[CRASH])),
        ("rules reject stub", BLOCKED, ACCEPT, queue(diff="two", findings=[OTHER_BLOCK])),
        ("rules reject secret", BLOCKED, ACCEPT, queue(findings=[BLOCK, SECRET])),
        ("rules reject secret", LEAKED, ACCEPT, queue(findings=[OTHER_SECRET])),
        ("rules accept taken_over", LEAKED, ACCEPT, queue(findings=[OTHER_BLOCK])),
        ("rules accept taken_over", LEAKED, ACCEPT, lose_outcome, queue(findings=[SECRET, BLOCK])),
        (
            "rules reject rule_error",
            judged("accept", findings=[CRASH]),
            APPROVE,
            queue(diff="2", findings=[OTHER_CRASH]),
        ),
        ("[7, 5]", queued("q/pr-7-f", ("be", "Merge pull request #7"), ("fe", "Merge pull request #5"))),
        ("[7]", queued("q/pr-7-f", ("f", "Merge pull request #9"))),
        ("an error", queued("q/other")),
    ],
    "The schedule": [
        ("True", now(fork=True, labels=["judge:review"]), follow_up),
        ("True", now(fork=True, labels=["judge:decided"]), follow_up),
        ("True", now(labels=["judge:shadow"]), follow_up),
        ("False", now(labels=["judge:shadow"], shadow=True), follow_up),
        ("False", now(labels=["judge:review"]), follow_up),
        ("False", FORK, follow_up),
    ],
}


def play(steps):
    world = World()
    return [step(world) for step in steps][-1]


def fails(row):
    try:
        return play(row[1:]) != row[0]
    except Exception:
        return True


@pytest.mark.parametrize("name", TABLE)
def test_the_table(name):
    assert [play(steps) for _, *steps in TABLE[name]] == [expected for expected, *_ in TABLE[name]]


def test_the_architecture_page_has_the_same_rows():
    page = (PROJECT / "docs/architecture.md").read_text("utf-8")
    section = page.partition("## GitHub's transitions")[2].partition("\n## ")[0]
    assert re.findall(r"^\| (.+?) \|", section, re.M)[1:] == list(TABLE)


@pytest.mark.parametrize("module", [plan, discussion, effects, merging], ids=lambda module: module.__name__)
def test_removing_any_guard_fails_a_row(module):
    rows = [row for group in TABLE.values() for row in group]
    assert not any(map(fails, rows))
    survivors = []
    for mutant in mutants_of(module):
        with mutant.applied():
            failing = next((row for row in rows if fails(row)), None)
        if failing:
            rows.sort(key=lambda row: row is not failing)  # it is likely to fail the next one too
        else:
            survivors.append(mutant.name)
    assert survivors == []
