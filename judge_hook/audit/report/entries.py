"""The few fields of a log's lines that a report counts.

A report holds every run in memory, so it keeps none of the judges' prose and does not use the
full records. A test holds these models to the fields in `core/records/`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from sys import intern
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from judge_hook.core.reasons import Reason, is_judges_reject
from judge_hook.core.records import RoundVerdict, Verdict


def _in_utc_if_unsaid(time: datetime) -> datetime:
    return time if time.tzinfo else time.replace(tzinfo=UTC)


Name = Annotated[str, AfterValidator(intern)]  # stored once, however many runs have it
Amount = Annotated[float, Field(ge=0, le=1e12)]
Count = Annotated[int, Field(ge=0, le=10**12)]
Moment = Annotated[
    datetime,
    AfterValidator(_in_utc_if_unsaid),
    Field(gt=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC)),
]
UNDATED = datetime.min.replace(tzinfo=UTC)
NOT_VERDICTS = frozenset({Reason.NO_CHANGE, Reason.DRAFT})  # runs with these reasons judged nothing


class Judges(NamedTuple):
    """The judges behind a verdict: the first round's model, and the prompt and rubric versions."""

    model: str
    prompt_version: str = ""
    rubric_version: str = ""

    def __str__(self) -> str:
        if not self.prompt_version:
            return self.model
        return f"{self.model} (prompts {self.prompt_version}, rubric {self.rubric_version})"


RULES = Judges("no model")  # the rules, the project's tests, and a script that was run again


class CountedRound(NamedTuple):
    """One round, as a report counts it."""

    model: str
    mode: str
    verdict: RoundVerdict | None
    average: float | None
    fault: str | None = None  # its code
    calls: int = 0
    cached_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    cost: float | None = None


@dataclass(slots=True)
class Run:
    """One run, as a report counts it."""

    run_id: str
    time: datetime
    task_id: str
    digest: str
    judges: Judges
    verdict: Verdict
    path: Path
    lines: tuple[int, ...] = ()  # where it stands in that file
    base: str | None = None
    reasons: tuple[str, ...] = ()
    average: float | None = None
    terms: tuple[str, ...] = ()  # of the rounds that did not accept
    rounds: tuple[CountedRound, ...] = ()
    shadow: bool = False
    overridden: bool = False  # the verdict is a person's, not the gate's


class Decision(NamedTuple):
    """A person's override or mark."""

    kind: Literal["override", "mark"]
    run_id: str
    time: datetime
    digest: str
    verdict: Literal["accept", "reject"]
    who: str
    reason: str


def latest(runs: Iterable[Run]) -> list[Run]:
    """Return each change's last run, in the order given."""
    last: dict[str, Run] = {}
    for run in runs:
        last.pop(run.digest, None)  # so that it moves to the end
        last[run.digest] = run
    return list(last.values())


class _Fields(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)


class _Usage(_Fields):
    calls: Count = 0
    cached_calls: Count = 0
    input_tokens: Count = 0
    output_tokens: Count = 0
    seconds: Amount = 0
    cost: Amount | None = None


class _Fault(_Fields):
    code: Name


class _Line(_Fields):
    schema_version: Literal[1]
    run_id: str
    timestamp: Moment


class _Round(_Fields):
    model: Name
    mode: Name
    verdict: RoundVerdict | None = None
    average: Amount | None = None
    terms: list[Name] = []
    usage: _Usage = Field(default_factory=_Usage)
    fault: _Fault | None = None

    @property
    def is_replayed(self) -> bool:
        """Whether this round only repeats an earlier defect whose script still fails, with no judge asked."""
        was_asked = self.usage.calls or self.usage.cached_calls
        return self.verdict == "reject" and self.average is None and not was_asked

    def counted(self) -> CountedRound:
        fault = self.fault.code if self.fault else None
        return CountedRound(self.model, self.mode, self.verdict, self.average, fault, **vars(self.usage))


class RoundLine(_Line, _Round):
    """A line of the kind `round`."""

    kind: Literal["round"]
    chunk: int = 1


class DecisionLine(_Line):
    """A line of the kind `override` or `mark`."""

    kind: Literal["override", "mark"]
    digest: str
    verdict: Literal["accept", "reject"]
    who: str = ""
    reason: str = ""

    def decision(self) -> Decision:
        """Convert this line to the `Decision` that a report counts."""
        return Decision(
            kind=self.kind,
            run_id=self.run_id,
            time=self.timestamp,
            digest=self.digest,
            verdict=self.verdict,
            who=self.who,
            reason=self.reason,
        )


class OutcomeLine(_Line):
    """A line of the kind `outcome`."""

    kind: Literal["outcome"]
    task_id: Name = ""
    digest: str
    base: str | None = None
    verdict: Verdict
    reasons: list[Name] = []
    average: Amount | None = None
    rounds: list[_Round] = []
    judge_prompt_version: Name = ""
    rubric_version: Name = ""
    shadow: bool = False
    override: DecisionLine | None = None

    def run(self, path: Path, line: int) -> Run:
        """Convert this line to the `Run` that a report counts, noting its file and line number."""
        rounds = [round_ for round_ in self.rounds if not round_.is_replayed]
        terms = [term for round_ in self.rounds if round_.verdict != "accept" for term in round_.terms]
        return Run(
            run_id=self.run_id,
            time=self.timestamp,
            task_id=self.task_id,
            digest=self.digest,
            judges=self._judges(rounds),
            verdict=self.verdict,
            path=path,
            lines=(line,),
            base=self.base,
            reasons=tuple(self.reasons),
            average=self.average,
            terms=tuple(dict.fromkeys(terms)),
            rounds=tuple(round_.counted() for round_ in rounds),
            shadow=self.shadow,
            overridden=self.override is not None,
        )

    def _judges(self, rounds: list[_Round]) -> Judges:
        """Return the judges to credit with this verdict, or `RULES` if no model decided it.

        A judge may have been asked while the tests ran, but gets no credit if it was the tests that rejected.
        """
        is_veto = self.verdict == "reject" and not any(map(is_judges_reject, self.reasons))
        if not rounds or is_veto:
            return RULES
        return Judges(rounds[0].model, self.judge_prompt_version, self.rubric_version)
