"""A model that really calls its provider, once for each turn and within the time limits."""

import threading
from time import monotonic

from judge_hook.core.progress import Progress
from judge_hook.core.records import Fault, Usage
from judge_hook.core.threads import Job
from judge_hook.providers.base import Provider, ProviderFault
from judge_hook.providers.deadline import Deadline
from judge_hook.providers.model import Failure, ModelInfo, Result, Turn, Value
from judge_hook.providers.reading import result_of

HOOK_CONCURRENCY = 36


class Live:
    """A model that sends each turn to its provider once, with no retry.

    `concurrency` bounds the requests under way, unless the provider has its own limit.
    """

    def __init__(
        self, provider: Provider, deadline: Deadline, progress: Progress, concurrency: int = HOOK_CONCURRENCY
    ) -> None:
        self.info = ModelInfo.of(provider)
        self._provider = provider
        self._deadline = deadline
        self._progress = progress
        self._slots = threading.Semaphore(provider.capacity.concurrency or concurrency)

    def ask(self, turn: Turn[Value]) -> Result[Value]:
        """Send the turn's request, and read the reply."""
        try:
            with self._deadline.paused():
                self._provider.prepare(self._progress)
        except ProviderFault as error:
            return Failure(Fault(code=error.code, message=str(error)))

        slowness = self.info.capacity.slowness
        with self._slots:
            timeout = min(turn.seconds * slowness, self._deadline.left(slowness, turn.reserve))
            if timeout <= 0:
                return Failure(Fault(code="timeout", message="the hook's time was used up"), of_request=True)
            if turn.status:
                self._progress.status(turn.status)
            return self._attempt(turn, timeout)

    def _attempt(self, turn: Turn[Value], timeout: float) -> Result[Value]:
        began = monotonic()
        # In a thread, since no socket's time limit covers a slow name look-up.
        job = Job(lambda: self._provider.complete(turn.request, timeout))
        try:
            completion = job.result(timeout)
        except TimeoutError:
            fault = Fault(code="timeout", message=f"no answer within {round(timeout, 1):g} s")
            return Failure(fault, _one_call(Usage(), began), retry=True)
        except ProviderFault as error:
            return Failure.of(error, _one_call(Usage(), began))
        timed = completion._replace(usage=_one_call(completion.usage, began))
        return result_of(timed, turn, self.info.name)


def _one_call(usage: Usage, began: float) -> Usage:
    return usage.model_copy(update={"calls": 1, "seconds": round(monotonic() - began, 3)})
