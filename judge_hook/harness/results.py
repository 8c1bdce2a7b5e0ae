"""What a run finds. `Report` is what `eval --format json` prints, and so also a baseline or a shard."""

from typing import Literal, NamedTuple

from pydantic import Field, computed_field

from judge_hook.config.harness import CalibrationConfig
from judge_hook.core.records import Masked, Outcome, Record, Usage, Verdict, new_run_id, now
from judge_hook.harness.statistics import Share

CaseStatus = Literal["passed", "undecided", "failed"]
RunStatus = Literal["passed", "failed", "advisory", "incomplete", "shard"]
# These say nothing about the case or the judge. An invalid reply does: it is the judge's own answer.
FAULTS = frozenset({"no_model", "timeout", "provider_error", "rule_error"})


class CaseResult(Record):
    position: int = Field(description="In the case set, from 0")
    case_id: Masked
    layer: Masked | None = None
    label: Literal["good", "bad"] | None = None
    task: Masked = Field(default="", description="The start of the case's input")
    outcome: Outcome

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> CaseStatus:
        """A case labelled bad passes by being rejected; any other, by being accepted."""
        if self.outcome.verdict == "escalate":
            return "undecided"
        return "passed" if (self.outcome.verdict == "reject") == (self.label == "bad") else "failed"

    @property
    def fault(self) -> str | None:
        """Why the case could not be judged."""
        if not FAULTS.intersection(self.outcome.reasons):
            return None
        faults = [round_.fault.message for round_ in self.outcome.rounds if round_.fault]
        return next(iter([*faults, *self.outcome.notes]), ", ".join(self.outcome.reasons))


class AnchorResult(CaseResult):
    drift: float | None = Field(description="Points outside the known score, on a scale of 1 to 5")


class AnchorCheck(Record):
    status: Literal["passed", "failed", "incomplete"]
    summary: Masked
    drift: float | None = Field(description="The mean over the good anchors or the bad ones: the larger")


class ReasonCount(Record):
    reason: Masked
    count: int


class Summary(Record):
    case_count: int
    accepted_count: int
    rejected_count: int
    escalated_count: int
    fault_count: int
    pass_rate: float | None
    rule_pass_rate: float | None
    judge_avg_score: float | None
    judge_variance: float | None = Field(description="Between repeats of a round; null without repeats")
    score_variance: float | None = Field(description="Between the cases' scores")
    unstable_case_count: int
    blocked_by_rule_count: int
    blocked_by_score_count: int
    top_failure_reasons: list[ReasonCount]
    bad_accepted: Share | None = Field(description="This and the next two are null without labels")
    good_rejected: Share | None
    escalated: Share | None


class Flip(Record):
    case_id: Masked
    before: Verdict | None = Field(description="Null for a new case that did not pass")
    after: Verdict | None = Field(description="Null for a case that is gone")
    regression: bool


class Comparison(Record):
    deltas: dict[str, int | float] = Field(description="This run's figure less the baseline's")
    layer_deltas: dict[str, dict[str, int | float]]
    flipped: list[Flip]
    regression_count: int
    new_case_count: int
    p_value: float = Field(description="McNemar's exact test on the cases that began or ceased to pass")
    notes: list[Masked]


class Shard(NamedTuple):
    number: int  # from 1
    of: int

    def holds(self, position: int) -> bool:
        return position % self.of == self.number - 1


class Run(Record):
    """What was run. The shards of one run agree on all of it."""

    models: dict[str, Masked]
    judge_prompt_version: str
    rubric_version: Masked
    score_range: tuple[int, int]
    fingerprint: str = Field(description="Of the cases, the anchors and the settings")
    total_cases: int
    total_anchors: int
    anchor_limits: CalibrationConfig

    @property
    def judges(self) -> str:
        return ", ".join(dict.fromkeys(self.models.values())) or "rules alone"


class _Heading(Record):
    schema_version: Literal[1] = 1
    kind: Literal["eval"] = "eval"
    run_id: Masked = Field(default_factory=new_run_id)
    timestamp: Masked = Field(default_factory=now)
    status: RunStatus
    advisory: bool = Field(description="The anchors do not vouch for the judges")
    problems: list[Masked] = Field(description="Why the run did not pass")
    baseline_version: Masked | None = Field(default=None, description="The baseline's run_id")
    shard: Shard | None = None


class Report(Summary, Run, _Heading):
    by_layer: dict[str, Summary] = Field(description="Empty if no case has a layer")
    baseline: Comparison | None = None
    calibration: AnchorCheck | None = Field(description="Null for rules alone, and in a shard")
    usage: Usage = Field(description="Of the cases and the anchors; `seconds` is the sum over them")
    anchors: list[AnchorResult]
    cases: list[CaseResult]
