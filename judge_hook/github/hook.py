"""The pre-push hook's errands. The commits have not landed yet, so nothing of them is posted but scores."""

from judge_hook.core.change import Change
from judge_hook.core.records import Outcome
from judge_hook.github import escalation
from judge_hook.github.client import Client
from judge_hook.github.issues import Issues, branch_topic
from judge_hook.github.ledger import Entry, Ledger, Push
from judge_hook.github.payloads import Comment, Pull, read
from judge_hook.github.people import People, whom_to_ask
from judge_hook.render.markdown import code, plain
from judge_hook.render.wording import describe_scores, explain_reasons
from judge_hook.setup import Setup

_MARK = "<!-- judge-hook:push -->"


def call_for_review(client: Client, setup: Setup, branch: str, change: Change, outcome: Outcome) -> str:
    """Request a review, or else open the branch's issue. Returns what to tell the user."""
    people = People(client, setup.config.github)
    owner = client.repository.partition("/")[0]
    pull = next(
        (read(Pull, one) for one in client.pages("pulls", state="open", head=f"{owner}:{branch}")), None
    )
    if pull and pull.draft:
        return f"nobody was called, since pull request {pull.number} is a draft."
    author = pull.user.login if pull else people.token_owner or ""
    names = whom_to_ask(setup.config.github, setup.policy.attributes, outcome, author)
    scores = describe_scores(outcome.scores, outcome.average)
    text = (
        f"### Judge: a push needs a review\n\nCommit {outcome.head} on {code(branch)} was not accepted: "
        f"{plain(explain_reasons(outcome))}.{f' Scores: {plain(scores)}.' if scores else ''}\n\n"
        "The pre-push hook wrote this before the commits arrived, so it shows no code and no findings."
    )
    if pull and (asked := escalation.request_review(client, pull.number, names)):
        _comment(client, people, pull, f"{_MARK}\n\n{text}")
        escalation.set_label(client, pull, escalation.REVIEW_LABEL)
        return f"asked {', '.join(asked)} to review {pull.html_url}"
    if escalation.sets_judge_up(outcome, change, setup):
        return ""

    issues = Issues(client, people)
    old = issues.find(branch_topic(branch))
    if old and (old.ledger.outcome or old.ledger.pull):  # the Action keeps this one, and knows more
        return f"the branch's review issue is {old.issue.html_url}"
    ledger = old.ledger if old else Ledger(topic=branch_topic(branch))
    start = change.commits[0].parents[:1] if change.commits else ()
    before = ledger.pushes[0].before if ledger.pushes else next(iter(start), None)
    ledger.pushes = [Push(branch=branch, before=before, head=str(outcome.head), author=author)]
    judged = outcome.model_dump(include={"head", "digest", "verdict", "reasons", "run_id"})
    ledger.record(Entry(at=client.time, **judged), None)
    since = f"what was pushed after {before}" if before else "the branch"
    text = f"{escalation.mentions(names)}{text}\n\nReview {since}, then close this issue."
    return f"the branch's review issue is {issues.put(old, ledger, f'Judge: review {branch}', text).html_url}"


def _comment(client: Client, people: People, pull: Pull, body: str) -> None:
    comments = (read(Comment, one) for one in client.pages(f"issues/{pull.number}/comments"))
    old = next((one for one in comments if one.body.startswith(_MARK) and people.is_judge(one.user)), None)
    if not old:
        client.write("POST", f"issues/{pull.number}/comments", body=body)
    elif old.body != body:
        client.write("PATCH", f"issues/comments/{old.id}", body=body)
