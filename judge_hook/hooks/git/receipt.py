"""Beside pre-commit the plain hook runs first, on every ref. Its receipt spares the other a second run."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from judge_hook.core.hashing import hash_of
from judge_hook.store.files import write_atomically

_VALID_SECONDS = 600


class Receipt:
    def __init__(self, folder: Path, settings: Sequence[object]) -> None:
        self._path = folder / "last-push.json"
        self._settings = hash_of(*settings)

    def leave(self, heads: Sequence[str | None], exit_code: int) -> None:
        with suppress(OSError):  # the push is then judged twice
            write_atomically(self._path, json.dumps([self._settings, heads, exit_code, time.time()]).encode())

    def redeem(self, head: str | None) -> int | None:
        """Once: the plain hook's exit code, if it has just judged this commit with the same settings."""
        try:
            settings, heads, exit_code, written = json.loads(self._path.read_bytes())
            self._path.unlink()
        except (OSError, ValueError):
            return None
        fresh = time.time() - written < _VALID_SECONDS
        return int(exit_code) if fresh and head and head in heads and settings == self._settings else None
