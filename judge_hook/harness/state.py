"""What one `eval` leaves for the next, in the store's `runs` folder.

unfinished-RUN/    the replies that the cache may not keep, until the run is whole
batch-RUN          an empty file: a batch has finished this run
advisory-MODELS/   an empty file for each reply that these models gave while they drifted
"""

import time
from contextlib import suppress
from pathlib import Path

from judge_hook.core.hashing import hash_of
from judge_hook.harness.results import Run, Shard
from judge_hook.store.cache import Cache
from judge_hook.store.files import remove_tree, write_atomically

RESUMABLE_SECONDS = 24 * 3600  # older answers to the anchors say little about today's model


class RunState:
    """The stored state of one run: these cases, under these settings, in this shard."""

    def __init__(self, store: Path, run: Run, shard: Shard | None) -> None:
        run_name = hash_of(run.fingerprint, shard)[:16]
        self._cache = Cache(store)
        self._folder = store / "runs"
        self._unfinished = self._folder / f"unfinished-{run_name}"
        self._cached_keys = self._unfinished / "keys"
        self._batch_receipt = self._folder / f"batch-{run_name}"
        self._advisory_keys = self._folder / f"advisory-{hash_of(run.models)[:16]}"

    def remove_expired(self) -> None:
        """Remove the state of any run that is too old to be taken up again."""
        for folder in self._folder.glob("unfinished-*"):
            if not _is_recent(folder):
                remove_tree(folder)
        for receipt in self._folder.glob("batch-*"):
            if not _is_recent(receipt):
                receipt.unlink(missing_ok=True)

    @property
    def was_started(self) -> bool:
        """Whether an earlier attempt at this run has left replies."""
        return self._unfinished.exists()

    def temporary_replies(self) -> Cache:
        """Return a store for replies that are kept only until the run is whole."""
        return Cache(self._unfinished)

    def lasting_replies(self) -> "RecordingCache":
        """Return the ordinary cache, with a record of what this run adds to it."""
        return RecordingCache(self._cache, self._cached_keys)

    def finish(self) -> None:
        """Delete the replies that were kept for resuming this run."""
        remove_tree(self._unfinished)

    def mark_replies_advisory(self) -> None:
        """Note that this run's cached replies came from a judge that fails the anchors.

        They stay in the cache, where they serve further advisory runs for free.
        """
        with suppress(OSError):
            self._advisory_keys.mkdir(parents=True, exist_ok=True)
            for key in self._cached_keys.glob("*"):
                key.replace(self._advisory_keys / key.name)

    def forget_advisory_replies(self) -> bool:
        """Drop these models' advisory replies from the cache. Returns whether there were any."""
        keys = [key.name for key in self._advisory_keys.glob("*")]
        for key in keys:
            self._cache.forget(key)
        remove_tree(self._advisory_keys)
        return bool(keys)

    def note_finished_batch(self) -> None:
        """Record that a batch has answered every request of this run."""
        write_atomically(self._batch_receipt, b"")

    @property
    def has_finished_batch(self) -> bool:
        """Whether a batch has finished this run within the last day."""
        return _is_recent(self._batch_receipt)


class RecordingCache:
    """A cache that leaves an empty file in `keys` for each entry that is put into it."""

    def __init__(self, cache: Cache, keys: Path) -> None:
        self._cache = cache
        self._keys = keys

    def get(self, key: str) -> str | None:
        """Return the text that was stored under `key`, or None."""
        return self._cache.get(key)

    def put(self, key: str, text: str) -> None:
        """Record the key first, so that no crash leaves an entry unrecorded."""
        with suppress(OSError):
            self._keys.mkdir(parents=True, exist_ok=True)
            (self._keys / key).touch()
        self._cache.put(key, text)


def _is_recent(path: Path) -> bool:
    try:
        return time.time() - path.stat().st_mtime < RESUMABLE_SECONDS
    except OSError:
        return False
