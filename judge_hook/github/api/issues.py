"""Read GitHub issues, and manage those that Judge opens: at most one is open for each topic."""

from collections.abc import Iterator
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from judge_hook.core.text import printable, shorten
from judge_hook.github.api.client import NOT_THERE, Client, GitHubError, parse
from judge_hook.github.api.people import People
from judge_hook.github.state.ledger import BranchLedger, IssueLedger, Ledger
from judge_hook.github.state.packing import has_ledger, pack, unpack_issue
from judge_hook.github.state.payloads import Comment, Issue
from judge_hook.secrets.masking import mask

LABEL = "judge"
_MAX_CLOSED = 100
_MAX_TITLE_CHARS = 200

SomeLedger = TypeVar("SomeLedger", bound=Ledger, covariant=True)
Wanted = TypeVar("Wanted", bound=IssueLedger)


class OwnIssue(NamedTuple, Generic[SomeLedger]):
    """One of Judge's issues, with its ledger."""

    issue: Issue
    ledger: SomeLedger

    @property
    def text(self) -> str:
        """The issue's visible text, which follows the hidden ledger."""
        return self.issue.body.partition("\n\n")[2]


def read_issue(client: Client, number: int) -> Issue | None:
    """Read any issue. Returns None if it is gone, hidden from the token, or a pull request."""
    found = client.find(f"issues/{number}")
    issue = parse(Issue, found) if found else None
    return issue if issue and issue.pull_request is None else None


def read_comments(client: Client, number: int) -> list[Comment]:
    """Read the comments on an issue or a pull request."""
    return client.list_of(Comment, f"issues/{number}/comments")


def write_comment(client: Client, number: int, body: str, old: Comment | None = None) -> Comment:
    """Comment on an issue or a pull request, or bring the `old` comment up to date."""
    if not old:
        return parse(Comment, client.write("POST", f"issues/{number}/comments", body=body))
    if old.body != body:
        client.write("PATCH", f"issues/comments/{old.id}", body=body)
    return old


class Issues:
    """Finds, opens, updates and closes the issues that Judge itself keeps."""

    def __init__(self, client: Client, people: People) -> None:
        self._client = client
        self._people = people

    def own(self, issue: Issue) -> OwnIssue[IssueLedger] | None:
        """Pair an issue with its ledger. Returns None if it is not one of Judge's issues."""
        if issue.pull_request is not None or not has_ledger(issue.body) or not self._is_genuine(issue):
            return None
        return OwnIssue(issue, unpack_issue(issue.body, issue.title))

    def listed(
        self, kind: type[Wanted], topic: str | None = None, state: str = "open"
    ) -> Iterator[OwnIssue[Wanted]]:
        """Yield Judge's issues with this kind of ledger, and this topic if one is given, newest first."""
        for issue in self._with_a_ledger(state):
            ledger = unpack_issue(issue.body, issue.title)
            if isinstance(ledger, kind) and topic in (None, ledger.topic) and self._is_genuine(issue):
                yield OwnIssue(issue, ledger)

    def find(self, kind: type[Wanted], topic: str | None = None) -> OwnIssue[Wanted] | None:
        """Judge's newest open issue with this kind of ledger and this topic, if any."""
        return next(self.listed(kind, topic), None)

    def find_for_push(self, topic: str, head: str) -> OwnIssue[BranchLedger] | None:
        """The branch's review issue whose ledger has an entry for `head`, or else its open one.

        The issue may be a closed one, so that a re-run keeps the decision that closed it.
        """
        current = self.find(BranchLedger, topic)
        if current and current.ledger.has_seen(head):
            return current
        closed = self.listed(BranchLedger, topic, state="closed")
        return next((own for own in closed if own.ledger.has_seen(head)), current)

    def put(
        self, old: OwnIssue[Ledger] | None, ledger: Ledger, title: str, text: str, settled: bool = False
    ) -> Issue:
        """Open an issue, or bring the `old` one up to date. One that is settled is closed."""
        title = shorten(printable(mask(title)), _MAX_TITLE_CHARS)
        wanted = {"title": title, "body": f"{pack(ledger)}\n\n{text}"}
        if not old:
            return parse(Issue, self._client.write("POST", "issues", **wanted, labels=[LABEL]))
        if settled:
            wanted["state"] = "closed"
        changed = {name: value for name, value in wanted.items() if getattr(old.issue, name) != value}
        if changed:
            self._client.write("PATCH", f"issues/{old.issue.number}", **changed)
        return old.issue

    def close(self, old: OwnIssue[Ledger], text: str) -> None:
        """Close an issue, with this as its text."""
        self.put(old, old.ledger, old.issue.title, text, settled=True)

    def _is_genuine(self, issue: Issue) -> bool:
        """Whether the issue was opened by the Action, or by somebody with write access (through the hook).

        The author is checked because anybody can imitate one of Judge's issues.
        """
        return self._people.is_judge(issue.user) or self._people.can_write(issue.user)

    def _with_a_ledger(self, state: str) -> Iterator[Issue]:
        labelled = self._client.pages("issues", state=state, labels=LABEL)
        try:
            for data in islice(labelled, None if state == "open" else _MAX_CLOSED):
                issue = parse(Issue, data)
                if issue.pull_request is None and has_ledger(issue.body):
                    yield issue
        except GitHubError as error:
            # Where issues are off, or not for this token, Judge has never opened one.
            if not (error.refused and error.status in NOT_THERE):
                raise
