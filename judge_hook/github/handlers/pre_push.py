"""The pre-push hook's use of GitHub: reading a linked issue, and asking for reviews.

A failure here never affects a verdict. Most pushes need none of it, so PyGithub is loaded only when GitHub
is called.
"""

import json
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from judge_hook.core.change import Change
from judge_hook.core.errors import JudgeError
from judge_hook.core.hashing import hash_of
from judge_hook.core.records import Outcome
from judge_hook.core.threads import Job
from judge_hook.git.task import Task, linked_issue
from judge_hook.github.api.remote import find_token, github_remote
from judge_hook.secrets.masking import mask
from judge_hook.setup import Setup
from judge_hook.store.cache import Cache
from judge_hook.store.review_calls import ReviewCalls

if TYPE_CHECKING:
    from judge_hook.github.api.client import Client
    from judge_hook.github.handlers.review_call import OpenCall

READ_SECONDS = 3
POST_SECONDS = 10
FRESH_SECONDS = 600
_MAX_TIMEOUTS = 2  # or a push of many branches would wait once for each
Value = TypeVar("Value")


class PrePushGitHub:
    """Reads a push's linked issue and asks for reviews, if the remote is on GitHub and there is a token."""

    def __init__(self, url: str, setup: Setup, say: Callable[[str], None]) -> None:
        self._remote = github_remote(url)
        self._setup = setup
        self._say = say
        self._calls = ReviewCalls(setup.store, self._remote)
        self._has_failed = False
        self._timeouts = 0

    def task_with_issue(self, task: Task, change: Change) -> Task:
        """The given task or, if it is empty, the issue that the commits mention."""
        if not self._remote or task.text or task.acceptance:
            return task
        number = linked_issue("\n".join(commit.message for commit in change.commits))
        fields = self._issue_fields(number) if number else None
        if not fields:
            return task
        text, task_id, acceptance = fields
        return Task(text, task.id or task_id, acceptance, whole=False)

    def wants_review(self, outcome: Outcome) -> bool:
        """Whether people should be asked on GitHub to look at this push."""
        return outcome.needs_person and bool(outcome.head and self._remote)

    def ask_for_review(self, branch: str, change: Change, outcome: Outcome) -> None:
        """Request a review of the branch's pull request, or open the branch's issue."""

        def call(client: "Client") -> str:
            from judge_hook.github.handlers.review_call import call_for_review

            return call_for_review(client, self._setup, branch, change, outcome)

        if self._timeouts >= _MAX_TIMEOUTS:
            self._say(mask(f"did not ask for a review of {branch}: GitHub does not answer"))
            return
        message = self._call("ask for a review", POST_SECONDS, call)
        if message:
            self._calls.add(branch, str(outcome.head))
            self._say(message)

    @property
    def calls(self) -> dict[str, str]:
        """The branches for which this clone has asked for a review, each with the escalated commit."""
        return self._calls.heads() if self._remote else {}

    def find_call(self, branch: str) -> "OpenCall | None":
        """The hook's review request for a branch, if it is open and the Action has not taken it over."""

        def find(client: "Client") -> "OpenCall | None":
            from judge_hook.github.handlers.review_call import find_call

            call = find_call(client, self._setup, branch)
            if not call:
                self._calls.remove(branch)
            return call

        return None if self._timeouts else self._call("look for the call for a review", READ_SECONDS, find)

    def close_call(self, branch: str, outcome: Outcome) -> None:
        """Withdraw the hook's review request for a branch, since this outcome accepts the work."""

        def close(client: "Client") -> str:
            from judge_hook.github.handlers.review_call import close_call

            return close_call(client, self._setup, branch, outcome)

        message = self._call("close the call for a review", POST_SECONDS, close)
        if message:
            self._calls.remove(branch)
            self._say(message)

    def _issue_fields(self, number: int) -> list[str] | None:
        """An issue's text, id and criteria. A stored copy serves for a while, and when GitHub is down."""
        cache, key = Cache(self._setup.store), hash_of("issue", self._remote, number)
        copy: tuple[float, list[str] | None] = json.loads(cache.get(key) or "[0, null]")
        read_at, stored = copy
        if time.time() - read_at <= FRESH_SECONDS or self._has_failed:
            return stored
        fields = self._call(f"read issue {number}", READ_SECONDS, partial(_read_fields, number))
        if fields is None:
            return stored
        cache.put(key, json.dumps([time.time(), fields]))
        return fields

    def _call(self, to: str, seconds: int, work: Callable[["Client"], Value]) -> Value | None:
        """Do some work on GitHub within a time limit. Returns None without a token, or after any fault."""
        remote = self._remote
        token = remote and find_token(remote.host, self._setup.config.github.use_gh_login)
        if not remote or not token:
            return None
        from judge_hook.github.api.client import Client

        try:
            client = Client(remote.api_url, remote.repository, token, timeout=seconds, patience=0)
            return Job(lambda: work(client)).result(seconds)
        except TimeoutError:
            self._timeouts += 1
            self._say(f"could not {to}: GitHub did not answer within {seconds} s")
        except Exception as error:
            cause = str(error) if isinstance(error, JudgeError) else repr(error)
            self._say(mask(f"could not {to}: {cause}"))
        self._has_failed = True
        return None


def _read_fields(number: int, client: "Client") -> list[str]:
    from judge_hook.github.api.issues import read_issue
    from judge_hook.github.state.tasks import issue_task

    issue = read_issue(client, number)
    if not issue:
        return []
    task = issue_task(issue, whole=False)
    return [mask(task.text), task.id, mask(task.acceptance)]
