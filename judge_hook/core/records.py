"""What goes into the gate, and what comes out of it and into the log."""

import os
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, InstanceOf

from judge_hook.core.change import Change
from judge_hook.core.text import encodable
from judge_hook.secrets.masking import mask

Verdict = Literal["accept", "reject", "escalate"]
RoundVerdict = Literal["accept", "reject", "improve"]
Mode = Literal["quick", "deep", "tiebreaker"]
Severity = Literal["block", "review", "note"]
FaultCode = Literal["no_model", "invalid_reply", "timeout", "provider_error"]
Scores = dict[str, int | float]

Text = Annotated[str, BeforeValidator(lambda value: encodable(value) if isinstance(value, str) else value)]
# Masking sits in the type, so that no record can hold a secret, whoever builds it.
Masked = Annotated[str, BeforeValidator(lambda value: mask(value) if isinstance(value, str) else value)]


def new_run_id() -> str:
    return os.urandom(6).hex()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Record(BaseModel):
    model_config = ConfigDict(defer_build=True, json_schema_serialization_defaults_required=True)


class Constraints(Record):
    must_include: list[Text] = []
    must_not_include: list[Text] = []
    scope: list[Text] = []
    required_headings: list[Text] = []
    json_schema: dict[str, object] | None = None


class Case(Record):
    """A task (`input`) and the work done for it (`model_output`: text, or a git diff)."""

    case_id: Text = "case"
    input: Text
    model_output: Text
    acceptance: Text = ""
    layer: Text | None = None
    expected_constraints: Constraints = Field(default_factory=Constraints)
    rubric: dict[str, Text] = {}
    label: Literal["good", "bad"] | None = None


class ChangeCase(Case):
    """A case whose work is read from git or from files."""

    model_output: Text = ""
    change: InstanceOf[Change] = Field(exclude=True)
    whole: bool = False  # is this all the work for the task, or one step of it?
    task_is_claim: bool = False  # the author wrote the task, as in commit messages
    from_conversation: bool = False  # the task is what a user wrote to an agent
    claims: Text = ""  # what else the author says of the work
    background: Text = ""
    is_dismissed: Callable[["Finding"], bool] | None = Field(default=None, exclude=True)  # by a person
    notes: list[str] = []


class Finding(Record):
    rule: str
    severity: Severity
    path: Masked | None = None
    line: int | None = None
    message: Masked
    quote: Masked = ""
    fix: Masked = ""
    commit: str | None = None
    reason: Masked = Field(default="", description="The reason code, where it is not the rule's name")
    fingerprint: str = Field(default="", description="Identifies a secret without revealing it")


class Improvement(Record):
    dimension: Masked = ""
    location: Masked = ""
    quote: Masked = ""
    issue: Masked = ""
    suggestion: Masked = ""
    found_in: Literal["change", "context", "task"] | None = Field(
        default=None,
        description="Where Judge found the quote; null if nowhere, which leaves the defect unverified",
    )
    path: Masked | None = None
    line: int | None = None
    removed: bool = Field(default=False, description="The change removes the quoted line")


class Usage(Record):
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
    code: FaultCode
    message: Masked


class EarlierRound(Record):
    mode: Mode
    model: Masked
    verdict: RoundVerdict | None
    average: float | None


class Entry(Record):
    """A line of the log."""

    schema_version: Literal[1] = 1
    run_id: str = Field(default_factory=new_run_id)
    timestamp: str = Field(default_factory=now)
    task_id: Masked = ""


class Round(Entry):
    kind: Literal["round"] = "round"
    model: Masked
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
    improvements: list[Improvement] = []
    previous_rounds: list[EarlierRound] = []
    terms: list[str] = []
    usage: Usage = Field(default_factory=Usage)
    fault: Fault | None = None


class Skipped(Record):
    path: Masked
    why: str


class Coverage(Record):
    judged: list[Masked] = []
    skipped: list[Skipped] = []


class Override(Entry):
    """A person's decision. `run_id` names the run that they decided on."""

    kind: Literal["override"] = "override"
    who: Masked
    verdict: Literal["accept", "reject"]
    reason: Masked
    digest: str
    secrets: list[str] = Field(
        default=[], description="Fingerprints of the secret findings that the person saw"
    )


class Mark(Entry):
    """A person's view of the verdict of the run `run_id`. It counts in reports and decides nothing."""

    kind: Literal["mark"] = "mark"
    who: Masked
    verdict: Literal["accept", "reject"] = Field(description="What the verdict should have been")
    reason: Masked = ""
    digest: str


class Outcome(Entry):
    kind: Literal["outcome"] = "outcome"
    verdict: Verdict
    reasons: list[Masked] = []
    scores: Scores = {}
    average: float | None = None
    base: str | None = None
    head: str | None = None
    digest: str
    findings: list[Finding] = []
    rounds: list[Round] = []
    coverage: Coverage = Field(default_factory=Coverage)
    usage: Usage = Field(default_factory=Usage)
    judge_prompt_version: str
    rubric_version: str
    shadow: bool = False
    override: Override | None = None
    notes: list[Masked] = []

    def secret_blocks(self) -> list[Finding]:
        return [
            finding for finding in self.findings if (finding.rule, finding.severity) == ("secret", "block")
        ]

    def final_rounds(self) -> list[Round]:
        """Each chunk's last round that has a reply."""
        return list({round_.chunk: round_ for round_ in self.rounds if round_.verdict}.values())

    def defects(self) -> list[Improvement]:
        """What the judges hold against the change, each once, the verified first."""
        last = {round_.chunk: round_ for round_ in self.rounds if round_.verdict}
        doubted = {chunk for chunk, round_ in last.items() if round_.verdict != "accept" or round_.unstable}
        doubted |= {round_.chunk for round_ in self.rounds if round_.fault}
        latest = {r.chunk: r.improvements for r in self.rounds if r.chunk in doubted and r.improvements}
        unique = {(one.path, one.line, one.issue): one for listed in latest.values() for one in listed}
        return sorted(unique.values(), key=lambda defect: defect.found_in is None)
