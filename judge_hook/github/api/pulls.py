"""Read a pull request with its discussion, ask for reviews, and set its label."""

from collections.abc import Collection, Sequence
from typing import NamedTuple
from urllib.parse import quote

from judge_hook.github.api.client import Client, GitHubError, parse
from judge_hook.github.api.issues import read_comments
from judge_hook.github.api.people import People
from judge_hook.github.state.discussion import Discussion
from judge_hook.github.state.effects import LABELS
from judge_hook.github.state.ledger import PullLedger
from judge_hook.github.state.packing import has_ledger, unpack_pull
from judge_hook.github.state.payloads import Comment, Payload, Pull, Review, User
from judge_hook.github.state.reviewers import MAX_REVIEWERS


class _Commit(Payload):
    author: User | None  # None if no account has its address


class Thread(NamedTuple):
    """A pull request, with all that was said about it."""

    pull: Pull
    discussion: Discussion[PullLedger]
    comment: Comment | None = None  # Judge's own
    was_read: bool = True  # False if GitHub did not answer, and this is only what the event said

    @property
    def is_accepted(self) -> bool:
        """Whether the pull request's current head is accepted, by Judge or by a person."""
        return self.discussion.verdict_on(self.pull.head.sha) == "accept"


def read_thread(client: Client, people: People, number: int, with_reviews: bool = False) -> Thread:
    """Read a pull request with its comments, its ledger and, if needed, its reviews.

    Reviews matter only to an escalation, so they are not always read.
    """
    pull = parse(Pull, client.get(f"pulls/{number}"))
    comments = read_comments(client, number)
    own = next((one for one in comments if has_ledger(one.body) and people.is_judge(one.user)), None)
    ledger = unpack_pull(own.body) if own else PullLedger()
    if ledger.issue and client.find(f"issues/{ledger.issue}"):
        comments += read_comments(client, ledger.issue)
    reviews = []
    if with_reviews or ledger.accepts or any(entry.verdict == "escalate" for entry in ledger.entries):
        reviews = client.list_of(Review, f"pulls/{number}/reviews")
    return Thread(pull, Discussion(ledger, people, pull.user.login, comments, reviews), own)


def pulls_of(client: Client, commit: str) -> list[Pull]:
    """The pull requests that hold this commit, or that were merged as it."""
    return client.list_of(Pull, f"commits/{commit}/pulls")


def is_all_by(client: Client, pull: Pull, authors: Collection[str]) -> bool:
    """Whether these accounts opened the pull request and wrote each of its commits."""
    if pull.user.login not in authors:
        return False
    commits = (parse(_Commit, one) for one in client.pages(f"pulls/{pull.number}/commits"))
    return all((commit.author or User()).login in authors for commit in commits)


def request_review(client: Client, number: int, names: Sequence[str]) -> list[str]:
    """Ask these people and teams for a review, and return those who could be asked."""
    names = names[:MAX_REVIEWERS]
    users = [name for name in names if "/" not in name]
    teams = [name for name in names if "/" in name]
    return _ask(client, number, "reviewers", users) + _ask(client, number, "team_reviewers", teams)


def _ask(client: Client, number: int, field: str, names: list[str]) -> list[str]:
    """Request a review from these users or teams, and return the names that GitHub accepted.

    One name that cannot be asked fails a whole request, so each is then tried alone.
    """
    if not names:
        return []
    slugs = [name.rpartition("/")[2] for name in names]
    try:
        client.write("POST", f"pulls/{number}/requested_reviewers", **{field: slugs})
    except GitHubError as error:
        if not error.refused:
            raise
        if len(names) == 1:
            return []
        return [name for name in names if _ask(client, number, field, [name])]
    return names


def set_label(client: Client, pull: Pull, wanted: str | None) -> None:
    """Give the pull request this label of Judge's, and take the others off."""
    if wanted and not pull.has(wanted):
        client.write("POST", f"issues/{pull.number}/labels", labels=[wanted])
    for label in LABELS:
        if label != wanted and pull.has(label):
            client.write("DELETE", f"issues/{pull.number}/labels/{quote(label)}")
