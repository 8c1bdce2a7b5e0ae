"""The files in the work tree that git does not track and that a run sees all the same.

They are on a list, since untracked files also hold secrets.
"""

import os
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from posixpath import basename

from judge_hook.git.repository import Repository

# By name, at any depth: installed packages, and what an install generates beside the source.
_USUAL = ("node_modules", "*.egg-info", "*.dist-info", "_version.py", "version.py", "*.so", ".pnp.*js")
_INSTALLED_MARKS = {"pyvenv.cfg": "", "conda-meta": "", "autoload.php": "vendor", "modules.txt": "vendor"}
_MOST_PARTS = 200  # each is a mount


def find_dependencies(repository: Repository, further: Sequence[str]) -> list[str]:
    """List the untracked dependencies that a run sees, usual and configured, as paths from the root."""
    listing = repository.text("ls-files", "-z", "--others", "--directory", "--no-empty-directory")
    untracked = [path.rstrip("/") for path in listing.split("\0") if path]
    return dependencies_among(repository.root, untracked, further)


def dependencies_among(root: Path, untracked: Sequence[str], further: Sequence[str]) -> list[str]:
    """Pick the dependencies from the outermost untracked files and folders."""
    usual = [path for path in untracked if _is_usual(root, path)]
    named = [found.relative_to(root).as_posix() for pattern in further for found in _matches(root, pattern)]
    return _outermost([*usual, *_untracked_among(named, untracked)])


def visible_parts(root: Path, dependency: str, is_excluded: Callable[[str], bool]) -> list[str]:
    """Split a dependency into parts that hold no excluded path. One that would fall into too many is hidden.

    Installed packages are seen whole or not at all: a pattern such as `docs/` is not meant for their insides.
    """
    if _is_usual(root, dependency):
        return [] if is_excluded(dependency) or is_excluded(f"{dependency}/") else [dependency]
    # A link that is mounted by itself would be followed, perhaps to an excluded path.
    parts = [part for part in _parts(root, dependency, is_excluded) if (root / part).resolve() == root / part]
    return parts if len(parts) <= _MOST_PARTS else []


def _parts(root: Path, path: str, is_excluded: Callable[[str], bool]) -> list[str]:
    place = root / path
    if place.is_symlink() or not place.is_dir():
        return [] if is_excluded(path) else [path]
    if is_excluded(f"{path}/"):
        return []
    children = [f"{path}/{name}" for name in sorted(os.listdir(place))]
    parts = [part for child in children for part in _parts(root, child, is_excluded)]
    return [path] if parts == children else parts


def _is_usual(root: Path, path: str) -> bool:
    name = basename(path)
    if any(fnmatchcase(name, pattern) for pattern in _USUAL):
        return _stays_inside(root, root / path) or name == "node_modules"
    marks = [mark for mark, folder in _INSTALLED_MARKS.items() if folder in ("", name)]
    return any((root / path / mark).exists() for mark in marks)


def _matches(root: Path, pattern: str) -> list[Path]:
    pattern = pattern.removeprefix("./").strip("/")
    if pattern in ("", "."):
        return []
    return sorted(path for path in root.glob(pattern) if _stays_inside(root, path))


def _stays_inside(root: Path, path: Path) -> bool:
    """Whether a path, with its links followed, is in the work tree and no part of git's own folder."""
    real = path.resolve()
    return real.exists() and root in real.parents and ".git" not in real.relative_to(root).parts


def _untracked_among(named: Sequence[str], untracked: Sequence[str]) -> list[str]:
    """List the untracked parts of the named paths. A tracked file always comes from the judged side."""
    found = []
    for path in named:
        if any(lies_in(path, other) for other in untracked):
            found.append(path)
        else:
            found += [other for other in untracked if lies_in(other, path)]
    return found


def _outermost(paths: Sequence[str]) -> list[str]:
    kept: list[str] = []
    for path in sorted(set(paths)):
        if not any(lies_in(path, outer) for outer in kept):
            kept.append(path)
    return kept


def lies_in(path: str, folder: str) -> bool:
    """Say whether a path is that folder, or below it."""
    return path == folder or path.startswith(f"{folder}/")
