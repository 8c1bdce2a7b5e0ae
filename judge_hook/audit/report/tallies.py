"""Counts over runs: by period, by judges, by model, and by reason."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import UTC, date, timedelta
from typing import Literal, Self, TypeVar

from pydantic import Field

from judge_hook.audit.report.agreement import pair_up, share_agreed
from judge_hook.audit.report.entries import UNDATED, Decision, Reading, Run
from judge_hook.audit.terms.naming import VERDICTS
from judge_hook.core.records import Masked, Record
from judge_hook.harness.statistics import Share

Item = TypeVar("Item")
Key = TypeVar("Key")
Unit = Literal["day", "week", "month"]
MAX_PERIODS = 36


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def latest(runs: Iterable[Run]) -> list[Run]:
    """Each change's last run, in the order given."""
    last: dict[str, Run] = {}
    for run in runs:
        last.pop(run.digest, None)
        last[run.digest] = run
    return list(last.values())


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(sum(known) / len(known), 3) if known else None


class Verdicts(Record):
    accept: int
    reject: int
    escalate: int
    mean_score: float | None

    @classmethod
    def of(cls, changes: Collection[Run]) -> Self:
        counts = Counter(run.verdict for run in changes)
        mean = _mean(run.average for run in changes)
        return cls(
            accept=counts["accept"], reject=counts["reject"], escalate=counts["escalate"], mean_score=mean
        )

    @property
    def total(self) -> int:
        return self.accept + self.reject + self.escalate


class Cost(Record):
    calls: int
    cached_calls: int
    input_tokens: int
    output_tokens: int
    dollars: float | None = Field(description="Of the calls whose price is known; null if there is none")
    unpriced_calls: int

    @classmethod
    def of(cls, rounds: Collection[Reading]) -> Self:
        prices = [one.cost for one in rounds if one.cost is not None]
        return cls(
            calls=sum(one.calls for one in rounds),
            cached_calls=sum(one.cached_calls for one in rounds),
            input_tokens=sum(one.input_tokens for one in rounds),
            output_tokens=sum(one.output_tokens for one in rounds),
            dollars=round(sum(prices), 6) if prices else None,
            unpriced_calls=sum(one.calls for one in rounds if one.cost is None and one.input_tokens),
        )


def rounds_of(runs: Iterable[Run]) -> list[Reading]:
    return [one for run in runs for one in run.rounds]


class Period(Record):
    start: date
    verdicts: Verdicts
    cost: Cost


class Trend(Record):
    unit: Unit
    periods: list[Period]


def trend(runs: Sequence[Run], changes: Sequence[Run]) -> Trend:
    """The last periods, with the empty ones between them. Days are UTC's, and weeks start on Monday."""
    if not (dated := [run for run in runs if run.time != UNDATED]):
        return Trend(unit="day", periods=[])
    days = (dated[-1].time - dated[0].time).days
    unit: Unit = "day" if days < 32 else "week" if days < 7 * 32 else "month"

    def start_of(day: date) -> date:
        return day - timedelta(0 if unit == "day" else day.weekday() if unit == "week" else day.day - 1)

    def period_of(run: Run) -> date:
        return start_of(run.time.astimezone(UTC).date())

    paid, judged = grouped(dated, period_of), grouped(changes, period_of)
    starts, first = [period_of(dated[-1])], period_of(dated[0])
    while starts[-1] > first and len(starts) < MAX_PERIODS:
        starts.append(start_of(starts[-1] - timedelta(1)))
    periods = [
        Period(start=start, verdicts=Verdicts.of(judged[start]), cost=Cost.of(rounds_of(paid[start])))
        for start in reversed(starts)
    ]
    return Trend(unit=unit, periods=periods)


class JudgesRow(Record):
    model: Masked = Field(description="The first round's")
    prompt_version: Masked
    rubric_version: Masked
    verdicts: Verdicts
    agreement: Share
    cost: Cost


def by_judges(runs: Sequence[Run], last_word: Mapping[str, Decision]) -> list[JudgesRow]:
    """The last used first. A change that two of them judged counts once for each."""
    return [
        JudgesRow(
            **judges._asdict(),
            verdicts=Verdicts.of(latest(own[::-1])),
            agreement=share_agreed(pair_up(own[::-1], last_word)),
            cost=Cost.of(rounds_of(own)),
        )
        for judges, own in grouped(reversed(runs), lambda run: run.judges).items()
    ]


class ModelRow(Record):
    model: Masked
    mode: Masked
    accept: int
    improve: int
    reject: int
    faults: int
    mean_score: float | None
    mean_seconds: float | None
    cost: Cost


def by_model(rounds: Iterable[Reading]) -> list[ModelRow]:
    """A round answered from the cache repeats an earlier one, so it shows only under `cost`."""
    rows = []
    for (model, mode), own in sorted(grouped(rounds, lambda one: (one.model, one.mode)).items()):
        fresh = [one for one in own if one.calls or not one.cached_calls]
        counts = Counter(one.verdict for one in fresh)
        rows.append(
            ModelRow(
                model=model,
                mode=mode,
                accept=counts["accept"],
                improve=counts["improve"],
                reject=counts["reject"],
                faults=counts[None],
                mean_score=_mean(one.average for one in fresh),
                mean_seconds=_mean(one.seconds for one in fresh if one.calls),
                cost=Cost.of(own),
            )
        )
    return rows


class Tally(Record):
    name: Masked
    changes: int


class TermTally(Tally):
    topics: list[Tally]


def _ranked(names: Iterable[str]) -> list[tuple[str, int]]:
    return sorted(Counter(names).items(), key=lambda counted: (-counted[1], counted[0]))


def by_reason(failed: Iterable[Run]) -> list[Tally]:
    ranked = _ranked(reason for run in failed for reason in set(run.reasons))
    return [Tally(name=name, changes=count) for name, count in ranked]


def by_term(failed: Sequence[Run]) -> list[TermTally]:
    concepts = _ranked(name for run in failed for name in {term.partition(":")[0] for term in run.terms})
    topics = grouped(
        _ranked(term for run in failed for term in run.terms if ":" in term),
        lambda counted: counted[0].partition(":")[0],
    )
    return [
        TermTally(
            name=concept,
            changes=total,
            topics=[Tally(name=term.partition(":")[2], changes=count) for term, count in topics[concept]],
        )
        for concept, total in concepts
        if concept != VERDICTS
    ]
