"""Daemon threads: unlike a thread pool's, they do not hold up Ctrl-C or the exit."""

import threading
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Job(Generic[Result]):
    def __init__(self, work: Callable[[], Result]) -> None:
        self._error: BaseException | None = None
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def _run(self, work: Callable[[], Result]) -> None:
        try:
            self._result = work()
        except BaseException as error:
            self._error = error

    def result(self, timeout: float = float("inf")) -> Result:
        """The work's result or error; TimeoutError if it is still running after `timeout` seconds."""
        end = time.monotonic() + timeout
        while self._thread.is_alive():
            if (left := end - time.monotonic()) <= 0:
                raise TimeoutError
            self._thread.join(min(left, 0.2))  # a long join is deaf to Ctrl-C on Windows
        if self._error:
            raise self._error
        return self._result


def run_all(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Run `work` on every item at once; results keep the items' order."""
    if len(items := list(items)) == 1:
        return [work(items[0])]
    jobs = [Job(partial(work, item)) for item in items]
    return [job.result() for job in jobs]
