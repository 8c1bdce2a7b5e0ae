"""A disk cache of texts, one file for each key, so that a repeated model call costs nothing."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from judge_hook.core.hashing import hash_of
from judge_hook.core.threads import Job
from judge_hook.store.files import write_atomically

_DAY_SECONDS = 24 * 3600
MAX_AGE_SECONDS = 30 * _DAY_SECONDS
MAX_BYTES = 200 * 2**20
_BLOCK_BYTES = 4096  # what even the shortest file takes on disk
_LAST_PRUNED = ".pruned"


class _Entry(NamedTuple):
    written_at: float
    size: int
    path: str


class Cache:
    """A folder of texts by key. An entry that is damaged counts as missing."""

    def __init__(self, store: Path) -> None:
        self.folder = store / "cache"
        self._pruning_considered = False

    def get(self, key: str) -> str | None:
        """Return the text that was stored under `key`, or None."""
        try:
            data = (self.folder / key).read_bytes()
        except OSError:
            # The caller is about to wait for the network, which hides the cost.
            self._prune_if_due()
            return None
        checksum, _, text = data.decode("utf-8", "replace").partition("\n")
        return text if checksum == hash_of(key, text) else None

    def put(self, key: str, text: str) -> None:
        """Store a text. A failure to write is ignored: the caller has its answer."""
        with suppress(OSError):
            write_atomically(self.folder / key, f"{hash_of(key, text)}\n{text}".encode())

    def forget(self, key: str) -> None:
        """Remove one entry, if it is there."""
        (self.folder / key).unlink(missing_ok=True)

    def forget_since(self, moment: float) -> None:
        """Remove the entries that were written at or after a Unix time."""
        for entry in self._entries():
            if entry.written_at >= moment:
                Path(entry.path).unlink(missing_ok=True)

    def prune(self) -> None:
        """Remove entries that are too old, and the oldest of those that do not fit."""
        oldest_kept = time.time() - MAX_AGE_SECONDS
        used = 0
        for entry in sorted(self._entries(), reverse=True):
            used += max(entry.size, _BLOCK_BYTES)
            if entry.written_at < oldest_kept or used > MAX_BYTES:
                with suppress(OSError):
                    os.unlink(entry.path)
        with suppress(OSError):
            (self.folder / _LAST_PRUNED).touch()

    def _prune_if_due(self) -> None:
        """Prune in the background, at most once a day. The exit may cut that short."""
        if self._pruning_considered:
            return
        self._pruning_considered = True
        try:
            is_due = time.time() - (self.folder / _LAST_PRUNED).stat().st_mtime > _DAY_SECONDS
        except OSError:
            is_due = os.path.isdir(self.folder)
        if is_due:
            Job(self.prune)

    def _entries(self) -> list[_Entry]:
        entries = []
        with suppress(OSError), os.scandir(self.folder) as files:
            for file in files:
                if file.name == _LAST_PRUNED:
                    continue
                with suppress(OSError):  # another run has just removed it
                    status = file.stat()
                    entries.append(_Entry(status.st_mtime, status.st_size, file.path))
        return entries
