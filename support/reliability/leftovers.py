"""Find the processes and temporary files that a run of Judge has left behind. Linux only."""

import ctypes
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import psutil

from judge_hook.store.files import remove_tree

_PR_SET_CHILD_SUBREAPER = 36
GRACE_SECONDS = 5


@contextmanager
def watching_leftovers(folder: Path) -> Iterator[Callable[[], list[str]]]:
    """Make `folder` the temporary folder, and adopt orphans, so that even a daemon remains a child.

    Gives a function that names what is left since, and clears it away.
    """
    folder.mkdir()
    older = set(psutil.Process().children(recursive=True))
    prctl = ctypes.CDLL(None).prctl
    prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        with patch.dict(os.environ, TMPDIR=str(folder)), patch("tempfile.tempdir", str(folder)):
            yield lambda: _sweep(folder, older)
    finally:
        prctl(_PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def _sweep(folder: Path, older: set[psutil.Process]) -> list[str]:
    end = time.monotonic() + GRACE_SECONDS
    while (_children(older) or any(folder.iterdir())) and time.monotonic() < end:
        time.sleep(0.02)
    left = []
    for process in _children(older):
        with suppress(psutil.Error):
            left.append(f"the process `{' '.join(process.cmdline())[:100]}` was left behind")
            process.kill()
    for path in folder.iterdir():
        left.append(f"{path.name} was left behind")
        if path.is_dir():
            remove_tree(path)
        else:
            path.unlink()
    return left


def _children(older: set[psutil.Process]) -> list[psutil.Process]:
    """List the new processes below this one that still live, and reap the dead."""
    living = []
    for process in set(psutil.Process().children(recursive=True)) - older:
        with suppress(psutil.Error, ChildProcessError):
            if process.status() == psutil.STATUS_ZOMBIE:
                os.waitpid(process.pid, os.WNOHANG)
            else:
                living.append(process)
    return living
