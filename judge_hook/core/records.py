"""What goes into the gate, and what comes out of it and into the log."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, InstanceOf

from judge_hook.core.change import Change
from judge_hook.core.reasons import MODEL_FAULTS, NOT_ASKED, Reason, is_judges_reject
from judge_hook.core.text import encodable, first_of
from judge_hook.secrets.masking import mask
from judge_hook.secrets.quoting import safe_quote

Verdict = Literal["accept", "reject", "escalate"]
RoundVerdict = Literal["accept", "reject", "improve"]
Mode = Literal["quick", "deep", "tiebreaker"]
Severity = Literal["block", "review", "note"]
DefectSeverity = Literal["major", "minor", "older"]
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
# Opens a finding or defect whose file is in shadow mode, where the change's other files are enforced.
IN_SHADOW = "(shadow mode) "

Text = Annotated[str, BeforeValidator(lambda value: encodable(value) if isinstance(value, str) else value)]
# Masking sits in the type, so that no record can hold a secret, whoever builds it.
Masked = Annotated[str, BeforeValidator(lambda value: mask(value) if isinstance(value, str) else value)]
Quote = Annotated[str, BeforeValidator(lambda value: safe_quote(value) if isinstance(value, str) else value)]


def new_run_id() -> str:
    """A random name for a run."""
    return os.urandom(6).hex()


def now() -> str:
    """The present time as the log writes it."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Record(BaseModel):
    """The base of all records. Each builds its validator on first use, to keep start-up short."""

    model_config = ConfigDict(defer_build=True, json_schema_serialization_defaults_required=True)


class Constraints(Record):
    """What a case's work must or must not hold. The rules check these."""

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


class Document(Record):
    """A plan or a ticket that a case names."""

    kind: Literal["plan", "ticket"]
    name: Text  # a path, or a ticket's id
    text: Text
    is_task: bool  # the task points to it; otherwise it is background


class ChangeCase(Case):
    """A case whose work is read from git or from files."""

    model_output: Text = ""
    change: InstanceOf[Change] = Field(exclude=True)
    whole: bool = False  # is this all the work for the task, or one step of it?
    task_is_claim: bool = False  # the author wrote the task, as in commit messages
    from_conversation: bool = False  # the task is what a user wrote to an agent
    claims: Text = ""  # what else the author says of the work
    background: Text = ""
    is_past: bool = False  # it landed long ago, so its judges must be told nothing of today
    branch: Text = ""
    closing_words: Text = ""  # what an agent said when it stopped
    # The plans that were on disk when an agent's turn began: each one's path and text, by its name.
    kept_plans: dict[Text, tuple[Text, Text]] = {}
    documents: list[Document] = []  # filled in just before the judges are asked
    unread_documents: list[Text] = []  # those that the work cannot be accepted without
    is_posted: bool = False  # the outcome goes to GitHub, so it must hold nothing of a ticket
    notes: list[str] = []
    left_out: list[str] = []  # for the user: commits that come with the change, and why no judge reads them
    dismissed: frozenset[str] = frozenset()  # the ids of findings that a person accepted in those commits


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


class Waiver(Record):
    """One finding or defect that a person has accepted, for as long as its lines stand."""

    id: str = Field(description="The id of the finding or the defect")
    rule: str = Field(default="", description="Empty for a judge's defect")
    path: Masked | None = None
    words: Masked = Field(default="", description="What the rule or the judge said")
    script: str = Field(default="", description="A hash of the defect's reproducer")
    unmet: list[Masked] = Field(default=[], description="The requirements that were listed as not met")
    locator: Locator | None = Field(default=None, description="Null for a secret")
    who: Masked = Field(description="The person, or the team's file")
    reason: Masked

    @property
    def key(self) -> str:
        """Names what is accepted, whoever has accepted it."""
        return _stable_id(self.rule, self.path, self.id + self.words)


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
        """The name by which a person dismisses the finding. A call for a person's look has none."""
        if self.rule == Reason.SENSITIVE or self.reason == Reason.RULE_ERROR:
            return ""
        if self.test:
            return _stable_id(self.rule, self.path, self.test.id)
        return _stable_id(self.rule, self.path, self.fingerprint or self.quote or self.message)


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
    reproducer: Masked = Field(default="", description="A shell script that exits 0 when the code is right")
    proof: Proof | None = Field(default=None, description="Null if no reproducer was run")
    locator: Locator | None = None
    waiver: str = Field(default="", description="Names the waiver that covers it, if it is `waived`")

    @property
    def script_hash(self) -> str:
        """A hash of the reproducer. It is empty unless that has shown the defect."""
        return _stable_id("script", None, self.reproducer) if self.reproducer and self.is_reproduced else ""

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
        return _stable_id("judge", self.path, self.quote or self.issue)


def _stable_id(rule: str, path: str | None, text: str) -> str:
    """A short hash that holds no line number, so that it survives a push."""
    return hashlib.sha256(ascii([rule, path, "".join(text.split())]).encode()).hexdigest()[:10]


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


class Entry(Record):
    """A line of the log."""

    schema_version: Literal[1] = 1
    run_id: str = Field(default_factory=new_run_id)
    timestamp: str = Field(default_factory=now)
    task_id: Masked = ""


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


class SuiteRun(Record):
    """Which of the project's tests ran on the change, and how they ended."""

    command: Masked
    status: Literal["passed", "failed", "stopped", "cannot_run"] = Field(
        description="`failed` also where no failure is the change's fault; the findings say which are"
    )
    runners: list[str] = Field(default=[], description="Whose results were read; empty if only the exit code")
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    seconds: float = 0
    nearest: list[Masked] = Field(
        default=[], description="The test files that ran, if the whole suite is too slow; otherwise empty"
    )
    why: Masked = Field(default="", description="Why the tests were stopped, or could not run")


class Execution(Record):
    """Whether the change was run in the sandbox, and if not, why."""

    sandbox: str = Field(default="", description="The sandbox's program; empty if nothing could be run")
    not_run: Literal["no_sandbox", "not_landed", "fork"] | None = None
    why: Masked = Field(default="", description="`not_run` in words")
    fix: Masked = Field(default="", description="The command that lets the change be run, if there is one")
    tests: SuiteRun | None = Field(default=None, description="Null if no test command was run")

    @property
    def ran(self) -> bool:
        """Whether there was a sandbox, and the tests, if any, could be started in it."""
        return not self.not_run and not (self.tests and self.tests.status == "cannot_run")

    def caveats(self) -> list[str]:
        """Say what was not run. These sentences are among the outcome's notes."""
        if self.not_run:
            return [": ".join(filter(None, ["not run", self.why, self.fix]))]
        if not self.tests:
            return []
        caveats = []
        if self.tests.nearest:
            files = ", ".join(first_of(self.tests.nearest, 5))
            caveats.append(f"the whole suite is too slow, so only the tests nearest the change ran: {files}")
        if self.tests.status == "cannot_run":
            caveats.append(f"not run: the tests could not start: {self.tests.why}")
        if self.tests.status == "stopped":
            caveats.append(f"the tests did not finish: {self.tests.why}")
        return caveats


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
    waivers: list[Waiver] = Field(default=[], description="What an accept waives, or a reject takes back")


class Mark(Entry):
    """A person's view of the verdict of the run `run_id`. It counts in reports and decides nothing."""

    kind: Literal["mark"] = "mark"
    who: Masked
    verdict: Literal["accept", "reject"] = Field(description="What the verdict should have been")
    reason: Masked = ""
    digest: str


class Provenance(Record):
    """Where a run took place and exactly which work it covered, so that an accept clears no more."""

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
