"""The few fields of a log's lines that a report counts. The judges' prose is not kept."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from sys import intern
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from judge_hook.core.records import RoundVerdict, Verdict

Name = Annotated[str, AfterValidator(intern)]
Amount = Annotated[float, Field(ge=0, le=1e12)]
Count = Annotated[int, Field(ge=0, le=10**12)]
Moment = Annotated[
    datetime,
    AfterValidator(lambda time: time if time.tzinfo else time.replace(tzinfo=UTC)),
    Field(gt=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC)),
]
UNDATED = datetime.min.replace(tzinfo=UTC)


class Judges(NamedTuple):
    """Whose verdict it is: the first round's model, and the versions of the prompts and the rubric."""

    model: str
    prompt_version: str = ""
    rubric_version: str = ""

    def __str__(self) -> str:
        versions = f" (prompts {self.prompt_version}, rubric {self.rubric_version})"
        return self.model + versions * bool(self.prompt_version)


RULES = Judges("no model")


class Reading(NamedTuple):
    """One round."""

    model: str
    mode: str
    verdict: RoundVerdict | None
    average: float | None
    calls: int = 0
    cached_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    cost: float | None = None


@dataclass(slots=True)
class Run:
    run_id: str
    time: datetime
    task_id: str
    digest: str
    base: str | None
    verdict: Verdict
    reasons: tuple[str, ...]
    average: float | None
    terms: tuple[str, ...]  # of the rounds that did not accept
    judges: Judges
    rounds: tuple[Reading, ...]
    path: Path
    lines: tuple[int, ...]
    shadow: bool = False
    overridden: bool = False  # the verdict is a person's, not the gate's


class Decision(NamedTuple):
    kind: Literal["override", "mark"]
    run_id: str
    time: datetime
    digest: str
    verdict: Literal["accept", "reject"]
    who: str
    reason: str


class _Fields(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)


class _Usage(_Fields):
    calls: Count = 0
    cached_calls: Count = 0
    input_tokens: Count = 0
    output_tokens: Count = 0
    seconds: Amount = 0
    cost: Amount | None = None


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

    def reading(self) -> Reading:
        return Reading(self.model, self.mode, self.verdict, self.average, **self.usage.__dict__)


class RoundLine(_Line, _Round):
    kind: Literal["round"]
    chunk: int = 1


class DecisionLine(_Line):
    kind: Literal["override", "mark"]
    digest: str
    verdict: Literal["accept", "reject"]
    who: str = ""
    reason: str = ""

    def decision(self) -> Decision:
        return Decision(
            self.kind, self.run_id, self.timestamp, self.digest, self.verdict, self.who, self.reason
        )


class OutcomeLine(_Line):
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
        terms = {term: None for one in self.rounds if one.verdict != "accept" for term in one.terms}
        versions = self.judge_prompt_version, self.rubric_version
        return Run(
            self.run_id,
            self.timestamp,
            self.task_id,
            self.digest,
            self.base,
            self.verdict,
            tuple(self.reasons),
            self.average,
            tuple(terms),
            Judges(self.rounds[0].model, *versions) if self.rounds else RULES,
            tuple(one.reading() for one in self.rounds),
            path,
            (line,),
            self.shadow,
            self.override is not None,
        )
