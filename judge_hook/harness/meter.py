"""Show how far a long run has come."""

from time import monotonic

from judge_hook.core.progress import Progress

_SECONDS_BETWEEN_LINES = 30
_SECONDS_BEFORE_ESTIMATES = 2


class Meter:
    """Reports the number of cases judged, and the time that the rest should take."""

    def __init__(self, total: int, progress: Progress) -> None:
        self._total = total
        self._progress = progress
        self._began = monotonic()
        self._last_line_at = self._began

    def show(self, done: int) -> None:
        """Update the status. Now and then, print it as a line too, since CI shows no status."""
        now = monotonic()
        elapsed = now - self._began
        text = f"{done:,} of {self._total:,} judged"
        if done and elapsed > _SECONDS_BEFORE_ESTIMATES:
            seconds_left = elapsed * (self._total - done) / done
            text += f", about {_duration(seconds_left)} left"
        self._progress.status(text)
        if now - self._last_line_at > _SECONDS_BETWEEN_LINES:
            self._last_line_at = now
            self._progress.say(text)


def _duration(seconds: float) -> str:
    return f"{seconds / 60:.0f} min" if seconds > 120 else f"{seconds:.0f} s"
