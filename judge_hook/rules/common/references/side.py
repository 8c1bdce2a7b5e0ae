"""One side of a change, and the terms in which a language tells what its references lead to."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from posixpath import join
from typing import NamedTuple, Protocol

from judge_hook.core.change import Tree
from judge_hook.core.globs import glob_matcher
from judge_hook.core.text import decode
from judge_hook.rules.common.paths import folders_above
from judge_hook.rules.common.subject import Source


class Reference(NamedTuple):
    target: str  # a module or a path, as written
    name: str = ""  # what is wanted from it


class Answer(NamedTuple):
    """Neither found nor a problem: nothing can be said."""

    found: bool = False
    problem: str = ""
    certain: bool = False


FOUND, UNKNOWN = Answer(found=True), Answer()


class Loss(NamedTuple):
    """How to find the files that may use something the change removed."""

    word: str
    beside: str = ""  # text that they must hold as well


class Side:
    """Single files are asked for first: listing a large repository is slow."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.text: Callable[[str], str | None] = cache(self._text)

    def _text(self, path: str) -> str | None:
        data = None if path.startswith(("/", "..")) else self.tree.read(path)
        return None if data is None else decode(data)

    def first(self, paths: Iterable[str]) -> str | None:
        return next((path for path in paths if self.text(path) is not None), None)

    def above(self, path: str, names: Iterable[str]) -> list[str]:
        """The texts of the files of these names in the folders above `path`."""
        texts = (self.text(join(folder, name)) for name in names for folder in folders_above(path))
        return [text for text in texts if text is not None]

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self.tree.paths())

    def _next(self, prefix: str) -> str:
        index = bisect_left(self._paths, prefix)
        return "".join(self._paths[index : index + 1])

    def has_prefix(self, *prefixes: str) -> bool:
        return any(self._next(prefix).startswith(prefix) for prefix in prefixes)

    def may_hold(self, path: str) -> bool:
        """It is a folder, or lies in a submodule or behind a symbolic link."""
        entries = (path, *folders_above(path))
        return self.has_prefix(f"{path}/") or any(entry and self._next(entry) == entry for entry in entries)

    def is_built(self, *paths: str) -> bool:
        """A build makes it, so git would not have it."""
        words = (
            "generated",
            "/dist/",
            "/build/",
            "/node_modules/",
            "/gen/",
            ".gen.",
            "_pb2",
            "_pb.",
            "/target/",
        )
        if any(word in f"/{path}/" for path in paths for word in words):
            return True
        for folder in folders_above(paths[0]):
            is_ignored = glob_matcher((self.text(join(folder, ".gitignore")) or "").splitlines())
            if any(is_ignored(path[len(folder) :].lstrip("/")) for path in paths):
                return True
        return False


class Language(Protocol):
    GLOBS: tuple[str, ...]

    def may_add(self, source: Source) -> bool:
        """A quick look: could the added lines hold a reference?"""

    def losses(self, source: Source) -> Iterable[Loss]: ...

    def references(self, path: str, text: str) -> dict[Reference, int]:
        """Each with its line."""

    def resolve(self, side: Side, path: str, reference: Reference) -> Answer: ...
