"""Let a second model answer while the first one is down."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import monotonic

from judge_hook.core.records import Fault, Usage
from judge_hook.core.threads import Job
from judge_hook.providers.deadline import Deadline
from judge_hook.providers.live import HOOK_CONCURRENCY
from judge_hook.providers.model import Answer, Failure, Model, Result, Turn, Value

DOWN_SECONDS = 600  # after this long, a model that was down is tried again
_POLL_SECONDS = 0.05
_SILENT = Fault(code="timeout", message="no answer in its share of the hook's time")


class Outage:
    """Whether one model is down. All chunks and turns of a command share it."""

    def __init__(self, concurrency: int | None) -> None:
        # Turns queue here and not in `Live`, so each hears of an outage before it is sent.
        self.slots = threading.Semaphore(concurrency or HOOK_CONCURRENCY)
        self._fault: Fault | None = None
        self._since = 0.0

    @property
    def fault(self) -> Fault | None:
        """The fault that showed the model to be down, or None if it is taken to be up."""
        return self._fault if monotonic() - self._since < DOWN_SECONDS else None

    def begin(self, fault: Fault) -> None:
        """Take the model to be down."""
        self._fault, self._since = fault, monotonic()

    def end(self) -> None:
        """Take the model to be up."""
        self._fault = None


class Fallback:
    """A model that asks `first`, or `second` once `first` is down. Each conversation needs its own.

    `cut_for` is the chunk size that the conversation was made for. `tell` takes a note
    for the outcome.
    """

    def __init__(
        self,
        first: Model,
        second: Model,
        outage: Outage,
        deadline: Deadline,
        cut_for: int,
        tell: Callable[[str], None],
    ) -> None:
        self.info = second.info if outage.fault else first.info  # of the one that is answering
        self._first, self._second = first, second
        self._outage = outage
        self._deadline = deadline
        self._cut_for = cut_for
        self._tell = tell

    def ask(self, turn: Turn[Value]) -> Result[Value]:
        """Take the turn. The result's usage covers both models."""
        known = self._outage.fault
        if known:
            return self._after_failure(Failure(known, retry=True), turn)
        job = Job(partial(self._ask_first, turn))
        if not self._ends_in_its_share(job, turn):
            return self._beside(job, turn)
        result = job.result()
        if isinstance(result, Failure) and result.shows_outage:
            return self._after_failure(result, turn)
        self.info = self._first.info
        return result

    def _ask_first(self, turn: Turn[Value]) -> Result[Value]:
        with self._outage.slots:
            known = self._outage.fault
            if known:
                return Failure(known, retry=True)
            result = self._first.ask(replace(turn, has_fallback=True))
            if isinstance(result, Failure) and result.shows_outage and result.usage.calls:
                self._outage.begin(result.fault)
            return result

    def _ends_in_its_share(self, job: Job[Result[Value]], turn: Turn[Value]) -> bool:
        """Wait for the first model's call, and return whether it ended in time.

        The wait leaves enough for one turn of the second model, or half the time left if that is less.
        """
        slowness = self._second.info.capacity.slowness
        slowest = max(self._first.info.capacity.slowness, slowness)

        def seconds_left() -> float:
            return self._deadline.left(slowest) - turn.reserve * slowness

        kept = min(turn.seconds * slowness, seconds_left() / 2)
        while not job.wait(_POLL_SECONDS):
            if kept > 0 and seconds_left() <= kept:
                return False
        return True

    def _beside(self, job: Job[Result[Value]], turn: Turn[Value]) -> Result[Value]:
        """Ask the second model while the first model's call continues, since the first may only be slow."""
        self._outage.begin(_SILENT)
        second = self._ask_second(turn)
        if isinstance(second, Answer) and not job.wait(0):
            return self._outcome(Failure(_SILENT, Usage(calls=1)), second)
        first = job.result()
        if isinstance(first, Failure) and first.shows_outage:
            return self._outcome(first, second)
        return self._recovered(first, second.usage)

    def _after_failure(self, first: Failure, turn: Turn[Value]) -> Result[Value]:
        """Ask the second model after the first has failed.

        If the second is down too, the first gets the retry that it missed.
        """
        second = self._ask_second(turn)
        missed_an_attempt = first.retry and first.usage.calls < 2
        if isinstance(second, Failure) and second.shows_outage and missed_an_attempt:
            again = self._first.ask(replace(turn, has_fallback=True))
            if not (isinstance(again, Failure) and again.shows_outage):
                return self._recovered(again, Usage.total([first.usage, second.usage]))
            first = replace(first, usage=Usage.total([first.usage, again.usage]))
        return self._outcome(first, second)

    def _ask_second(self, turn: Turn[Value]) -> Result[Value]:
        first, second = self._first.info, self._second.info
        self.info = second
        self._deadline.stretch(first.capacity.slowness)  # the wait for a slow model was allowed
        chunk_chars = second.capacity.chunk_chars
        size = sum(len(message.text) for message in turn.request.messages)
        if self._cut_for > chunk_chars and size > chunk_chars:
            return Failure(Fault(code="too_large", message="it cannot read this much at once"))
        return self._second.ask(replace(turn, status=turn.status.replace(first.name, second.name)))

    def _recovered(self, first: Result[Value], also_spent: Usage) -> Result[Value]:
        """Go back to the first model, which has replied after all."""
        self._outage.end()
        self.info = self._first.info
        return _with_lost(first, also_spent)

    def _outcome(self, first: Failure, second: Result[Value]) -> Result[Value]:
        """Build the turn's result from the second model's, and report that the first model was down."""
        down = f"{self._first.info.name} is down ({first.fault.message})"
        fallback = f"the fallback {self._second.info.name}"
        if not isinstance(second, Failure):
            self._tell(f"{down}, so {fallback} answered")
            return _with_lost(second, first.usage)
        # The first model's fault decides what follows, as it would without a fallback.
        was_not_asked = second.fault.code in ("budget_spent", "too_large")
        code = second.fault.code if was_not_asked else first.fault.code
        fault = Fault(code=code, message=f"{down}, and {fallback} failed: {second.fault.message}")
        return Failure(fault, Usage.total([first.usage, second.usage]))


def _with_lost(result: Result[Value], lost: Usage) -> Result[Value]:
    """Add to a result the usage of the model whose reply was not used.

    Its seconds are left out, since a judge paces its further turns by them.
    """
    return replace(result, usage=Usage.total([lost.model_copy(update={"seconds": 0}), result.usage]))
