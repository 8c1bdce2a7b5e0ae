"""Temporary folders that are removed however Judge ends, even by SIGKILL."""

import subprocess
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from judge_hook.store.files import remove_tree

# Waits until its stdin closes. It tries again, since a dying script may still be writing.
_JANITOR = 'read line; for try in 1 2 3; do chmod -R u+rwx "$1"; rm -rf "$1" && exit; sleep 1; done'


class Scratch:
    """One private folder, made on first use, that holds the folders of all runs."""

    def __init__(self, parent: Path | None = None) -> None:
        self._parent = parent
        self._root: Path | None = None
        self._lock = threading.Lock()

    def new_folder(self) -> Path:
        """Make an empty folder that lasts as long as this object."""
        with self._lock:
            if not self._root:
                if self._parent:
                    self._parent.mkdir(parents=True, exist_ok=True)
                self._root = Path(tempfile.mkdtemp(prefix="judge-run-", dir=self._parent)).resolve()
                janitor = subprocess.Popen(
                    ["/bin/sh", "-c", _JANITOR, "sh", str(self._root)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env={"PATH": "/usr/bin:/bin"},
                    start_new_session=True,  # out of reach of Ctrl-C
                )
                weakref.finalize(self, janitor.communicate)
        return Path(tempfile.mkdtemp(dir=self._root))

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """Make an empty folder that lasts for a block."""
        folder = self.new_folder()
        try:
            yield folder
        finally:
            remove_tree(folder)
