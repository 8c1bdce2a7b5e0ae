"""The files of a tree's submodules, at the commits that the tree names."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from judge_hook.core.change import SUBMODULE_MODE
from judge_hook.core.errors import JudgeError
from judge_hook.evidence.files import Edits, edits_between
from judge_hook.git.repository import GitTree, Repository


class Submodule(NamedTuple):
    """One submodule. Without a `repository`, this clone lacks its commit, and its folder is empty."""

    path: str
    repository: Repository | None
    files: Edits  # by path from the outermost repository's root


def submodules_of(repository: Repository, tree: str, prefix: str = "") -> Iterator[Submodule]:
    """Yield each submodule, and then those inside it. Nothing is fetched."""
    if GitTree(repository, tree).read(".gitmodules") is None:
        return
    for entry in repository.text("ls-tree", "-r", "-d", "-z", tree).split("\0"):
        if not entry.startswith(SUBMODULE_MODE):
            continue
        facts, _, path = entry.partition("\t")
        commit = facts.split()[2]
        inner = _checked_out(repository, path, commit)
        if not inner:
            yield Submodule(prefix + path, None, {})
            continue
        files = edits_between(inner, inner.empty_tree, commit)
        yield Submodule(
            prefix + path, inner, {f"{prefix}{path}/{name}": file for name, file in files.items()}
        )
        yield from submodules_of(inner, commit, f"{prefix}{path}/")


def _checked_out(outer: Repository, path: str, commit: str) -> Repository | None:
    """The repository at that place in the work tree, if it has the commit."""
    folder = outer.root / path
    if folder.resolve() != folder or not (folder / ".git").exists():
        return None
    with suppress(JudgeError):
        # A hook's own GIT_DIR would name the outer repository.
        inner = Repository(folder, {"GIT_DIR": str(folder / ".git"), "GIT_WORK_TREE": str(folder)})
        if inner.root == folder and inner.commits_among([commit]):
            return inner
    return None
