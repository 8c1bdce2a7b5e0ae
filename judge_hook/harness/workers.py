"""Work through a long stream of jobs, a few at a time."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from queue import Empty, SimpleQueue
from time import monotonic
from typing import TypeVar

from judge_hook.core.progress import Progress

Result = TypeVar("Result")
_SECONDS_BETWEEN_LINES = 30


def work_through(
    jobs: Iterable[Callable[[], Result]],
    total: int,
    width: int,
    stop: threading.Event,
    progress: Progress,
    resumable: bool,
) -> list[Result]:
    """Results in the order of finishing. Ctrl-C or an error sets `stop`; `resumable` jobs may then end."""
    waiting, lock = iter(jobs), threading.Lock()
    results: list[Result] = []
    errors: list[BaseException] = []
    ended: SimpleQueue[None] = SimpleQueue()
    running: set[object] = set()

    def work(name: object) -> None:
        try:
            while not stop.is_set():
                with lock:
                    job = next(waiting, None)
                if not job:
                    return
                results.append(job())
        except BaseException as error:
            errors.append(error)
            stop.set()
        finally:
            running.discard(name)
            ended.put(None)

    def wait(meter: _Meter) -> None:
        while running:  # not Thread.join, which an interrupt leaves believing that the thread has ended
            if not stop.is_set():
                meter.show(len(results))
            with suppress(Empty):
                ended.get(timeout=0.2)

    meter = _Meter(total, progress)
    try:
        for name in range(min(width, max(total, 1))):
            running.add(name)
            threading.Thread(target=work, args=(name,), daemon=True).start()
        wait(meter)
    except KeyboardInterrupt:
        stop.set()
        if resumable:
            progress.say("waiting for replies already paid for (Ctrl-C again drops them); rerun to resume")
            wait(meter)
        raise
    if errors:
        raise errors[0]
    return results


class _Meter:
    def __init__(self, total: int, progress: Progress) -> None:
        self._total, self._progress = total, progress
        self._began = self._said = monotonic()

    def show(self, done: int) -> None:
        now = monotonic()
        text = f"{done:,} of {self._total:,} judged"
        if done and now - self._began > 2:
            left = (now - self._began) * (self._total - done) / done
            text += f", about {left / 60:.0f} min left" if left > 120 else f", about {left:.0f} s left"
        self._progress.status(text)
        if now - self._said > _SECONDS_BETWEEN_LINES:  # CI has no terminal to show the status
            self._said = now
            self._progress.say(text)
