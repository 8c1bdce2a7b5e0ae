"""The one retry that every turn gets."""

from dataclasses import replace
from time import sleep

from judge_hook.core.records import Usage
from judge_hook.providers.deadline import Deadline
from judge_hook.providers.model import Failure, Model, Result, Turn, Value

BACK_OFF_SECONDS = 1.0
_LONGEST_PAUSE_WITH_FALLBACK = 5.0


class Retrying:
    """Asks a second time after a failure that may pass, if there is time."""

    def __init__(self, inner: Model, deadline: Deadline) -> None:
        self.info = inner.info
        self._inner = inner
        self._deadline = deadline

    def ask(self, turn: Turn[Value]) -> Result[Value]:
        """Take the turn. The result's usage covers both attempts."""
        first = self._inner.ask(turn)
        if not isinstance(first, Failure) or not first.retry:
            return first
        pause = _pause_after(first)
        if turn.has_fallback and (first.fault.code == "timeout" or pause > _LONGEST_PAUSE_WITH_FALLBACK):
            return first
        if not self._can_afford(pause, turn):
            return first
        sleep(pause)
        status = f"{turn.status}, second try" if turn.status else ""
        second = self._inner.ask(replace(turn, attempt=turn.attempt + 1, status=status))
        return replace(second, usage=Usage.total([first.usage, second.usage]))

    def _can_afford(self, pause: float, turn: Turn[Value]) -> bool:
        slowness = self.info.capacity.slowness
        longest_pause = max(turn.seconds * slowness, BACK_OFF_SECONDS)
        return pause <= longest_pause and pause < self._deadline.left(slowness, turn.reserve)


def _pause_after(failure: Failure) -> float:
    if failure.wait is not None:
        return failure.wait
    return BACK_OFF_SECONDS if failure.fault.code == "provider_error" else 0
