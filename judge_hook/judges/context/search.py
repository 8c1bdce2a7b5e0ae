"""Where a repository uses some names. A very large one is searched only near the change."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from judge_hook.core.change import Hit, Tree
from judge_hook.core.errors import JudgeError
from judge_hook.judges.context.outline import family

MAX_FILES = 3000
_MAX_FOLDERS = 40


class Found(NamedTuple):
    hits: list[Hit]
    complete: bool


def closeness(path: str, others: Sequence[str]) -> int:
    """The most leading folders, and then letters, that a path shares with one of the others."""
    return max(sum(takewhile(bool, map(str.__eq__, path, other))) for other in others[:10])


def search(tree: Tree, names: Sequence[str], near: Sequence[str]) -> Found:
    suffixes = tuple(sorted({suffix for path in near for suffix in family(path)}))
    if not names or not suffixes:
        return Found([], True)
    paths = [path for path in tree.paths() if path.endswith(suffixes)]
    if len(paths) <= MAX_FILES:
        return _find(tree, names, [f"*{suffix}" for suffix in suffixes])
    sizes = Counter(path.rpartition("/")[0] for path in paths)
    nearest = sorted(sizes, key=lambda folder: -closeness(f"{folder}/".lstrip("/"), near))
    chosen, room = set(), MAX_FILES
    for folder in nearest[:_MAX_FOLDERS]:
        if sizes[folder] <= room:
            chosen.add(folder)
            room -= sizes[folder]
    kinds = {
        (path.rpartition("/")[0], path.rpartition(".")[2])
        for path in paths
        if path.rpartition("/")[0] in chosen
    }
    globs = [f":(glob){_escaped(folder)}{'/' * bool(folder)}*.{suffix}" for folder, suffix in sorted(kinds)]
    return Found(_find(tree, names, globs).hits if globs else [], False)


def _find(tree: Tree, names: Sequence[str], globs: Sequence[str]) -> Found:
    try:
        return Found(tree.find(names, globs), True)
    except JudgeError:  # a partial clone lacks the files
        return Found([], False)


def _escaped(folder: str) -> str:
    return "".join(f"\\{letter}" if letter in "*?[\\" else letter for letter in folder)
