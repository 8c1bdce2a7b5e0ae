"""Bound the memory, processes and disk of a running script."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from judge_hook.core.process import Exceeded

if TYPE_CHECKING:
    from psutil import Process

_GIGABYTE = 2**30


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
        self._seen: set[Process] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """End the processes that have left their group. On Linux they ended with their namespace."""
        if not self._seen:
            return
        import psutil

        for process in self._seen:
            with suppress(psutil.Error):
                process.kill()  # psutil checks that the id has not been reused

    def exceeded(self, process_id: int) -> Exceeded | None:
        """Name the limit that the process has passed, if any."""
        import psutil

        try:
            processes = psutil.Process(process_id).children(recursive=True)
        except psutil.Error:
            return None
        if sys.platform != "linux":
            self._seen.update(processes)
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
