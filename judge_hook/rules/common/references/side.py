"""The repository before or after a change, and the types that each language's reference checker uses."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import cache, cached_property
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple, Protocol

from judge_hook.core.change import Tree
from judge_hook.core.globs import lenient_matcher
from judge_hook.core.text import decode
from judge_hook.rules.common.paths import folders_above
from judge_hook.rules.common.subject import Source

_BUILT_PLACES = "generated /dist/ /build/ /node_modules/ /gen/ .gen. _pb2 _pb. .pb. /target/ /out/".split()


class Reference(NamedTuple):
    """An import or a link."""

    target: str  # a module or a path, as written
    name: str = ""  # what is wanted from it
    is_attribute: bool = False  # wanted as `module.name`, and not by an import


class Blocks(Enum):
    """When a reference that leads nowhere is certainly a fault."""

    ALWAYS = auto()
    IF_IT_RESOLVED_BEFORE = auto()  # a new one may be supplied in a way that Judge cannot see
    NEVER = auto()


class Answer(NamedTuple):
    """The result of resolving a reference: found, a problem, or unknown if neither field is set."""

    found: bool = False
    problem: str = ""
    blocks: Blocks = Blocks.NEVER


FOUND = Answer(found=True)
UNKNOWN = Answer()


def missing(problem: str, is_certain: bool) -> Answer:
    """Return the `Answer` for a dead reference. Unless certain, it blocks only if the change broke it."""
    return Answer(problem=problem, blocks=Blocks.ALWAYS if is_certain else Blocks.IF_IT_RESOLVED_BEFORE)


class Loss(NamedTuple):
    """How to find the files that may use something that the change removed."""

    word: str
    beside: str = ""  # text that they must hold as well


class Side:
    """The repository before or after a change.

    Single files are asked for first, since listing a large repository is slow.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.text: Callable[[str], str | None] = cache(self._text)
        self._ignored_below: Callable[[str], Callable[[str], bool]] = cache(self._read_gitignore)

    def _text(self, path: str) -> str | None:
        data = None if path.startswith(("/", "..")) else self.tree.read(path)
        return None if data is None else decode(data)

    def first(self, paths: Iterable[str]) -> str | None:
        """Return the first of these paths that is a file, or the file that it links to."""
        found = next((path for path in paths if self.text(path) is not None), None)
        return found and self._past_link(found)

    def _past_link(self, path: str) -> str:
        """Follow a symbolic link, which git stores as a file that holds only a path."""
        text = self.text(path) or ""
        if not re.fullmatch(r"[\w./@-]{1,300}", text):
            return path
        target = normpath(join(dirname(path), text))
        return path if self.text(target) is None else target

    def above(self, path: str, names: Iterable[str]) -> list[str]:
        """Return the texts of the files with these names, in the folders above `path`."""
        texts = (self.text(join(folder, name)) for name in names for folder in folders_above(path))
        return [text for text in texts if text is not None]

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self.tree.paths())

    @cached_property
    def _names(self) -> set[str]:
        return {name for path in self._paths for name in path.split("/")}

    def _first_from(self, prefix: str) -> str:
        index = bisect_left(self._paths, prefix)
        return self._paths[index] if index < len(self._paths) else ""

    def has_prefix(self, *prefixes: str) -> bool:
        """Say whether any path in the repository starts with one of the prefixes."""
        return any(self._first_from(prefix).startswith(prefix) for prefix in prefixes)

    def has_folder(self, path: str) -> bool:
        """Say whether this is a folder. The root is ""."""
        return not path or self.has_prefix(f"{path}/")

    def has_name_anywhere(self, *paths: str) -> bool:
        """Say whether any file or folder has the same name as one of these."""
        return not self._names.isdisjoint(map(basename, paths))

    def may_hold(self, path: str) -> bool:
        """Say whether the path is a folder, or lies in a submodule or behind a symbolic link."""
        entries = filter(None, (path, *folders_above(path)))
        return self.has_prefix(f"{path}/") or any(self._first_from(entry) == entry for entry in entries)

    def is_built(self, *paths: str) -> bool:
        """Say whether a build makes one of these files, so that git would not have it."""
        if any(place in f"/{path}/" for path in paths for place in _BUILT_PLACES):
            return True
        for folder in folders_above(paths[0]):
            is_ignored = self._ignored_below(folder)
            if any(is_ignored(path.removeprefix(folder).lstrip("/")) for path in paths):
                return True
        return False

    def _read_gitignore(self, folder: str) -> Callable[[str], bool]:
        return lenient_matcher((self.text(join(folder, ".gitignore")) or "").splitlines())


class Language(Protocol):
    """A module that knows one language's references."""

    GLOBS: tuple[str, ...]

    def may_add(self, source: Source) -> bool:
        """Say whether the added lines could hold a reference. A quick look, which errs towards True."""

    def losses(self, source: Source) -> Iterable[Loss]:
        """Yield what the change takes away from this file."""

    def references(self, path: str, text: str) -> dict[Reference, int]:
        """Return a file's references, each with its line."""

    def resolve(self, side: Side, path: str, reference: Reference) -> Answer:
        """Follow a reference that the file at `path` makes."""
