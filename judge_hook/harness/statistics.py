"""Rates with their intervals, and whether two runs differ by more than chance."""

import math
from typing import Self

from judge_hook.core.records import Record

_Z_95 = 1.959963984540054


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    """Wilson's 95% score interval for a rate. With no observations it is all of 0 to 1."""
    if not total:
        return 0.0, 1.0
    centre = count + _Z_95**2 / 2
    margin = _Z_95 * math.sqrt(count * (total - count) / total + _Z_95**2 / 4)
    scale = total + _Z_95**2
    # The ends are exact, which rounding would spoil.
    low = 0.0 if count == 0 else (centre - margin) / scale
    high = 1.0 if count == total else (centre + margin) / scale
    return low, high


def mcnemar_p(worse: int, better: int) -> float:
    """McNemar's exact test, two-sided: the chance of so uneven a split if flips go either way alike."""
    flips = worse + better
    binomial = 1  # the ways to choose `count` of the flips, each made from the last
    tail = 1
    for count in range(min(worse, better)):
        binomial = binomial * (flips - count) // (count + 1)
        tail += binomial
    return min(2 * tail / (1 << flips), 1.0)


class Share(Record):
    """A rate, as `count` of `total`, with its 95% interval."""

    count: int
    total: int
    rate: float | None
    low: float
    high: float

    @classmethod
    def of(cls, count: int, total: int) -> Self:
        """Work out the rate and its interval."""
        low, high = wilson_interval(count, total)
        rate = round(count / total, 6) if total else None
        return cls(count=count, total=total, rate=rate, low=round(low, 6), high=round(high, 6))

    def __str__(self) -> str:
        counted = f"{self.count:,} of {self.total:,}"
        if self.rate is None:
            return counted
        return f"{counted} ({self.rate:.1%}; 95% interval {self.low:.1%} to {self.high:.1%})"
