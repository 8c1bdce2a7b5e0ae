"""Asking a model: the time limits, the one retry and the usage, the same for every provider."""

import math
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import monotonic, sleep
from typing import Generic, TypeVar

from judge_hook.core.progress import Progress
from judge_hook.core.records import Fault, Usage
from judge_hook.core.threads import Job
from judge_hook.providers.base import Completion, Provider, ProviderFault, Request

BACK_OFF_SECONDS = 1.0
Value = TypeVar("Value")


class InvalidReply(Exception):
    pass


@dataclass
class Answer(Generic[Value]):
    value: Value | Fault
    usage: Usage


class Deadline:
    """The time that a whole hook has. It does not run while a model is downloaded or loaded."""

    def __init__(self, seconds: float = math.inf) -> None:
        self.seconds = seconds
        self._start = monotonic()
        self._preparing = threading.Lock()

    def left(self, slowness: float) -> float:
        return self._start + self.seconds * slowness - monotonic()

    def excusing(self, work: Callable[[], None]) -> None:
        with self._preparing:
            began = monotonic()
            try:
                work()
            finally:
                self._start += monotonic() - began


class Caller:
    """One model, asked by any number of threads."""

    def __init__(self, provider: Provider, deadline: Deadline, progress: Progress) -> None:
        self.provider, self._deadline, self._progress = provider, deadline, progress
        self._slots = threading.Semaphore(provider.concurrency)

    def ask(self, request: Request, read: Callable[[str], Value], limit: float, doing: str) -> Answer[Value]:
        """`read` raises InvalidReply. `limit` is the wall-clock time of each of the two attempts."""
        spent: list[Usage] = []
        limit *= self.provider.slowness
        try:
            self._deadline.excusing(partial(self.provider.prepare, self._progress))
            with self._slots:
                self._progress.status(doing)
                try:
                    value = self._attempt(request, read, limit, spent)
                except ProviderFault as fault:
                    self._wait_for_retry(fault, limit)
                    self._progress.status(f"{doing}, second try")
                    value = self._attempt(request, read, limit, spent)
        except ProviderFault as fault:
            return Answer(Fault(code=fault.code, message=str(fault)), Usage.total(spent))
        return Answer(value, Usage.total(spent))

    def _wait_for_retry(self, fault: ProviderFault, limit: float) -> None:
        back_off = BACK_OFF_SECONDS if fault.code == "provider_error" else 0
        wait = back_off if fault.wait is None else fault.wait
        if (
            not fault.retry
            or wait > max(limit, back_off)
            or wait >= self._deadline.left(self.provider.slowness)
        ):
            raise fault
        sleep(wait)

    def _attempt(
        self, request: Request, read: Callable[[str], Value], limit: float, spent: list[Usage]
    ) -> Value:
        timeout = min(limit, self._deadline.left(self.provider.slowness))
        if timeout <= 0:
            raise ProviderFault("the hook's time was used up", "timeout", retry=False)
        began, usage = monotonic(), Usage()
        try:
            completion = Job(partial(self.provider.complete, request, timeout)).result(timeout)
            usage = completion.usage
            _check_whole(request, completion)
            return read(completion.text)
        except TimeoutError:
            raise ProviderFault(f"no answer within {round(timeout, 1):g} s", "timeout") from None
        except InvalidReply as error:
            raise ProviderFault(str(error), "invalid_reply") from None
        finally:
            spent.append(usage.model_copy(update={"calls": 1, "seconds": monotonic() - began}))


def _check_whole(request: Request, completion: Completion) -> None:
    """Some servers silently drop what does not fit their context; only the token count gives it away."""
    if completion.flaw:
        raise InvalidReply(completion.flaw)
    counted = completion.usage.input_tokens
    prompt = request.system + request.user
    if counted < 500 or counted * 3 > len(prompt):  # no context is that small; no tokenizer is that thrifty
        return
    pieces = re.subn(r"\w+|[^\w\s]+", "", prompt)[1]
    at_a_usual_limit = abs(counted - 2 ** round(math.log2(counted))) <= 4
    if pieces > 1500 and counted < pieces * (0.9 if at_a_usual_limit else 0.5):
        message = f"the server read only {counted:,} tokens of a longer prompt; raise its context size"
        raise ProviderFault(message, retry=False)
