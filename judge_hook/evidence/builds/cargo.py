"""Lend a run the dependencies that Cargo has compiled in the work tree, and nothing else of `target`.

Cargo goes by the times of a project's sources, so with the project's own crates in `target` a run
might use the other side's code. They also hold whatever the config excludes.
"""

import os
import shutil
from collections import defaultdict
from pathlib import Path

_PROFILES = ("debug", "release")
_PARTS = (".fingerprint", "deps", "build")


def target_folders(root: Path) -> dict[Path, Path]:
    """Map each `target` path that Cargo uses in a run to the real folder of build output."""
    elsewhere = os.environ.get("CARGO_TARGET_DIR")
    projects = [manifest.parent for manifest in [*root.glob("Cargo.toml"), *root.glob("*/Cargo.toml")]]
    targets = {project / "target": project / (elsewhere or "target") for project in projects}
    if elsewhere and root in projects:  # the others are the members of its workspace
        targets = {root / "target": root / elsewhere}
    return {place: real for place, real in targets.items() if real.is_dir()}


def link_dependencies(target: Path, cargo_home: Path, folder: Path) -> None:
    """Fill an empty folder with hard links to what was compiled from downloaded packages."""
    for profile in (target / name for name in _PROFILES if (target / name / ".fingerprint").is_dir()):
        wanted = _downloaded_units(profile, cargo_home)
        for part in _PARTS:
            linked = folder / profile.name / part
            linked.mkdir(parents=True)
            for path in (path for path in profile.glob(f"{part}/*") if _unit_of(path) in wanted):
                if path.is_dir():
                    shutil.copytree(path, linked / path.name, symlinks=True, copy_function=os.link)
                else:
                    os.link(path, linked / path.name)


def _downloaded_units(profile: Path, cargo_home: Path) -> set[str]:
    """Return the hashes of the compilation units of the packages built only from downloaded sources.

    The compiler's own lists of sources decide, since a change can write anything in the lock file.
    """
    downloads = (f"{cargo_home}/registry/", f"{cargo_home}/git/")
    source_lists = {
        _unit_of(path): path for path in [*profile.glob("deps/*.d"), *profile.glob("build/*/*.d")]
    }
    packages = defaultdict(set)
    for path in profile.glob(".fingerprint/*"):
        packages[path.name.rpartition("-")[0]].add(_unit_of(path))
    wanted = set()
    for units in packages.values():
        sources = [_main_source(source_lists[unit]) for unit in units if unit in source_lists]
        if sources and all(source.startswith(downloads) for source in sources):
            wanted |= units
    return wanted


def _unit_of(path: Path) -> str:
    """The hash that Cargo puts in the name of all that one compilation writes."""
    return path.name.partition(".")[0].rpartition("-")[2]


def _main_source(source_list: Path) -> str:
    """Return the sources that a compiler's `.d` file lists, as one text that starts with the crate's root."""
    return os.fsdecode(source_list.read_bytes()).partition(": ")[2].replace("\\ ", " ")
