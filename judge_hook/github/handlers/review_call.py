"""Request a review from the pre-push hook, and withdraw the request when the work is accepted.

The commits have not reached GitHub yet, so only scores are posted.
"""

from typing import NamedTuple

from judge_hook.core.change import Change
from judge_hook.core.records import Outcome
from judge_hook.github.api.client import Client
from judge_hook.github.api.issues import Issues, OwnIssue, read_comments, write_comment
from judge_hook.github.api.people import People
from judge_hook.github.api.pulls import request_review, set_label
from judge_hook.github.state.comment import mentions
from judge_hook.github.state.effects import REVIEW_LABEL, sets_judge_up
from judge_hook.github.state.ledger import BranchLedger, Entry, Push, branch_topic, postable_name
from judge_hook.github.state.packing import REVIEW_TITLE, has_ledger
from judge_hook.github.state.payloads import Comment, Pull
from judge_hook.github.state.reviewers import whom_to_ask
from judge_hook.render.markdown_text import code, plain
from judge_hook.render.wording import describe_scores, explain_reasons
from judge_hook.setup import Setup

_MARK = "<!-- judge-hook:push -->"
_SETTLED = "### Judge: settled"


class OpenCall(NamedTuple):
    """The commit range of an open review request. On a pull request it is unset: the whole branch."""

    before: str | None = None
    head: str | None = None


def call_for_review(client: Client, setup: Setup, branch: str, change: Change, outcome: Outcome) -> str:
    """Request a review, or else open the branch's issue. Returns what to tell the user."""
    people = People(client, setup.config.github)
    pull = _pull_of(client, branch)
    if pull and pull.draft:
        return f"nobody was called, since pull request {pull.number} is a draft."

    author = pull.user.login if pull else people.token_owner or ""
    names = whom_to_ask(setup.config.github, setup.policy.attributes, outcome, author)
    text = _text(branch, outcome)
    asked = request_review(client, pull.number, names) if pull else []
    if pull and asked:
        _keep_comment(client, people, pull, f"{_MARK}\n\n{text}")
        set_label(client, pull, REVIEW_LABEL)
        return f"asked {', '.join(asked)} to review {pull.html_url}"
    if sets_judge_up(outcome, change, setup.config_path):
        return ""

    parents = change.commits[0].parents if change.commits else ()
    push = Push(branch=branch, before=parents[0] if parents else None, head=str(outcome.head), author=author)
    url = _keep_issue(client, people, push, outcome, mentions(names) + text)
    return f"the branch's review issue is {url}"


def find_call(client: Client, setup: Setup, branch: str) -> OpenCall | None:
    """Find the hook's open review request for a branch. The Action closes those that it has taken over."""
    people = People(client, setup.config.github)
    issue = _hooks_issue(Issues(client, people), branch)
    if _hooks_comment(client, people, _pull_of(client, branch)):
        return OpenCall()
    unsettled = issue.ledger.unsettled if issue else None
    return OpenCall(unsettled.before, unsettled.head) if unsettled else None


def close_call(client: Client, setup: Setup, branch: str, outcome: Outcome) -> str:
    """Close the hook's issue, and take its label off the pull request. Returns what to tell the user."""
    people = People(client, setup.config.github)
    issues, pull = Issues(client, people), _pull_of(client, branch)
    issue, comment = _hooks_issue(issues, branch), _hooks_comment(client, people, pull)
    text = f"{_SETTLED}\n\nThe pre-push hook accepted the work up to commit {outcome.head}."
    if outcome.override or outcome.waivers:
        text += " That rests on a person's earlier decision."
    if issue:
        issues.close(issue, text)
    if pull and comment:
        write_comment(client, pull.number, f"{_MARK}\n\n{text}", comment)
        set_label(client, pull, None)
    return f"{postable_name(branch)} needs no review any more, so the call for one is closed"


def _pull_of(client: Client, branch: str) -> Pull | None:
    owner = client.repository.partition("/")[0]
    return next(iter(client.list_of(Pull, "pulls", state="open", head=f"{owner}:{branch}")), None)


def _hooks_issue(issues: Issues, branch: str) -> OwnIssue[BranchLedger] | None:
    own = issues.find(BranchLedger, branch_topic(branch))
    return own if own and not _is_kept_by_action(own.ledger) else None


def _is_kept_by_action(ledger: BranchLedger) -> bool:
    return bool(ledger.outcome or ledger.pull or ledger.damaged)


def _hooks_comment(client: Client, people: People, pull: Pull | None) -> Comment | None:
    """The hook's unsettled comment asking for a review, unless the Action judges this pull request."""
    comments = read_comments(client, pull.number) if pull else []
    if any(has_ledger(one.body) and people.is_judge(one.user) for one in comments):
        return None
    own = (one for one in comments if one.body.startswith(_MARK) and people.is_judge(one.user))
    return next((one for one in own if _SETTLED not in one.body), None)


def _text(branch: str, outcome: Outcome) -> str:
    summary = (
        f"Commit {outcome.head} on {code(postable_name(branch))} was not accepted: "
        f"{plain(explain_reasons(outcome))}."
    )
    scores = describe_scores(outcome.scores, outcome.average)
    if scores:
        summary += f" Scores: {plain(scores)}."
    return (
        f"### Judge: a push needs a review\n\n{summary}\n\n"
        "The pre-push hook wrote this before the commits arrived, so it shows no code and no findings."
    )


def _keep_comment(client: Client, people: People, pull: Pull, body: str) -> None:
    comments = read_comments(client, pull.number)
    old = next((one for one in comments if one.body.startswith(_MARK) and people.is_judge(one.user)), None)
    write_comment(client, pull.number, body, old)


def _keep_issue(client: Client, people: People, push: Push, outcome: Outcome, text: str) -> str:
    """Open the branch's issue or add this push to it, and return its address."""
    issues, topic = Issues(client, people), branch_topic(push.branch)
    old = issues.find(BranchLedger, topic)
    ledger = old.ledger if old else BranchLedger(topic=topic)
    if old and _is_kept_by_action(ledger):
        return old.issue.html_url  # the Action keeps this one, and knows more
    if ledger.unsettled:
        push = push.model_copy(update={"before": ledger.unsettled.before})
    ledger.pushes = [push]
    ledger.record(Entry.of(outcome, at=client.time), None)
    what = f"what was pushed after {push.before}" if push.before else "the branch"
    text = f"{text}\n\nReview {what}, then close this issue. It also closes when a fix is accepted."
    return issues.put(old, ledger, REVIEW_TITLE + push.branch, text).html_url
