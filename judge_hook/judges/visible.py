"""The repository as a model may see it: without the paths that `exclude` names."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from judge_hook.core.change import Change, Files, Hit, Tree

IsExcluded = Callable[[str], bool]


class VisibleFiles:
    """A view of some files that treats the excluded ones as missing."""

    def __init__(self, files: Files, is_excluded: IsExcluded) -> None:
        self._files = files
        self.is_excluded = is_excluded

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if there is no such file or it is excluded."""
        return None if self.is_excluded(path) else self._files.read(path)


class VisibleTree(VisibleFiles):
    """One side of a change, in which the excluded files do not exist."""

    def __init__(self, tree: Tree, is_excluded: IsExcluded) -> None:
        super().__init__(tree, is_excluded)
        self._tree = tree

    def paths(self) -> list[str]:
        """Return the path of every visible file."""
        return [path for path in self._tree.paths() if not self.is_excluded(path)]

    def grep(self, words: Iterable[str], globs: Sequence[str] = (), whole: bool = True) -> list[str]:
        """Return the visible files that hold any of these words."""
        return [path for path in self._tree.grep(words, globs, whole) if not self.is_excluded(path)]

    def find(self, names: Sequence[str], globs: Sequence[str]) -> list[Hit]:
        """Return the lines of visible files that hold any of these identifiers."""
        return [hit for hit in self._tree.find(names, globs) if not self.is_excluded(hit.path)]


def visible_change(change: Change, is_excluded: IsExcluded) -> Change:
    """Return a copy of the change whose before and after trees hide the excluded files."""
    before = VisibleTree(change.before, is_excluded) if change.before else None
    after = VisibleTree(change.after, is_excluded) if change.after else None
    return replace(change, before=before, after=after)
