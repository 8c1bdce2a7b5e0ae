"""Without overlays: give a run its own build caches, and a `node_modules` that it can add to."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from judge_hook.evidence.sandbox.base import PACKAGE_CACHES, Job

_MOST_COPIED_BYTES = 2**30


def copy_build_caches(job: Job, files: Path, home: Path) -> None:
    """Copy each cache's first layer into the run's own files or home folder, unless it is very large."""
    for place, (cache, *_) in job.build_caches.items():
        if place.is_relative_to(job.root):
            copy = files / place.relative_to(job.root)
        else:
            copy = home / place.relative_to(job.environment["HOME"])
        with suppress(OSError):  # the run compiles whatever is missing
            if sum(path.lstat().st_size for path in cache.rglob("*")) <= _MOST_COPIED_BYTES:
                shutil.copytree(cache, copy, symlinks=True)


def link_packages(real: Path, copy: Path, visible_at: Path) -> None:
    """Make a new folder that stands for a real `node_modules`, which the run can read at `visible_at`.

    Each package is a link to the real one. Links are kept as they are, so that those to a workspace's
    own packages lead to the run's files, and not to the work tree.
    """
    copy.mkdir(parents=True)
    for entry in os.scandir(real):
        place = copy / entry.name
        if entry.name in PACKAGE_CACHES:
            continue
        if entry.is_symlink():
            place.symlink_to(os.readlink(entry))
        elif not entry.is_dir():
            shutil.copy2(entry, place)
        elif entry.name == ".bin" or entry.name.startswith("@"):
            link_packages(Path(entry), place, visible_at / entry.name)
        else:
            place.symlink_to(visible_at / entry.name)


def can_link_packages(job: Job, dependency: str) -> bool:
    """Whether a dependency is a `node_modules` whose place the run's files leave free."""
    real, copy = job.root / dependency, job.layers[0] / dependency
    is_inside = copy.parent.resolve().is_relative_to(job.layers[0].resolve())
    return real.name == "node_modules" and real.is_dir() and is_inside and not os.path.lexists(copy)
