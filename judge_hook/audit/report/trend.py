"""Verdicts and cost over time. Days are UTC's, and weeks start on Monday."""

from collections.abc import Sequence
from datetime import UTC, date, timedelta
from typing import Literal

from judge_hook.audit.report.entries import UNDATED, Run
from judge_hook.audit.report.tallies import Cost, Verdicts, grouped, rounds_of
from judge_hook.core.records import Record

Unit = Literal["day", "week", "month"]
MAX_PERIODS = 36
_MOST_DAYS_OR_WEEKS = 32  # a longer time is counted in the next larger unit


class Period(Record):
    """One day, week or month."""

    start: date
    verdicts: Verdicts
    cost: Cost


class Trend(Record):
    """Verdicts and cost for each recent day, week or month, the oldest first."""

    unit: Unit
    periods: list[Period]


def trend_of(runs: Sequence[Run], changes: Sequence[Run]) -> Trend:
    """Count the changes and the cost of all runs by period. Empty periods between others are kept."""
    dated = [run for run in runs if run.time != UNDATED]
    if not dated:
        return Trend(unit="day", periods=[])
    unit = _unit_for(dated[-1].time - dated[0].time)

    def period_of(run: Run) -> date:
        return _start_of(run.time.astimezone(UTC).date(), unit)

    runs_by_period, changes_by_period = grouped(dated, period_of), grouped(changes, period_of)
    periods = []
    for start in _last_starts(period_of(dated[0]), period_of(dated[-1]), unit):
        cost = Cost.of(rounds_of(runs_by_period[start]))
        periods.append(Period(start=start, verdicts=Verdicts.of(changes_by_period[start]), cost=cost))
    return Trend(unit=unit, periods=periods)


def _unit_for(span: timedelta) -> Unit:
    if span < timedelta(days=_MOST_DAYS_OR_WEEKS):
        return "day"
    if span < timedelta(weeks=_MOST_DAYS_OR_WEEKS):
        return "week"
    return "month"


def _start_of(day: date, unit: Unit) -> date:
    if unit == "week":
        return day - timedelta(days=day.weekday())
    if unit == "month":
        return day.replace(day=1)
    return day


def _last_starts(first: date, last: date, unit: Unit) -> list[date]:
    """List the first day of each period from `first` to `last`, keeping only the latest `MAX_PERIODS`."""
    starts = [last]
    while starts[-1] > first and len(starts) < MAX_PERIODS:
        starts.append(_start_of(starts[-1] - timedelta(days=1), unit))
    return starts[::-1]
