"""What Judge remembers of a pull request or a branch. Runners forget, so it hides in Judge's own post."""

import base64
import hashlib
import re
import zlib
from typing import Literal

from judge_hook.core.records import Outcome, Record, Verdict
from judge_hook.github.payloads import Sha
from judge_hook.store.calibration import StoredCalibration

MAX_CHARS = 24_000
MAX_ENTRIES = 40
MODEL_FAULTS = frozenset({"invalid_reply", "timeout", "provider_error"})
_HELD = frozenset({"draft", "fork"})
_MAX_UNPACKED = 32 * 2**20
_MARK = "<!-- judge-hook:ledger "


class Entry(Record):
    """A verdict on a head, from the time at which people could first see it. Never a person's verdict."""

    at: int
    head: Sha
    digest: str
    verdict: Verdict
    reasons: list[str] = []
    secrets: str = ""  # one hash of all that were found
    run_id: str = ""
    basis: str = ""  # a hash of the task and the settings

    @property
    def held(self) -> bool:
        """No model was asked yet, on purpose."""
        return not _HELD.isdisjoint(self.reasons)

    @property
    def faulted(self) -> bool:
        return not MODEL_FAULTS.isdisjoint(self.reasons)


class Dismissal(Record):
    id: str
    finding: str  # what the judges are told was found wrong


class Push(Record):
    branch: str
    before: Sha | None  # None: a new branch
    head: Sha
    author: str


class Ledger(Record):
    version: Literal[1] = 1
    entries: list[Entry] = []
    outcome: Outcome | None = None  # of the last entry
    started: int = 0  # when the run began that judged it
    dismissals: list[Dismissal] = []
    called: str = ""  # the digest for which people were last called
    asked: list[str] = []
    logged: str = ""  # the last decision that reached a log
    served: int = 0  # the last `/judge run` comment that was obeyed
    issue: int | None = None  # that stands in for reviewers

    # Only in an issue:
    topic: str = ""  # there is one open issue for each
    pull: int | None = None  # whose comment holds the real ledger
    pushes: list[Push] = []  # a branch's unsettled work as one push; in an outage, all that wait
    failures: list[StoredCalibration] = []  # in the issue about drift

    @property
    def last(self) -> Entry | None:
        return self.entries[-1] if self.entries else None

    def has_seen(self, head: str) -> bool:
        return any(entry.head == head for entry in self.entries)

    def seen_at(self, time: float) -> Entry | None:
        return next((entry for entry in reversed(self.entries) if entry.at <= time), None)

    def record(self, entry: Entry, outcome: Outcome | None) -> None:
        same = {"at", "run_id", "basis"}
        if self.last and self.last.model_dump(exclude=same) == entry.model_dump(exclude=same):
            entry.at = self.entries.pop().at
        self.entries = [*self.entries, entry][-MAX_ENTRIES:]
        self.outcome = outcome

    def pack(self) -> str:
        """An HTML comment, to stand first in a post."""
        for keep in (None, 100, 30, 10, 3, 0):
            outcome = self.outcome if keep is None or not self.outcome else _shortened(self.outcome, keep)
            data = self.model_copy(update={"outcome": outcome}).model_dump_json().encode()
            if len(packed := base64.b64encode(zlib.compress(data, 9)).decode()) <= MAX_CHARS:
                break
        return f"{_MARK}{packed} -->"


def has_ledger(body: str) -> bool:
    """Only at the very start: further down it may be somebody's text that another bot repeats."""
    return body.startswith(_MARK)


def unpack(body: str) -> Ledger:
    """A damaged ledger is an empty one: the change is judged again, and no older decision holds."""
    if not (found := re.match(f"{_MARK}(\\S+) -->", body)):
        return Ledger()
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(found[1]), _MAX_UNPACKED)
        return Ledger.model_validate_json(data)
    except (ValueError, zlib.error):
        return Ledger()


def short_hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def secrets_of(outcome: Outcome) -> str:
    found = sorted({finding.fingerprint for finding in outcome.secret_blocks()})
    return short_hash(found) if found else ""


def _shortened(outcome: Outcome, keep: int) -> Outcome:
    short = outcome.model_copy(deep=True)
    short.findings.sort(key=lambda one: (one.severity == "note", one.rule not in ("secret", "sensitive")))
    del short.findings[max(keep, 1) :], short.reasons[20:]
    short.rounds = sorted(short.rounds, key=lambda round_: round_.verdict == "accept")[:keep]
    short.rounds.sort(key=lambda round_: (round_.chunk, round_.round))
    for round_ in short.rounds:
        round_.reasoning = round_.reasoning[: 30 * keep]
        del round_.improvements[keep:]
    del short.coverage.judged[30 * keep :], short.coverage.skipped[30 * keep :]
    short.notes = [f"this report and its counts are cut short; the log of run {outcome.run_id} has all"]
    return short
