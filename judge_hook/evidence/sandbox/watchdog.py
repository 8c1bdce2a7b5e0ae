"""Bound the memory, processes and disk of a running script."""

import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import psutil

from judge_hook.core.process import Exceeded

_GIGABYTE = 2**30
_PAUSE_SECONDS = 0.12  # between two measurements


class Limits(NamedTuple):
    """What one run may use."""

    seconds: float
    output_bytes: int = 2**20
    memory_bytes: int = 4 * _GIGABYTE
    disk_bytes: int = 2 * _GIGABYTE
    processes: int = 400


class Watchdog:
    """Measures a process and all below it.

    The kernel's own limits do not serve: the one on address space breaks Go, Java and Node,
    and the one on processes does not apply to root.
    """

    def __init__(self, limits: Limits, folder: Path) -> None:
        self._limits = limits
        self._folder = folder
        self._free_at_start = shutil.disk_usage(folder).free
        self._next_time = 0.0
        self._below: dict[int, psutil.Process] = {}
        self._others = set(psutil.pids())  # the machine's other processes, since the script has yet to start

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """End the processes that have left their group. On Linux they ended with their namespace."""
        if sys.platform == "linux":
            return
        for process in self._below.values():
            with suppress(psutil.Error):
                process.kill()  # psutil checks that the id has not been reused

    def exceeded(self, process_id: int) -> Exceeded | None:
        """Name the limit that the process has passed, if any."""
        if time.monotonic() < self._next_time:
            return None
        self._next_time = time.monotonic() + _PAUSE_SECONDS
        self._follow(process_id)
        processes = self._below.values()
        if len(processes) > self._limits.processes:
            return "processes"
        memory = 0
        for process in processes:
            with suppress(psutil.Error):
                memory += process.memory_info().rss
        if memory > self._limits.memory_bytes:
            return "memory"
        written = self._free_at_start - shutil.disk_usage(self._folder).free
        return "disk" if written > self._limits.disk_bytes else None

    def _follow(self, top: int) -> None:
        """Bring the list of processes below `top` up to date.

        Only new processes are asked for their parent, since asking all of the machine's is slow.
        One whose parent has just ended is asked again the next time.
        """
        alive = set(psutil.pids())
        self._below = {pid: process for pid, process in self._below.items() if pid in alive}
        self._others &= alive
        for pid in sorted(alive.difference(self._others, self._below, [top])):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                parent = process.ppid()
                if parent == top or parent in self._below:
                    self._below[pid] = process
                elif parent in self._others or not parent:
                    self._others.add(pid)
