"""Many requests to one model. Unlike a hook, a long run can afford to wait out a rate limit."""

import threading
from collections.abc import Callable
from time import monotonic

from judge_hook.core.progress import Progress
from judge_hook.core.records import Fault, Usage
from judge_hook.providers.base import Provider, ProviderFault, Request
from judge_hook.providers.calling import Answer, Caller, Deadline, Value
from judge_hook.providers.http import HttpFault

PATIENCE_SECONDS = 120  # of rate limits with no answer between them
FIRST_PAUSE_SECONDS = 1.0
FAULTS_IN_A_ROW = 20  # after these the model is taken to be down


class Pace:
    """When a request may start. A rate limit pauses all of them and halves their number; answers raise it."""

    def __init__(self, concurrency: int, per_minute: float | None, stop: threading.Event) -> None:
        self._most = concurrency
        self._allowed = float(concurrency)
        self._interval = 60 / per_minute if per_minute else 0
        self._stop = stop
        self._running = 0
        self._next_start = self._paused_until = 0.0
        self._limited_since: float | None = None
        self._changed = threading.Condition()

    def enter(self) -> None:
        with self._changed:
            while not self._stop.is_set():
                wait = max(self._next_start, self._paused_until) - monotonic()
                if wait <= 0 and self._running < int(self._allowed):
                    self._running += 1
                    self._next_start = monotonic() + self._interval
                    return
                self._changed.wait(min(wait, 0.2) if wait > 0 else 0.2)
        raise ProviderFault("the run was stopped", retry=False)

    def leave(self) -> None:
        with self._changed:
            self._running -= 1
            self._changed.notify_all()

    def answered(self) -> None:
        with self._changed:
            self._limited_since = None
            self._allowed = min(self._allowed + 1 / self._allowed, self._most)

    def limited(self, retry_after: float | None) -> bool:
        """False if waiting is no use."""
        with self._changed:
            now = monotonic()
            self._limited_since = self._limited_since or now
            waited = now - self._limited_since
            pause = max(retry_after, 0.05) if retry_after is not None else max(waited, FIRST_PAUSE_SECONDS)
            if waited + pause > PATIENCE_SECONDS:
                return False
            if now >= self._paused_until:  # requests that were refused together count once
                self._allowed = max(self._allowed / 2, 1)
            self._paused_until = max(self._paused_until, now + pause)
            return True


class PacedCaller(Caller):
    def __init__(self, provider: Provider, pace: Pace, progress: Progress) -> None:
        super().__init__(provider, Deadline(), _WithoutStatus(progress))
        self._pace = pace
        self._faults: list[Fault] = []

    def ask(self, request: Request, read: Callable[[str], Value], limit: float, doing: str) -> Answer[Value]:
        if len(faults := self._faults) >= FAULTS_IN_A_ROW:
            return Answer(faults[-1], Usage())
        answer = super().ask(request, read, limit, doing)
        if isinstance(answer.value, Fault) and answer.value.code != "invalid_reply":
            self._faults.append(answer.value)
        else:
            self._faults = []
        return answer

    def _attempt(
        self, request: Request, read: Callable[[str], Value], limit: float, spent: list[Usage]
    ) -> Value:
        while True:
            self._pace.enter()
            try:
                value = super()._attempt(request, read, limit, spent)
            except HttpFault as fault:
                if fault.status != 429 or not fault.retry:
                    raise
                if not self._pace.limited(fault.wait):
                    raise ProviderFault(str(fault), retry=False) from None
            else:
                self._pace.answered()
                return value
            finally:
                self._pace.leave()


class _WithoutStatus(Progress):
    """The status line belongs to the run, not to each request."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def say(self, text: str) -> None:
        self._progress.say(text)
