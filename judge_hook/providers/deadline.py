"""The time that a whole hook, or one attempt at a request, has left."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic


class Deadline:
    """A clock that starts when it is made. By default it never runs out."""

    def __init__(self, seconds: float = math.inf) -> None:
        self._seconds = seconds
        self._start = monotonic()
        self._least_slowness = 1.0
        self._pausing = threading.Lock()
        self._paused_at: float | None = None

    def left(self, slowness: float = 1, reserve: float = 0) -> float:
        """Count the real seconds that are left before the last `reserve` seconds.

        A model that is `slowness` times slower has that many times as long.
        """
        now = self._paused_at or monotonic()
        end = self._start + self._seconds * max(slowness, self._least_slowness)
        return end - reserve * slowness - now

    def stretch(self, slowness: float) -> None:
        """Extend the deadline, so that from now on every model has at least the time of one this slow."""
        self._least_slowness = max(self._least_slowness, slowness)

    def as_timeout(self) -> float:
        """Return the seconds left as a socket's time limit, which must be above zero."""
        return max(self.left(), 0.01)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock for a block, such as a model's download."""
        with self._pausing:
            began = self._paused_at = monotonic()
            try:
                yield
            finally:
                self._start += monotonic() - began
                self._paused_at = None
