"""Wrappers for long runs, which can afford to wait out a rate limit as a hook cannot."""

import threading
from dataclasses import replace
from time import monotonic

from judge_hook.core.records import Fault, Usage
from judge_hook.providers.model import Answer, Failure, Model, Result, Turn, Value

PATIENCE_SECONDS = 120  # of rate limits with no answer between them
FIRST_PAUSE_SECONDS = 1.0
FAULTS_IN_A_ROW = 20  # after these the model is taken to be down
_SHORTEST_PAUSE_SECONDS = 0.05
_POLL_SECONDS = 0.2


class Pace:
    """Decides when a request may start.

    A rate limit pauses all requests and halves how many may run. Answers raise it again.
    """

    def __init__(self, concurrency: int, per_minute: float | None, stop: threading.Event) -> None:
        self._most = concurrency
        self._allowed = float(concurrency)
        self._interval = 60 / per_minute if per_minute else 0
        self._stop = stop
        self._running = 0
        self._next_start = 0.0
        self._paused_until = 0.0
        self._limited_since: float | None = None
        self._changed = threading.Condition()

    def enter(self) -> bool:
        """Wait until a request may start. Returns False if the run is stopped first."""
        with self._changed:
            while not self._stop.is_set():
                wait = max(self._next_start, self._paused_until) - monotonic()
                if wait > 0:
                    self._changed.wait(min(wait, _POLL_SECONDS))
                elif self._running >= int(self._allowed):
                    self._changed.wait(_POLL_SECONDS)
                else:
                    self._running += 1
                    self._next_start = monotonic() + self._interval
                    return True
        return False

    def leave(self) -> None:
        """Note that a request has ended."""
        with self._changed:
            self._running -= 1
            self._changed.notify_all()

    def answered(self) -> None:
        """Note an answer, which lets a few more requests run at once."""
        with self._changed:
            self._limited_since = None
            self._allowed = min(self._allowed + 1 / self._allowed, self._most)

    def limited(self, retry_after: float | None) -> bool:
        """Note a rate limit, and pause all requests. Returns False if waiting is no use."""
        with self._changed:
            now = monotonic()
            self._limited_since = self._limited_since or now
            waited = now - self._limited_since
            if retry_after is None:
                pause = max(waited, FIRST_PAUSE_SECONDS)
            else:
                pause = max(retry_after, _SHORTEST_PAUSE_SECONDS)
            if waited + pause > PATIENCE_SECONDS:
                return False
            if now >= self._paused_until:  # requests that were refused together count once
                self._allowed = max(self._allowed / 2, 1)
            self._paused_until = max(self._paused_until, now + pause)
            return True


class Paced:
    """Starts requests at a set pace, and sends one again after a rate limit."""

    def __init__(self, inner: Model, pace: Pace) -> None:
        self.info = inner.info
        self._inner = inner
        self._pace = pace

    def ask(self, turn: Turn[Value]) -> Result[Value]:
        """Take the turn. The result's usage includes the requests that were turned away."""
        spent: list[Usage] = []
        while self._pace.enter():
            try:
                result = self._inner.ask(turn)
                spent.append(result.usage)
                result = replace(result, usage=Usage.total(spent))
                if isinstance(result, Answer):
                    self._pace.answered()
                if not isinstance(result, Failure) or not result.rate_limited:
                    return result
                if not self._pace.limited(result.wait):
                    return replace(result, retry=False)
            finally:
                self._pace.leave()
        stopped = Fault(code="provider_error", message="the run was stopped")
        return Failure(stopped, Usage.total(spent))


class CircuitBreaker:
    """Stops asking a model that has been down for many turns in a row."""

    def __init__(self, inner: Model) -> None:
        self.info = inner.info
        self._inner = inner
        self._outages: list[Fault] = []

    def ask(self, turn: Turn[Value]) -> Result[Value]:
        """Take the turn, or repeat the last fault if the model is taken to be down."""
        outages = self._outages
        if len(outages) >= FAULTS_IN_A_ROW:
            return Failure(outages[-1])
        result = self._inner.ask(turn)
        if isinstance(result, Failure) and result.shows_outage:
            self._outages.append(result.fault)
        else:
            self._outages = []
        return result
