"""Where a repository's branches and work trees stand."""

from pathlib import Path
from typing import NamedTuple

from judge_hook.core.hashing import hash_of
from judge_hook.git.snapshot import WorkTree

_LOCAL = "refs/heads/"
_REMOTE = "refs/remotes/"


class Refs(NamedTuple):
    """The refs at one moment."""

    branches: dict[str, str]  # the commit of each local branch
    remote_branches: dict[str, str]  # the same for the remotes, by the full name of the ref
    heads: dict[str, str]  # the commit of each other work tree, by its root
    checked_out: dict[str, str]  # the root of the other work tree that has a branch, by the branch
    signature: str  # differs if any of these or a tag does

    @property
    def commits(self) -> list[str]:
        """The commits that the local branches and the other work trees are at."""
        return sorted({*self.branches.values(), *self.heads.values()})


def read_refs(work_tree: WorkTree) -> Refs:
    """Read the refs as this work tree sees them."""
    wanted = (_LOCAL, _REMOTE, "refs/tags/")
    listing = work_tree.git.text("for-each-ref", "--format=%(objectname) %(refname)", *wanted)
    branches, remote_branches = {}, {}
    for line in listing.split("\n"):
        commit, _, name = line.partition(" ")
        if name.startswith(_LOCAL):
            branches[name.removeprefix(_LOCAL)] = commit
        elif name.startswith(_REMOTE):
            remote_branches[name] = commit

    heads, checked_out = {}, {}
    for facts in _other_work_trees(work_tree):
        heads[facts["worktree"]] = facts["HEAD"]
        if "branch" in facts:
            checked_out[facts["branch"].removeprefix(_LOCAL)] = facts["worktree"]
    return Refs(branches, remote_branches, heads, checked_out, hash_of(listing, heads))


def has_linked_work_trees(work_tree: WorkTree) -> bool:
    """Whether the repository has more than one work tree. No git process is needed to tell."""
    return (work_tree.common_dir / "worktrees").is_dir()


def _other_work_trees(work_tree: WorkTree) -> list[dict[str, str]]:
    """What `git worktree list` says of each other work tree that is still there."""
    if not has_linked_work_trees(work_tree):
        return []
    others = []
    for block in work_tree.git.text("worktree", "list", "--porcelain").split("\n\n"):
        facts = dict(line.partition(" ")[::2] for line in block.split("\n"))
        root = Path(facts["worktree"]).resolve()
        if "HEAD" in facts and root != work_tree.root and (root / ".git").exists():
            others.append(facts | {"worktree": str(root)})
    return others
