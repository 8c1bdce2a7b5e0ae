"""What the rules and the judges hold against a change."""

from typing import Literal

from pydantic import Field

from judge_hook.core.reasons import Reason
from judge_hook.core.records.base import Masked, Quote, Record, Script, stable_id

Severity = Literal["block", "review", "note"]
DefectSeverity = Literal["major", "minor", "older"]
# Opens a finding or defect whose file is in shadow mode, where the change's other files are enforced.
IN_SHADOW = "(shadow mode) "


class Locator(Record):
    """The lines that a finding or a defect is about, as hashes by which a later change is searched."""

    path: Masked
    line: int = 0
    code: Quote = Field(default="", description="The first of the lines")
    is_removed: bool = False
    own: list[str] = []
    above: list[str] = []
    below: list[str] = []
    removed: list[str] = Field(default=[], description="The removed lines among its neighbours")
    scope: str = Field(default="", description="The lines under which it is indented")
    file: str = Field(default="", description="All that the change does to the file")
    work: list[str] = Field(default=[], description="A sample of the changed lines, if it has no line")


class FailedTest(Record):
    """One of the project's tests, and what it printed when it failed."""

    id: Masked = Field(description="As the runner names it; the command, if only its exit code is known")
    output: Masked = ""
    private: bool = Field(
        default=False,
        description="The id or the output may come from an excluded path, so no model gets them",
    )


class Finding(Record):
    """Something that a rule found."""

    rule: str
    severity: Severity
    path: Masked | None = None
    line: int | None = None
    message: Masked
    quote: Quote = ""
    fix: Masked = Field(default="", description="How to mend the work")
    way_past: Masked = Field(default="", description="How a person gets past the rule, if the work is right")
    commit: str | None = None
    reason: Masked = Field(default="", description="The reason code, where it is not the rule's name")
    fingerprint: str = Field(default="", description="Identifies a secret without revealing it")
    test: FailedTest | None = Field(default=None, description="The failing test that the finding is about")
    locator: Locator | None = None

    @property
    def code(self) -> str:
        """The reason code that this finding gives an outcome."""
        return self.reason or self.rule

    @property
    def advice(self) -> str:
        """What a person can do: mend the work, or get past the rule."""
        return "; ".join(filter(None, [self.fix, self.way_past]))

    @property
    def is_secret_block(self) -> bool:
        """Whether this is a secret that must not be published."""
        return self.rule == "secret" and self.severity == "block"

    @property
    def id(self) -> str:
        """The id by which a person dismisses the finding.

        It is empty for a `sensitive` finding and for a rule that crashed, which only ask for a person's
        review.
        """
        if self.rule == Reason.SENSITIVE or self.reason == Reason.RULE_ERROR:
            return ""
        if self.test:
            return stable_id(self.rule, self.path, self.test.id)
        return stable_id(self.rule, self.path, self.fingerprint or self.quote or self.message)


class ScriptResult(Record):
    """How a script ended on one side of the change."""

    exit_code: int | None = Field(description="Null if it was stopped, or could not start")
    output: Masked = ""


class Proof(Record):
    """What a defect's reproducer showed when Judge ran it."""

    status: Literal["reproduced", "not_shown", "unproven"]
    why: Literal["fails_on_both", "varies", "cannot_run", "only_reads"] | None = Field(
        default=None, description="Why it is unproven; `fails_on_both` also for a requirement that is not met"
    )
    base: ScriptResult | None = None
    head: ScriptResult | None = None


class Defect(Record):
    """Something that a judge holds against the work."""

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
    severity: DefectSeverity | None = Field(
        default=None,
        description="`major` if a maintainer would not merge it; null if the judge did not say",
    )
    requirement: Masked = Field(default="", description="The words of the task that it fails, if any")
    reproducer: Script = Field(default="", description="A shell script that exits 0 when the code is right")
    proof: Proof | None = Field(default=None, description="Null if no reproducer was run")
    locator: Locator | None = None
    waiver: str = Field(default="", description="Names the waiver that covers it, if it is `waived`")

    @property
    def script_hash(self) -> str:
        """A hash of the reproducer, or an empty string unless it has reproduced the defect."""
        return stable_id("script", None, self.reproducer) if self.reproducer and self.is_reproduced else ""

    @property
    def is_remark(self) -> bool:
        """Whether this is a small or an older problem, which is listed and never blocks."""
        return self.severity in ("minor", "older")

    @property
    def is_reproduced(self) -> bool:
        """Whether the defect's script has shown it."""
        return bool(self.proof and self.proof.status == "reproduced")

    @property
    def can_block(self) -> bool:
        """Whether a reject may rest on this defect. It may not if its own script failed to show it."""
        return not self.is_remark and not (self.proof and self.proof.status == "not_shown")

    @property
    def id(self) -> str:
        """The name by which a person dismisses the defect.

        It goes by the quoted code, since a model words the same complaint differently each time.
        """
        return stable_id("judge", self.path, self.quote or self.issue)
