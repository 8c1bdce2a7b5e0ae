"""Judge's own issues: at most one open for each topic."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from judge_hook.core.text import printable, shorten
from judge_hook.github.client import Client, GitHubError
from judge_hook.github.ledger import Ledger, has_ledger, unpack
from judge_hook.github.payloads import Issue, read
from judge_hook.github.people import People
from judge_hook.secrets.masking import mask

LABEL = "judge"
OUTAGE = "outage"
DRIFT = "drift"


def branch_topic(branch: str) -> str:
    return f"branch {branch}"


class OwnIssue(NamedTuple):
    issue: Issue
    ledger: Ledger

    @property
    def text(self) -> str:
        return self.issue.body.partition("\n\n")[2]


class Issues:
    def __init__(self, client: Client, people: People) -> None:
        self._client, self._people = client, people

    def own(self, issue: Issue) -> OwnIssue | None:
        """Opened by the Action, or by the hook of somebody who can push. Anybody else's is an imitation."""
        if issue.pull_request is not None or not has_ledger(issue.body):
            return None
        believed = self._people.is_judge(issue.user) or self._people.can_write(issue.user)
        return OwnIssue(issue, unpack(issue.body)) if believed else None

    def listed(self, state: str = "open", topic: str | None = None) -> Iterator[OwnIssue]:
        """The newest first; of the closed ones, the last hundred."""
        found = self._client.pages("issues", state=state, labels=LABEL)
        try:
            for data in islice(found, None if state == "open" else 100):
                issue = read(Issue, data)
                if topic in (None, unpack(issue.body).topic) and (own := self.own(issue)):
                    yield own
        except GitHubError as error:
            if not error.refused:  # else issues are off, or not for this token: there are none
                raise

    def find(self, topic: str) -> OwnIssue | None:
        return next(self.listed(topic=topic), None)

    def put(
        self, old: OwnIssue | None, ledger: Ledger, title: str, text: str, settled: bool = False
    ) -> Issue:
        """Open an issue, or bring `old` up to date."""
        wanted = {"title": shorten(printable(mask(title)), 200), "body": f"{ledger.pack()}\n\n{text}"}
        if not old:
            return read(Issue, self._client.write("POST", "issues", **wanted, labels=[LABEL]))
        wanted["state"] = "closed" if settled else old.issue.state
        if changed := {name: value for name, value in wanted.items() if getattr(old.issue, name) != value}:
            self._client.write("PATCH", f"issues/{old.issue.number}", **changed)
        return old.issue

    def close(self, old: OwnIssue, text: str) -> None:
        self.put(old, old.ledger, old.issue.title, text, settled=True)
