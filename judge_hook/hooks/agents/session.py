"""What Judge remembers of one conversation with an agent, in one work tree."""

import json
import time
from contextlib import suppress
from typing import Any, NamedTuple

from judge_hook.core.hashing import hash_of
from judge_hook.git.snapshot import Snapshot, Status, WorkTree
from judge_hook.store.files import remove_tree, write_atomically

MAX_MESSAGES = 6
_FORGOTTEN_AFTER_SECONDS = 7 * 86_400
_STATE = "state.json"
_KEPT = (
    "start",
    "began",
    "signature",
    "config",
    "earlier",
    "current",
    "undone",
    "announced",
    "paused_at",
    "tries",
    "sent_back",
)


class Result(NamedTuple):
    """An outcome in words, which can be repeated without judging again."""

    report: str  # for the person
    summary: str
    to_agent: str  # empty if there is nothing that it can mend
    firm: bool  # a reject, which the agent cannot talk its way past


class Session:
    """A turn opens with a message from the user, and is settled when the agent is allowed to stop."""

    def __init__(self, work_tree: WorkTree, name: str) -> None:
        self.work_tree = work_tree
        self._folder = work_tree.common_dir / "judge/agents" / hash_of(name, str(work_tree.root))[:20]
        self.objects = self._folder / "objects"
        self.latest: Snapshot | None = None
        state: dict[str, Any] = {}
        with suppress(OSError, ValueError):
            state = json.loads((self._folder / _STATE).read_bytes())
        self.start = Snapshot(*state["start"]) if state.get("start") else None  # where the turn's work begins
        self.began: float = state.get("began", 0)
        self.signature: str = state.get("signature", "")  # of the last status that was dealt with
        self.config: str = state.get("config", "")  # a hash of the work tree's, when the turn began
        self.earlier: list[str] = state.get("earlier", [])
        self.current: list[str] = state.get("current", [])
        self.undone: int = state.get("undone", MAX_MESSAGES)  # earlier messages since the last work
        self.paused_at: str = state.get("paused_at", "")  # the signature when the user broke into the turn
        self.announced: bool = state.get("announced", False)  # the start hook opened this turn
        self.tries: int = state.get("tries", 0)
        self.sent_back = Result(*state["sent_back"]) if state.get("sent_back") else None

    @property
    def is_open(self) -> bool:
        return bool(self.current or self.tries)

    def hear(self, message: str) -> None:
        """A new message gives the agent new tries, and takes back the order to mend anything."""
        self.current = [*self.current, message][-MAX_MESSAGES:]
        self.tries, self.sent_back = 0, None

    def begin(self, status: Status) -> None:
        """What is there now is not the agent's work for this turn."""
        self.start, self.signature, self.began = None, status.signature, time.time()
        self.config = self._config_hash()
        self.take_snapshot(status)
        self.start = self.latest

    def config_changed(self) -> bool:
        """Snapshots leave out ignored files, and the work tree's config may be one."""
        return self.announced and self.config not in ("", self._config_hash())

    def _config_hash(self) -> str:
        path = self.work_tree.root / ".judge.toml"
        return hash_of(path.read_bytes().hex() if path.is_file() else "")

    def take_snapshot(self, status: Status) -> None:
        self._make_folder()
        self.latest = self.work_tree.snapshot(status, self.objects)

    def has_work(self, status: Status) -> bool:
        """False is certain; True may still come to nothing."""
        tree = self.work_tree
        return not status.clean or (bool(status.head) and tree.has_commits_beyond(tree.known(self.start)))

    def send_back(self, result: Result) -> None:
        self.tries, self.sent_back = self.tries + 1, result
        self.save()

    def settle(self, judged: bool) -> None:
        worked = self.tries or judged
        self.undone = 0 if worked else self.undone + len(self.current)
        if self.latest:
            self.start, self.began = self.latest, time.time()
        self.earlier, self.current = [*self.earlier, *self.current][-MAX_MESSAGES:], []
        self.announced, self.paused_at, self.tries, self.sent_back = False, "", 0, None
        self.save()

    def save(self) -> None:
        self._make_folder()
        state = {name: getattr(self, name) for name in _KEPT}
        write_atomically(self._folder / _STATE, json.dumps(state).encode())

    def _make_folder(self) -> None:
        if self._folder.exists():
            return
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds copies of untracked files
        for other in self._folder.parent.iterdir():
            with suppress(OSError):
                if other.stat().st_mtime < time.time() - _FORGOTTEN_AFTER_SECONDS:
                    remove_tree(other)
