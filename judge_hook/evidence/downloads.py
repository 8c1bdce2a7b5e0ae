"""The package managers' download caches, which `setup` fills and a later `setup` may start with.

Nothing installed or built from the project is among them. `setup` always runs, and its tools take
from a cache only what the change asks for, so an old cache costs time and changes no result.
"""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

# Where Maven and Gradle download to, in the home folder. They read from there while they test.
FOR_RUNS = (".m2/repository", ".m2/wrapper", ".gradle/caches/modules-2", ".gradle/wrapper/dists")
PNPM_STORE = ".cache/pnpm-store"
_IN_HOME = (
    *FOR_RUNS,
    PNPM_STORE,
    ".cache/pip",
    ".cache/uv",
    ".cache/pypoetry/artifacts",
    ".cache/yarn",
    ".npm/_cacache",
    ".yarn/berry/cache",
)
_IN_TOOLS = ("gomodcache/cache/download", "cargo_home/registry/cache", "cargo_home/registry/index")
_CACHES = (*(f"home/{path}" for path in _IN_HOME), *(f"tools/{path}" for path in _IN_TOOLS))
# Folders whose content changes while its name stays: snapshots, and what uv builds from a local folder.
_CHANGING = ("*-SNAPSHOT", "sdists-v*/path", "sdists-v*/editable")


def copy_downloads(source: Path, target: Path) -> None:
    """Copy the caches from one folder of `setup` to another. Only plain files are copied, and no links."""
    source = source.resolve()
    for cache in (source / path for path in _CACHES):
        if cache.is_dir() and cache.resolve() == cache:
            for file in _files_below(cache):
                copy = target / file.relative_to(source)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, copy)


def _files_below(folder: Path) -> Iterator[Path]:
    if any(map(folder.match, _CHANGING)):
        return
    entries = list(os.scandir(folder))
    if any(entry.name == "maven-metadata-local.xml" for entry in entries):  # `mvn install` put this here
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _files_below(Path(entry))
        elif entry.is_file(follow_symlinks=False):
            yield Path(entry)
