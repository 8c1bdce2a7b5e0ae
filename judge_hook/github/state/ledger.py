"""The ledger: the state that Judge keeps between runs, hidden in its own posts on GitHub.

Runners keep no state. There are four kinds of ledger: one in the comment on a pull request, and one each in
the issue about a branch, an outage and drift. Their field names are a stored format.
"""

import hashlib
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from judge_hook.core.reasons import MODEL_FAULTS, Reason
from judge_hook.core.records import Outcome, Record, Verdict, Waiver
from judge_hook.github.state.payloads import Sha
from judge_hook.secrets.masking import mask
from judge_hook.store.calibration import StoredCalibration

MAX_ENTRIES = 40
MAX_REASONS = 20
MAX_ACCEPTS = 10
OUTAGE = "outage"
DRIFT = "drift"
_HOLDS = frozenset({Reason.DRAFT, Reason.FORK})


def short_hash(*parts: object) -> str:
    """A hash of these values that is the same in every run."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def hash_of_secrets(fingerprints: Iterable[str]) -> str:
    """One hash for all the secrets in a change. It is empty if there are none."""
    found = sorted(set(fingerprints))
    return short_hash(found) if found else ""


def postable_name(branch: str) -> str:
    """A branch's name without any secret in it. Branches that differ still get different names."""
    if " " in branch:
        return branch  # git allows no space in a name, so this one has been through here
    masked = mask(branch)
    return branch if masked == branch else f"{masked} ({short_hash(branch)[:8]})"


def branch_topic(branch: str) -> str:
    """The topic of a branch's review issue: the key by which Judge finds that issue."""
    return f"branch {postable_name(branch)}"


class Entry(Record):
    """A ledger's record of Judge's verdict on one head commit. A person's decision is never an entry."""

    at: int  # from when people could see it, by GitHub's clock
    head: Sha
    digest: str
    verdict: Verdict
    reasons: list[str] = []
    secrets: str = ""  # see `hash_of_secrets`
    run_id: str = ""
    basis: str = ""  # a hash of the task and the settings that it was judged by

    @classmethod
    def of(cls, outcome: Outcome, at: int, basis: str = "") -> "Entry":
        """The entry for an outcome."""
        return cls(
            at=at,
            head=str(outcome.head),
            digest=outcome.digest,
            verdict=outcome.verdict,
            reasons=outcome.reasons[:MAX_REASONS],
            secrets=hash_of_secrets(finding.fingerprint for finding in outcome.secret_blocks()),
            run_id=outcome.run_id,
            basis=basis,
        )

    @property
    def held(self) -> bool:
        """Whether asking a model was deliberately put off, as for a draft or a fork."""
        return not _HOLDS.isdisjoint(self.reasons)

    @property
    def faulted(self) -> bool:
        """Whether a model failed."""
        return not MODEL_FAULTS.isdisjoint(self.reasons)

    def says_the_same(self, other: "Entry") -> bool:
        """Whether two entries are equal in all that people see: all but the time, run id and basis."""
        unseen = {"at", "run_id", "basis"}
        return self.model_dump(exclude=unseen) == other.model_dump(exclude=unseen)


class Dismissal(Record):
    """A finding or a defect that a person has called wrong."""

    id: str
    finding: str  # the words in which the judges are told of it


class Accept(Record):
    """A person's accept, with waivers for what they saw.

    It counts only while their comment or review does.
    """

    key: str  # names the comment or the review
    who: str
    digest: str
    waivers: list[Waiver] = []


class Push(Record):
    """One or more pushes to a branch, as a range of commits."""

    branch: Annotated[str, AfterValidator(postable_name)]
    before: Sha | None  # None for a new branch
    head: Sha
    author: str


class Ledger(Record):
    """The base class of the four kinds of ledger."""

    version: Literal[1] = 1
    # Set on reading, if something that cannot be worked out again was unreadable.
    damaged: bool = Field(default=False, exclude=True)


class VerdictLedger(Ledger):
    """A ledger of the verdicts on one pull request or branch, which decisions are matched against."""

    entries: list[Entry] = []  # the oldest first
    outcome: Outcome | None = None  # that of the last entry
    started: int = 0  # when the run that judged it began
    dismissals: list[Dismissal] = []
    accepts: list[Accept] = []  # the oldest first
    logged: str = ""  # the key of the last decision that reached a log
    served: int = 0  # the id of the last `/judge run` comment that was obeyed
    rebuilt_for: str = ""  # the digest that was current when earlier entries were found lost

    @property
    def last(self) -> Entry | None:
        """The newest entry."""
        return self.entries[-1] if self.entries else None

    def last_for(self, digest: str) -> Entry | None:
        """The newest entry for this diff."""
        return next((entry for entry in reversed(self.entries) if entry.digest == digest), None)

    def shown_at(self, time: float) -> Entry | None:
        """The entry that people saw at that time."""
        return next((entry for entry in reversed(self.entries) if entry.at <= time), None)

    def has_seen(self, head: str) -> bool:
        """Whether this commit has an entry."""
        return any(entry.head == head for entry in self.entries)

    def record(self, entry: Entry, outcome: Outcome | None) -> None:
        """Add an entry. One that says the same as the last takes its place, and keeps its time."""
        if self.last and self.last.says_the_same(entry):
            entry = entry.model_copy(update={"at": self.entries.pop().at})
        self.entries = [*self.entries, entry][-MAX_ENTRIES:]
        self.outcome = outcome


class PullLedger(VerdictLedger):
    """The ledger in Judge's comment on a pull request."""

    description: str = ""  # a hash of the title and text that the last run read
    called: str = ""  # the digest for which people were last called
    asked: list[str] = []  # those who could be asked for a review then
    issue: int | None = None  # the review issue, if nobody could
    related: list[int] = []  # other pull requests whose accepts count here


class BranchLedger(VerdictLedger):
    """The ledger in a branch's review issue."""

    topic: str = ""  # Judge keeps one open issue for each topic
    pushes: list[Push] = []  # at most one: all of the branch's unsettled work
    pull: int | None = None  # set if the issue only points at this pull request

    @property
    def unsettled(self) -> Push | None:
        """The pushed commits that still wait for an accept or a person's decision, if any."""
        return self.pushes[0] if self.pushes else None


class OutageLedger(Ledger):
    """The ledger in the issue about a model that fails to answer."""

    topic: str = OUTAGE
    pushes: list[Push] = []  # those that wait; pull requests wait under a label


class DriftLedger(Ledger):
    """The ledger in the issue about models that fail their calibration."""

    topic: str = DRIFT
    failures: list[StoredCalibration] = []


IssueLedger = BranchLedger | OutageLedger | DriftLedger
