"""What Judge remembers of one conversation with an agent."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from judge_hook.core.errors import JudgeError
from judge_hook.core.hashing import hash_of
from judge_hook.git.snapshot import Snapshot, Status, WorkTree
from judge_hook.hooks.agents.refs import Refs, has_linked_work_trees
from judge_hook.store.files import remove_tree, write_atomically

MAX_MESSAGES = 6
MAX_CHANGED_FILES = 5000
_FORGOTTEN_AFTER_SECONDS = 7 * 86_400
_ABANDONED_AFTER_SECONDS = 6 * 3600  # a turn that is still open by then
_NOTES_FILE = "notes.json"


class Result(NamedTuple):
    """The messages made from a stop's outcomes, saved so that they can be repeated without judging again."""

    report: str  # for the person
    summary: str
    to_agent: str  # empty if there is nothing that it can fix
    firm: bool  # a reject, which the agent cannot talk its way past


class Notes:
    """What is saved between two calls of a hook. Not a dataclass, whose import would slow every stop."""

    def __init__(self, conversation: str = "", root: str = "") -> None:
        self.conversation = conversation
        self.root = root

        # Where the turn's work begins.
        self.began = 0.0
        self.head = ""
        self.refs: Refs | None = None
        self.starts: dict[str, Snapshot] = {}  # by root: this work tree, and any other that was judged
        self.transcript_start = 0
        # Without `refs`, the commits on which the work stood when the agent was first sent back.
        self.bases: list[str] | None = None
        self.plans: dict[str, tuple[str, str]] = {}  # as `ChangeCase.kept_plans`

        # The user's messages.
        self.earlier: list[str] = []
        self.current: list[str] = []
        self.undone = MAX_MESSAGES  # how many of the earlier ones have led to no work yet

        # How the turn has gone so far.
        self.announced = False  # the start hook opened it
        self.signature = ""  # of the last work that was dealt with
        self.paused_at = ""  # the signature when the user broke in
        self.tries = 0
        self.sent_back: Result | None = None

    @property
    def is_open(self) -> bool:
        """Whether a turn has begun and is not settled."""
        return bool(self.current or self.tries)


class Session:
    """A conversation in one work tree.

    A turn opens with a message from the user, and is settled when the agent is allowed to stop.
    """

    def __init__(self, work_tree: WorkTree, conversation: str) -> None:
        self.work_tree = work_tree
        root = str(work_tree.root)
        self._folder = work_tree.common_dir / "judge/agents" / hash_of(conversation, root)[:20]
        self.objects = self._folder / "objects"
        self.notes = _read_notes(self._folder) or Notes(conversation, root)

    def where_the_turn_began(self) -> "Session":
        """This session, or the one with the open turn if the agent has moved here from another work tree."""
        if self.notes.is_open or not has_linked_work_trees(self.work_tree):
            return self
        for notes, _ in self._other_sessions():
            if notes.conversation == self.notes.conversation and notes.is_open and Path(notes.root).is_dir():
                work_tree = WorkTree.find(notes.root)
                return Session(work_tree, notes.conversation) if work_tree else self
        return self

    def roots_of_busy_sessions(self) -> set[str]:
        """The work trees in which other sessions have been at work during this turn."""
        roots = set()
        for notes, saved in self._other_sessions():
            is_working = notes.is_open and saved > time.time() - _ABANDONED_AFTER_SECONDS
            if is_working or saved >= self.notes.began:
                roots.add(notes.root)
        return roots

    def has_log_grown(self) -> bool:
        """Whether anything was logged since these notes were saved."""
        log, notes = self.work_tree.common_dir / "judge/verdicts.jsonl", self._folder / _NOTES_FILE
        try:
            return log.stat().st_mtime_ns > notes.stat().st_mtime_ns
        except OSError:
            return False

    def hear(self, message: str) -> None:
        """Record a user's message, reset the agent's count of tries, and cancel any order to fix."""
        self.notes.current = [*self.notes.current, message][-MAX_MESSAGES:]
        self.notes.tries = 0
        self.notes.sent_back = None

    def start_from(self, moment: float, status: Status, refs: Refs, transcript_size: int) -> None:
        """Count only what comes after this moment as new work."""
        self.notes.began = moment
        self.notes.head = status.head
        self.notes.signature = status.signature
        self.notes.refs = refs
        self.notes.transcript_start = transcript_size

    def snapshot(self, work_tree: WorkTree, status: Status) -> Snapshot:
        """Take a snapshot of a work tree into this session's own store."""
        if len(status.edited) > MAX_CHANGED_FILES:
            raise JudgeError(
                f"more than {MAX_CHANGED_FILES:,} files are edited or new; "
                "list those that do not belong in the repository in .gitignore"
            )
        self._make_folder()
        return work_tree.snapshot(status, self.objects)

    def send_back(self, result: Result) -> None:
        """Record that the agent was sent back to work with this result, and count the try."""
        self.notes.tries += 1
        self.notes.sent_back = result

    def settle(self, judged: bool) -> None:
        """End the turn. Its messages become background for the next."""
        notes = self.notes
        led_to_work = judged or notes.tries > 0
        notes.undone = 0 if led_to_work else notes.undone + len(notes.current)
        notes.earlier = [*notes.earlier, *notes.current][-MAX_MESSAGES:]
        notes.current = []
        notes.bases = None
        notes.plans = {}
        notes.announced = False
        notes.paused_at = ""
        notes.tries = 0
        notes.sent_back = None

    def save(self) -> None:
        """Write the notes for the next call."""
        self._make_folder()
        write_atomically(self._folder / _NOTES_FILE, json.dumps(vars(self.notes)).encode())

    def _other_sessions(self) -> Iterator[tuple[Notes, float]]:
        """The notes of each other session in this repository, and when they were saved."""
        for path in self._folder.parent.glob(f"*/{_NOTES_FILE}"):
            notes = _read_notes(path.parent)
            if notes and path.parent != self._folder:
                with suppress(OSError):
                    yield notes, path.stat().st_mtime

    def _make_folder(self) -> None:
        """Make the session's folder. A new session also removes those that were forgotten."""
        if self._folder.exists():
            return
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds copies of untracked files
        for other in self._folder.parent.iterdir():
            with suppress(OSError):
                if other.stat().st_mtime < time.time() - _FORGOTTEN_AFTER_SECONDS:
                    remove_tree(other)


def _read_notes(folder: Path) -> Notes | None:
    """The saved notes, or None if there are none that can be read."""
    notes = Notes()
    try:
        vars(notes).update(json.loads((folder / _NOTES_FILE).read_bytes()))
        # JSON gives the named tuples back as lists.
        notes.refs = Refs(*notes.refs) if notes.refs else None
        notes.starts = {root: Snapshot(*start) for root, start in notes.starts.items()}
        notes.sent_back = Result(*notes.sent_back) if notes.sent_back else None
    except (OSError, ValueError, TypeError):
        return None
    return notes
