"""The hook's link to GitHub. It loads no library unless it must, and no fault here reaches a verdict."""

import json
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from judge_hook.core.change import Change
from judge_hook.core.errors import JudgeError
from judge_hook.core.hashing import hash_of
from judge_hook.core.records import Outcome
from judge_hook.core.threads import Job
from judge_hook.git.task import Task, linked_issue
from judge_hook.github.remote import find_token, github_remote
from judge_hook.secrets.masking import mask
from judge_hook.setup import Setup
from judge_hook.store.cache import Cache

if TYPE_CHECKING:
    from judge_hook.github.client import Client

READ_SECONDS = 3
POST_SECONDS = 10
FRESH_SECONDS = 600
Value = TypeVar("Value")


class Link:
    def __init__(self, url: str, setup: Setup, say: Callable[[str], None]) -> None:
        self._remote, self._setup, self._say = github_remote(url), setup, say
        self._down, self._timeouts = False, 0

    def _errand(self, to: str, seconds: int, work: Callable[["Client"], Value]) -> Value | None:
        remote = self._remote
        if not remote or not (token := find_token(remote.host, self._setup.config.github.use_gh_login)):
            return None
        from judge_hook.github.client import Client

        try:
            client = Client(remote.api_url, remote.repository, token, timeout=seconds, patience=0)
            return Job(lambda: work(client)).result(seconds)
        except TimeoutError:
            self._timeouts += 1
            self._say(f"could not {to}: GitHub did not answer within {seconds} s")
        except Exception as error:
            self._say(mask(f"could not {to}: {error if isinstance(error, JudgeError) else repr(error)}"))
        self._down = True
        return None

    def completed(self, task: Task, change: Change) -> Task:
        """With no task given, the linked issue. A stored copy serves for a while, and if GitHub is down."""
        number = self._remote and linked_issue("\n".join(commit.message for commit in change.commits))
        if not number or task.text or task.acceptance:
            return task
        cache, key = Cache(self._setup.store), hash_of("issue", self._remote, number)
        read_at, fields = json.loads(cache.get(key) or "[0, null]")
        if time.time() - read_at > FRESH_SECONDS and not self._down:
            found = self._errand(f"read issue {number}", READ_SECONDS, lambda client: _fields(client, number))
            if found is not None:
                cache.put(key, json.dumps([time.time(), fields := found]))
        return Task(fields[0], task.id or fields[1], fields[2], whole=False) if fields else task

    def would_escalate(self, outcome: Outcome) -> bool:
        wanted = outcome.verdict == "escalate" and not outcome.shadow and "no_model" not in outcome.reasons
        return bool(wanted and outcome.head and self._remote)

    def escalate(self, branch: str, change: Change, outcome: Outcome) -> None:
        def call(client: "Client") -> str:
            from judge_hook.github.hook import call_for_review

            return call_for_review(client, self._setup, branch, change, outcome)

        if self._timeouts > 1:  # or a push of many branches would wait once for each
            self._say(f"did not ask for a review of {branch}: GitHub does not answer")
        elif done := self._errand("ask for a review", POST_SECONDS, call):
            self._say(done)


def _fields(client: "Client", number: int) -> list[str]:
    from judge_hook.github.tasks import issue_task, read_issue

    if not (issue := read_issue(client, number)):
        return []
    task = issue_task(issue, whole=False)
    return [mask(task.text), task.id, mask(task.acceptance)]
