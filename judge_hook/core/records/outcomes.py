"""What comes out of the gate: a verdict, with all that supports it."""

from typing import Literal

from pydantic import Field

from judge_hook.core.reasons import MODEL_FAULTS, NOT_ASKED, is_judges_reject
from judge_hook.core.records.base import Entry, Masked, Record
from judge_hook.core.records.decisions import Override, Waiver
from judge_hook.core.records.execution import Execution
from judge_hook.core.records.findings import Defect, Finding
from judge_hook.core.records.rounds import Requirement, Round, Scores, Usage, open_defects

Verdict = Literal["accept", "reject", "escalate"]


class Skipped(Record):
    """A file that no judge read, and why."""

    path: Masked
    why: str
    unasked: bool = Field(
        default=False, description="It could have been read, but no judge was asked; the reasons say why"
    )


class Coverage(Record):
    """Which of the change's files the judges read."""

    judged: list[Masked] = []
    skipped: list[Skipped] = []


class Provenance(Record):
    """Where a run took place and exactly which work it covered, so that an accept applies to nothing else."""

    bases: list[str] = Field(
        description="The commits on which the judged commits build; `base` is their merge"
    )
    settings: str = Field(description="A hash of the settings, the rubric and the prompts")
    in_hook: bool
    worktree: Masked = Field(description="Git's name for the linked worktree; empty for the main one")
    branch: Masked = Field(default="", description="The branch or the pushed ref; `HEAD` if there is none")
    task: str = Field(default="", description="A hash of the task, if a user gave one")
    layout: str = Field(default="", description="A hash of the changed lines with those around them")
    command: str = Field(description="The same for all runs of one command, such as a push of several refs")


class Outcome(Entry):
    """A run's verdict, with all that supports it."""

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
    execution: Execution | None = Field(
        default=None,
        description="Null if the config has no `[run]`, or the verdict was settled before any run",
    )
    usage: Usage = Field(default_factory=Usage)
    judge_prompt_version: str
    rubric_version: str
    shadow: bool = False
    override: Override | None = None
    waivers: list[Waiver] = Field(default=[], description="The earlier accepts on which the verdict rests")
    provenance: Provenance | None = None
    notes: list[Masked] = []

    def blocks(self, on_escalate: Literal["pass", "block"] = "pass") -> bool:
        """Whether this outcome stops the work. In shadow mode only a secret does."""
        if self.verdict == "accept":
            return False
        if self.shadow:
            return bool(self.secret_blocks())
        return self.verdict == "reject" or on_escalate == "block"

    @property
    def needs_person(self) -> bool:
        """Whether somebody should be called to decide."""
        return self.verdict == "escalate" and not self.shadow and NOT_ASKED.isdisjoint(self.reasons)

    @property
    def model_failed(self) -> bool:
        """Whether the change escalated because a model failed, so that asking again may settle it."""
        return self.verdict == "escalate" and not MODEL_FAULTS.isdisjoint(self.reasons)

    @property
    def rejected_by_judges(self) -> bool:
        """Whether the judges, and not a rule or a person, rejected the change."""
        return self.verdict == "reject" and any(map(is_judges_reject, self.reasons))

    def secret_blocks(self) -> list[Finding]:
        """The findings of secrets that must not be published."""
        return [finding for finding in self.findings if finding.is_secret_block]

    def final_rounds(self) -> list[Round]:
        """Each chunk's last round that has a reply."""
        return list({round_.chunk: round_ for round_ in self.rounds if round_.verdict}.values())

    def defects(self) -> list[Defect]:
        """What the judges hold against the change, each once, the verified first."""
        return open_defects(self.rounds)

    def remarks(self) -> list[Defect]:
        """The small and older problems that the judges listed."""
        return [
            defect for round_ in self.final_rounds() for defect in round_.improvements if defect.is_remark
        ]

    def requirements(self) -> list[Requirement]:
        """What a whole task asks for, as the last judge who saw all of the work listed it."""
        listed = [round_.requirements for round_ in self.final_rounds() if round_.requirements]
        return listed[-1] if listed else []
