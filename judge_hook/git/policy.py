"""Where the gate's settings are read from. A change must not be able to bring its own."""

from pathlib import Path
from typing import NamedTuple

from judge_hook.core.change import Files
from judge_hook.core.errors import JudgeError
from judge_hook.git.repository import GitTree, Repository


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def read(self, path: str) -> bytes | None:
        try:
            return (self.root / path).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise JudgeError(f"cannot read {path}: {error.strerror}") from None


class Policy(NamedTuple):
    files: Files  # the config, and the rubrics, prompts and terms that it names
    attributes: Files  # .gitattributes and the repository's guidance
    branch: str | None = None  # the default branch, if the config comes from there


def worktree_policy(root: Path) -> Policy:
    return Policy(Folder(root), Folder(root))


def default_branch_policy(repository: Repository, branch: str | None, config_path: str) -> Policy:
    """The default branch's policy. The work tree's config stands in until that branch has one."""
    if not branch:
        return worktree_policy(repository.root)
    tree = GitTree(repository, repository.require_commit(branch))
    if tree.read(config_path) is None:
        return Policy(Folder(repository.root), tree)
    return Policy(tree, tree, branch.removeprefix("refs/remotes/"))
