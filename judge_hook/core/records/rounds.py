"""One judge's pass over one chunk, as the log keeps it."""

from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import Field

from judge_hook.core.records.base import Entry, Masked, Record
from judge_hook.core.records.findings import Defect

RoundVerdict = Literal["accept", "reject", "improve"]
Mode = Literal["quick", "deep", "tiebreaker"]
FaultCode = Literal[
    "no_model",
    "no_verdict",
    "invalid_reply",
    "timeout",
    "provider_error",
    "refused",
    "budget_spent",
    "too_large",
]
Scores = dict[str, int | float]


class Requirement(Record):
    """One thing that a whole task asks for, and where the work does it."""

    text: Masked
    met: bool
    path: Masked | None = None
    line: int | None = None


class Lookup(Record):
    """Something that a judge asked to see or to run."""

    turn: int
    tool: Masked
    subject: Masked = Field(description="The path and lines, the text searched for, or the script")
    error: Masked = ""


class Usage(Record):
    """What model calls took, in tokens, time and money."""

    calls: int = 0
    cached_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    cost: float | None = Field(
        default=None, description="US dollars; null unless every call's price is known"
    )

    @classmethod
    def total(cls, parts: Iterable["Usage"]) -> "Usage":
        """Add up the usage of several calls."""
        parts = list(parts)
        costs = [part.cost for part in parts if part.input_tokens or part.cost is not None]
        return cls(
            calls=sum(part.calls for part in parts),
            cached_calls=sum(part.cached_calls for part in parts),
            input_tokens=sum(part.input_tokens for part in parts),
            output_tokens=sum(part.output_tokens for part in parts),
            seconds=round(sum(part.seconds for part in parts), 3),
            cost=None if None in costs or not costs else sum(filter(None, costs)),
        )


class Fault(Record):
    """Why a model gave no usable answer."""

    code: FaultCode
    message: Masked


class EarlierRound(Record):
    """A round that came before, in brief."""

    mode: Mode
    model: Masked
    verdict: RoundVerdict | None
    average: float | None


class Round(Entry):
    """One judge's pass over one chunk of the change."""

    kind: Literal["round"] = "round"
    model: Masked
    other_models: list[Masked] = Field(
        default=[],
        description="Those that gave some of its repeats or dimensions, where a fallback stepped in",
    )
    mode: Mode
    round: int = 1
    chunk: int = Field(
        default=1, description="Counted from 1; 0 is the look at a change of several chunks as a whole"
    )
    verdict: RoundVerdict | None = None
    scores: Scores = {}
    average: float | None = None
    variance: float | None = Field(default=None, description="Of the total, where the round was repeated")
    unstable: bool = False
    p_correct: int | float | None = None
    reasoning: Masked = ""
    improvements: list[Defect] = []
    waived: list[Defect] = Field(
        default=[], description="Defects that a person had accepted; they do not count"
    )
    requirements: list[Requirement] = []
    turns: int = Field(default=1, description="How many times in a row the model was waited for")
    lookups: list[Lookup] = []
    words_withheld: bool = Field(
        default=False, description="The judge read a ticket, so what it wrote is left out of this record"
    )
    previous_rounds: list[EarlierRound] = []
    terms: list[str] = []
    usage: Usage = Field(default_factory=Usage)
    fault: Fault | None = None


def open_defects(rounds: Sequence[Round]) -> list[Defect]:
    """The latest defects of each chunk that did not end in a sound accept, the surest first."""
    last_answered = {round_.chunk: round_ for round_ in rounds if round_.verdict}
    in_doubt = {round_.chunk for round_ in rounds if round_.fault}
    for chunk, round_ in last_answered.items():
        if round_.verdict != "accept" or round_.unstable:
            in_doubt.add(chunk)
    latest = {}
    for round_ in rounds:
        serious = [defect for defect in round_.improvements if not defect.is_remark]
        if round_.chunk in in_doubt and serious:
            latest[round_.chunk] = serious
    unique = {(one.path, one.line, one.issue): one for defects in latest.values() for one in defects}
    return sorted(
        unique.values(), key=lambda one: (not one.is_reproduced, not one.can_block, not one.found_in)
    )
