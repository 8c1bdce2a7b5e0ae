"""Run work in daemon threads, which do not hold up Ctrl-C or the exit as a pool's do."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Sized
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_POLL_SECONDS = 0.2  # on Windows, a longer wait is deaf to Ctrl-C


class Job(Generic[Result]):
    """One piece of work, started at once in a thread of its own."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._error: BaseException | None = None
        # Not Thread.join: after an interrupt, it believes that the thread has ended.
        self._ended = threading.Event()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[[], Result]) -> None:
        try:
            self._result = work()
        except BaseException as error:
            self._error = error
        finally:
            self._ended.set()

    def wait(self, timeout: float) -> bool:
        """Wait for up to `timeout` seconds, and say whether the work has ended."""
        end = time.monotonic() + timeout
        while not self._ended.is_set():
            left = end - time.monotonic()
            if left <= 0:
                return False
            self._ended.wait(min(left, _POLL_SECONDS))
        return True

    def result(self, timeout: float = math.inf) -> Result:
        """Return the work's result, or raise its error.

        Raises TimeoutError after `timeout` seconds. The work then goes on unwatched.
        """
        if not self.wait(timeout):
            raise TimeoutError
        if self._error:
            raise self._error
        return self._result


def run_all(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    width: int | None = None,
    *,
    stop: threading.Event | None = None,
    on_wait: Callable[[int], None] | None = None,
    on_interrupt: Callable[[], None] | None = None,
) -> list[Result]:
    """Run `work` on the items, `width` at a time, and return the results in order.

    With no `width`, all run at once. Items are read only as they are needed.
    Once `stop` is set no further item starts, and the results so far are returned.
    An error or Ctrl-C sets it. An error is raised when the running items have ended.
    Ctrl-C is raised at once, unless there is an `on_interrupt`: that is called, and
    the running items are then waited for.
    `on_wait` is told several times a second how many items are done.
    """
    if width is None:
        items = list(items)
        width = len(items)
    if isinstance(items, Sized):
        width = min(width, len(items))
    queue = _Queue(work, items, stop or threading.Event())
    if width == 1 and not (on_wait or on_interrupt):
        queue.drain()
        return queue.results()

    workers: list[Job[None]] = []
    try:
        for _ in range(width):
            workers.append(Job(queue.drain))
        for worker in workers:
            _watch(worker, queue, on_wait)
    except KeyboardInterrupt:
        queue.stop.set()
        if on_interrupt:
            on_interrupt()
            for worker in workers:
                worker.wait(math.inf)
        raise
    for worker in workers:
        worker.result()
    return queue.results()


class _Queue(Generic[Item, Result]):
    """The items that wait for a thread, and the results of those that are done."""

    def __init__(self, work: Callable[[Item], Result], items: Iterable[Item], stop: threading.Event) -> None:
        self.stop = stop
        self.done: dict[int, Result] = {}
        self._work = work
        self._waiting = enumerate(items)
        self._lock = threading.Lock()

    def drain(self) -> None:
        """Work on one item after another, until none is left or `stop` is set."""
        try:
            while not self.stop.is_set():
                with self._lock:
                    entry = next(self._waiting, None)
                if entry is None:
                    return
                position, item = entry
                self.done[position] = self._work(item)
        except BaseException:
            self.stop.set()
            raise

    def results(self) -> list[Result]:
        return [self.done[position] for position in sorted(self.done)]


def _watch(worker: Job[None], queue: _Queue[Item, Result], on_wait: Callable[[int], None] | None) -> None:
    while True:
        if on_wait and not queue.stop.is_set():
            on_wait(len(queue.done))
        if worker.wait(_POLL_SECONDS):
            return
