"""A checkout that is kept between runs, so that each run writes only the files that differ from it."""

import os
import sys
import weakref
from contextlib import suppress
from pathlib import Path

from judge_hook.core.errors import JudgeError
from judge_hook.evidence.files import edits_between
from judge_hook.evidence.scratch import Scratch
from judge_hook.evidence.whole_tree import write_tree
from judge_hook.git.repository import Repository
from judge_hook.store.files import remove_tree

if sys.platform != "win32":  # which has no sandbox, and must still be able to say so
    import fcntl

_FEW_FILES = 300  # written in no time, so not worth keeping
_MAX_EDITS = 1000
_LISTED_BYTES = 2**17  # enough to tell whether there are only a few files


class Checkout:
    """A checkout of the wanted git tree, or of one that differs in few files. No run writes to it.

    A kept checkout is a folder named by its tree. Whoever uses it holds a shared lock on it, and
    whoever writes or removes it an exclusive one.
    """

    def __init__(self, repository: Repository, wanted_tree: str, scratch: Scratch) -> None:
        self._repository = repository
        self._kept = repository.store / "checkouts"
        self.tree = wanted_tree
        self.folder = self._reuse() or self._write(scratch)

    def _reuse(self) -> Path | None:
        for folder in sorted(self._kept.glob("*")):
            with suppress(OSError, JudgeError):  # it is being written, or git no longer has its tree
                if len(edits_between(self._repository, folder.name, self.tree)) > _MAX_EDITS:
                    continue
                self._hold(folder, fcntl.LOCK_SH)
                if (folder / "complete").exists():
                    self.tree = folder.name
                    return folder / "files"
        return None

    def _write(self, scratch: Scratch) -> Path:
        listing = self._repository.run("ls-tree", "-r", "-z", "--name-only", self.tree, limit=_LISTED_BYTES)
        if listing.count(b"\0") > _FEW_FILES:
            self._remove_unused()
            with suppress(OSError):  # another Judge is writing it
                folder = self._kept / self.tree
                folder.mkdir(parents=True)
                lock = self._hold(folder, fcntl.LOCK_EX)
                (folder / "files").mkdir()
                write_tree(self._repository, self.tree, folder / "files")
                (folder / "complete").touch()
                fcntl.flock(lock, fcntl.LOCK_SH)
                return folder / "files"
        folder = scratch.new_folder()
        write_tree(self._repository, self.tree, folder)
        return folder

    def _remove_unused(self) -> None:
        for folder in self._kept.glob("*"):
            with suppress(OSError):
                lock = os.open(folder, os.O_RDONLY)
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    (folder / "complete").unlink(missing_ok=True)
                    remove_tree(folder)
                finally:
                    os.close(lock)

    def _hold(self, folder: Path, kind: int) -> int:
        """Lock a folder for as long as this object lives. Raises OSError if another holds it."""
        lock = os.open(folder, os.O_RDONLY)
        weakref.finalize(self, os.close, lock)
        fcntl.flock(lock, kind | fcntl.LOCK_NB)
        return lock
