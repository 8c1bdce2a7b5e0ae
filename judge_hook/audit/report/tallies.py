"""Counts over runs: by judges, by model, by fault, by reason and by term."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Self, TypeVar

from pydantic import Field

from judge_hook.audit.report.agreement import pair_up, share_agreed
from judge_hook.audit.report.entries import CountedRound, Decision, Run, latest
from judge_hook.audit.terms.naming import VERDICTS
from judge_hook.core.records import Masked, Record
from judge_hook.harness.statistics import Share

Item = TypeVar("Item")
Key = TypeVar("Key")


class Verdicts(Record):
    """How many changes got each verdict."""

    accept: int
    reject: int
    escalate: int
    mean_score: float | None

    @classmethod
    def of(cls, changes: Collection[Run]) -> Self:
        """Count the verdicts of these runs, and average their scores."""
        counts = Counter(run.verdict for run in changes)
        return cls(
            accept=counts["accept"],
            reject=counts["reject"],
            escalate=counts["escalate"],
            mean_score=_mean(run.average for run in changes),
        )

    @property
    def total(self) -> int:
        """How many changes there are."""
        return self.accept + self.reject + self.escalate


class Cost(Record):
    """What some rounds took in calls, tokens and money."""

    calls: int
    cached_calls: int
    input_tokens: int
    output_tokens: int
    dollars: float | None = Field(description="Of the calls whose price is known; null if there is none")
    unpriced_calls: int

    @classmethod
    def of(cls, rounds: Collection[CountedRound]) -> Self:
        """Add these rounds up."""
        prices = [round_.cost for round_ in rounds if round_.cost is not None]
        unpriced = [round_ for round_ in rounds if round_.cost is None and round_.input_tokens]
        return cls(
            calls=sum(round_.calls for round_ in rounds),
            cached_calls=sum(round_.cached_calls for round_ in rounds),
            input_tokens=sum(round_.input_tokens for round_ in rounds),
            output_tokens=sum(round_.output_tokens for round_ in rounds),
            dollars=round(sum(prices), 6) if prices else None,
            unpriced_calls=sum(round_.calls for round_ in unpriced),
        )

    @property
    def tokens(self) -> int:
        """The sum of input and output tokens."""
        return self.input_tokens + self.output_tokens


class JudgesRow(Record):
    """The verdicts, agreement with people and cost of one set of judges."""

    model: Masked = Field(description="The first round's")
    prompt_version: Masked
    rubric_version: Masked
    verdicts: Verdicts
    agreement: Share
    cost: Cost


class ModelRow(Record):
    """Statistics on the rounds of one model in one role."""

    model: Masked
    mode: Masked
    accept: int
    improve: int
    reject: int
    faults: int
    mean_score: float | None
    mean_seconds: float | None
    cost: Cost


class FaultTally(Record):
    """How many rounds ended in one kind of fault."""

    code: Masked
    rounds: int


class Tally(Record):
    """How many changes have a reason or a term."""

    name: Masked
    changes: int


class TermTally(Tally):
    """How many changes fall under a concept of the thesaurus, and under each of its topics."""

    topics: list[Tally]


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Group items by a key, in their order. A key that no item has gives an empty list."""
    groups: dict[Key, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def rounds_of(runs: Iterable[Run]) -> list[CountedRound]:
    """List the rounds of all these runs."""
    return [round_ for run in runs for round_ in run.rounds]


def by_judges(runs: Sequence[Run], last_word: Mapping[str, Decision]) -> list[JudgesRow]:
    """Compute the statistics of each set of judges, the most recently used first.

    A change that two sets judged counts for both.
    """
    rows = []
    for judges, newest_first in grouped(reversed(runs), lambda run: run.judges).items():
        own = newest_first[::-1]
        row = JudgesRow(
            model=judges.model,
            prompt_version=judges.prompt_version,
            rubric_version=judges.rubric_version,
            verdicts=Verdicts.of(latest(own)),
            agreement=share_agreed(pair_up(own, last_word)),
            cost=Cost.of(rounds_of(own)),
        )
        rows.append(row)
    return rows


def by_model(rounds: Iterable[CountedRound]) -> list[ModelRow]:
    """Compute the statistics of each model in each role.

    A cached round repeats an earlier one, so it counts only under `cost`.
    """
    groups = grouped(rounds, lambda round_: (round_.model, round_.mode))
    rows = []
    for (model, mode), own in sorted(groups.items()):
        fresh = [round_ for round_ in own if round_.calls or not round_.cached_calls]
        counts = Counter(round_.verdict for round_ in fresh)
        row = ModelRow(
            model=model,
            mode=mode,
            accept=counts["accept"],
            improve=counts["improve"],
            reject=counts["reject"],
            faults=counts[None],
            mean_score=_mean(round_.average for round_ in fresh),
            mean_seconds=_mean(round_.seconds for round_ in fresh if round_.calls),
            cost=Cost.of(own),
        )
        rows.append(row)
    return rows


def by_fault(rounds: Iterable[CountedRound]) -> list[FaultTally]:
    """Count the rounds that gave no verdict by their fault's code, the commonest first."""
    ranked = _ranked(round_.fault for round_ in rounds if round_.fault)
    return [FaultTally(code=code, rounds=count) for code, count in ranked]


def by_reason(failed: Iterable[Run]) -> list[Tally]:
    """Count changes by reason code, the commonest first."""
    ranked = _ranked(reason for run in failed for reason in set(run.reasons))
    return [Tally(name=name, changes=count) for name, count in ranked]


def by_term(failed: Sequence[Run]) -> list[TermTally]:
    """Count changes by the concepts and topics that the judges' words fall under, the commonest first."""
    topics: dict[str, list[Tally]] = defaultdict(list)
    for label, count in _ranked(label for run in failed for label in run.terms):
        concept, _, topic = label.partition(":")
        if topic:
            topics[concept].append(Tally(name=topic, changes=count))

    concepts = _ranked(concept for run in failed for concept in _concepts_of(run))
    return [TermTally(name=concept, changes=count, topics=topics[concept]) for concept, count in concepts]


def _concepts_of(run: Run) -> set[str]:
    """Return a run's concepts, except the one for verdict words, which says nothing about the work."""
    return {label.partition(":")[0] for label in run.terms} - {VERDICTS}


def _ranked(names: Iterable[str]) -> list[tuple[str, int]]:
    """Each name with its count, the commonest first and then by the alphabet."""
    counts = Counter(names)
    return [(name, counts[name]) for name in sorted(counts, key=lambda name: (-counts[name], name))]


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(sum(known) / len(known), 3) if known else None
