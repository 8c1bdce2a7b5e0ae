"""Fit a judge's turns into the time that the hook has left, with the verdict's time in reserve."""

from collections.abc import Callable

SCRIPT_SECONDS = 20.0
_SHORTEST_SCRIPT_SECONDS = 2.0
_SHORTEST_TURN_SECONDS = 1.0
_MARGIN = 1.25  # a verdict is longer than a request, and no two turns take the same time


class Pace:
    """Estimates how many more model calls fit in the time left.

    Each is expected to take a little longer than the slowest so far.
    """

    def __init__(self, seconds_left: Callable[[], float], slowest_turn: float, later_turns: int) -> None:
        """Start from the slowest turn so far. `later_turns` turns are reserved for another judge."""
        self._seconds_left = seconds_left
        self._slowest_turn = max(slowest_turn, _SHORTEST_TURN_SECONDS)
        self._later_turns = later_turns

    def record(self, seconds: float) -> None:
        """Record how long a turn took, for the estimate of later ones."""
        self._slowest_turn = max(self._slowest_turn, seconds)

    @property
    def turn_seconds(self) -> float:
        """The time to allow for one turn."""
        return self._slowest_turn * _MARGIN

    def has_time_for(self, turns: int) -> bool:
        """Whether this many more turns fit."""
        return self._seconds_left() >= (turns + self._later_turns) * self.turn_seconds

    def has_only_the_reserve(self) -> bool:
        """Whether the time is down to what was kept for the verdict."""
        return self._seconds_left() <= self.turn_seconds * _MARGIN

    def script_seconds(self, turns_after: int, runs: int = 1) -> float:
        """How long each of these runs of a script may take, one after another, before this many turns."""
        spare = self._seconds_left() - turns_after * self.turn_seconds
        return max(min(spare / runs, SCRIPT_SECONDS), _SHORTEST_SCRIPT_SECONDS)
