"""Replies that a judge gave while it drifted must not count, out of the cache, once it has recovered."""

import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from judge_hook.core.hashing import hash_of
from judge_hook.store.cache import Cache


class Suspects:
    """The replies of these models' advisory runs. They serve further advisory runs, for free."""

    def __init__(self, store: Path, models: dict[str, str], unfinished: Path) -> None:
        self._store = store
        self._fresh = unfinished / "written"  # an empty file for each key that this run has cached
        self._held = store / "suspect" / hash_of(models)[:16]

    def noting_cache(self) -> Cache:
        return _Noting(self._store, self._fresh)

    def hold(self) -> None:
        with suppress(OSError):
            self._held.mkdir(parents=True, exist_ok=True)
            for note in self._fresh.glob("*"):
                note.replace(self._held / note.name)

    def forget(self) -> int:
        """How many were dropped from the cache."""
        keys = [note.name for note in self._held.glob("*")]
        for key in keys:
            (Cache(self._store).folder / key).unlink(missing_ok=True)
        shutil.rmtree(self._held, ignore_errors=True)
        return len(keys)


class _Noting(Cache):
    def __init__(self, store: Path, notes: Path) -> None:
        super().__init__(store)
        self._notes = notes

    def put(self, key: str, text: str) -> None:
        with suppress(OSError):
            self._notes.mkdir(parents=True, exist_ok=True)
            (self._notes / key).touch()
        super().put(key, text)


def forget_since(store: Path, moment: datetime | None) -> None:
    """Every model's replies, since a key does not tell whose it is; with no `moment`, of any age."""
    for reply in Cache(store).folder.glob("*"):
        with suppress(FileNotFoundError):
            if not moment or reply.stat().st_mtime >= moment.timestamp():
                reply.unlink()
