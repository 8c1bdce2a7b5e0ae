"""The records of a run. `Report` is what `eval --format json` prints, and so also a baseline."""

from typing import Any, Literal, NamedTuple

from pydantic import Field, computed_field

from judge_hook.config.harness import CalibrationConfig
from judge_hook.core.reasons import Reason
from judge_hook.core.records import Masked, Outcome, Record, Usage, Verdict, new_run_id, now
from judge_hook.harness.statistics import Share

CaseStatus = Literal["passed", "undecided", "failed"]
RunStatus = Literal["passed", "failed", "advisory", "incomplete", "shard"]
# These say nothing about the case or the judge. An invalid reply or a refusal does:
# it is the judge's own answer.
FAULTS = frozenset(
    {Reason.NO_MODEL, Reason.TIMEOUT, Reason.PROVIDER_ERROR, Reason.RULE_ERROR, Reason.SHALLOW_CLONE}
)


def fault_of(outcome: Outcome) -> str | None:
    """Say why a change could not be judged, or return None if it was."""
    if not FAULTS.intersection(outcome.reasons):
        return None
    faults = [round_.fault.message for round_ in outcome.rounds if round_.fault]
    causes = [*faults, *outcome.notes]
    return causes[0] if causes else ", ".join(outcome.reasons)


class CaseResult(Record):
    """One case and its outcome."""

    position: int = Field(description="In the case set, from 0")
    case_id: Masked
    layer: Masked | None = None
    label: Literal["good", "bad"] | None = None
    task: Masked = Field(default="", description="The start of the case's input")
    outcome: Outcome

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> CaseStatus:
        """Whether the verdict was right: reject for a case labelled bad, and else accept."""
        if self.outcome.verdict == "escalate":
            return "undecided"
        right_verdict = "reject" if self.label == "bad" else "accept"
        return "passed" if self.outcome.verdict == right_verdict else "failed"

    @property
    def fault(self) -> str | None:
        """Why the case could not be judged, or None if it was."""
        return fault_of(self.outcome)


class AnchorResult(CaseResult):
    """One anchor and its outcome."""

    drift: float | None = Field(description="Points outside the known score, on a scale of 1 to 5")


class AnchorCheck(Record):
    """Whether the judges were right about the anchors often enough."""

    status: Literal["passed", "failed", "incomplete"]
    summary: Masked
    drift: float | None = Field(description="The mean over the good anchors or the bad ones: the larger")


class ReasonCount(Record):
    """How many cases that were not accepted have one reason."""

    reason: Masked
    count: int


class Summary(Record):
    """The figures of a run, or of one layer of it."""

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
    """A case whose verdict differs from the baseline's."""

    case_id: Masked
    before: Verdict | None = Field(description="Null for a new case that did not pass")
    after: Verdict | None = Field(description="Null for a case that is gone")
    regression: bool


class Comparison(Record):
    """How a run differs from its baseline."""

    deltas: dict[str, int | float] = Field(description="This run's figure less the baseline's")
    layer_deltas: dict[str, dict[str, int | float]]
    flipped: list[Flip]
    regression_count: int
    new_case_count: int
    p_value: float = Field(description="McNemar's exact test on the cases that began or ceased to pass")
    notes: list[Masked]


class Shard(NamedTuple):
    """One of several equal parts of a run, which holds every Nth case."""

    number: int  # from 1
    of: int

    def holds(self, position: int) -> bool:
        """Whether the case at this position, from 0, is in this shard."""
        return position % self.of == self.number - 1

    def positions(self, total: int) -> range:
        """List this shard's positions among `total` cases."""
        return range(self.number - 1, total, self.of)


WHOLE_RUN = Shard(1, 1)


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

    def run_fields(self) -> dict[str, Any]:
        """The fields that describe the run, without those of a report that is built on it."""
        return {name: getattr(self, name) for name in Run.model_fields}

    @property
    def judges(self) -> str:
        """The models' names, for a person to read."""
        return ", ".join(dict.fromkeys(self.models.values())) or "rules alone"


class _Heading(Record):
    """The fields that come first in a report's JSON."""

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
    """A run: what was run, its figures and every outcome."""

    by_layer: dict[str, Summary] = Field(description="Empty if no case has a layer")
    baseline: Comparison | None = None
    calibration: AnchorCheck | None = Field(description="Null for rules alone, and in a shard")
    usage: Usage = Field(description="Of the cases and the anchors; `seconds` is the sum over them")
    anchors: list[AnchorResult]
    cases: list[CaseResult]

    @property
    def passed_count(self) -> int:
        """The number of cases that got the right verdict."""
        return sum(case.status == "passed" for case in self.cases)
