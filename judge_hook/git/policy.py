"""Choose where Judge's settings are read from, so that a change cannot supply its own."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from judge_hook.core.change import Change, Files
from judge_hook.core.errors import JudgeError
from judge_hook.core.globs import glob_matcher
from judge_hook.core.records import Finding
from judge_hook.git.repository import GitTree, Repository
from judge_hook.git.runner import Git, NotARepository


class Folder:
    """The files of a folder on disk."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if there is no such file."""
        try:
            return (self.root / path).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise JudgeError(f"cannot read {path}: {error.strerror}") from None


def real_path(files: Files, path: str) -> str | None:
    """Resolve a path's symbolic links, or return None if its target lies outside the root.

    On disk `read` follows a link, so `exclude` must be checked against the target.
    """
    if not isinstance(files, Folder):
        return path
    root = Path(os.path.realpath(files.root))
    file = Path(os.path.realpath(root / path))
    return file.relative_to(root).as_posix() if file.is_relative_to(root) else None


def paths_in(files: Files) -> list[str]:
    """List the files of a policy. Of those on disk, git's ignored ones are left out."""
    if isinstance(files, GitTree):
        return files.paths()
    if not isinstance(files, Folder):
        return []
    try:
        listing = Git(files.root).text("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except NotARepository:
        found = (path for path in files.root.rglob("*") if path.is_file())
        return sorted(path.relative_to(files.root).as_posix() for path in found)
    return sorted({path for path in listing.split("\0") if (files.root / path).is_file()})


class Policy(NamedTuple):
    """The files that say how a change is judged."""

    files: Files  # the config, and the rubrics, prompts and terms that it names
    attributes: Files  # .gitattributes and the repository's guidance
    branch: str | None = None  # the default branch, if the config comes from there
    is_uncommitted: bool = False  # a hook found the config only on disk, where anything can write it

    def findings(self, change: Change, config_path: str, exclude: Sequence[str]) -> list[Finding]:
        """Return a blocking finding if an uncommitted config excludes any of the changed files.

        Sending them to a model could leak them, and passing them unread would let anything through.
        """
        if not self.is_uncommitted or not exclude:
            return []
        is_excluded = glob_matcher(exclude)
        paths = [file.path for file in change.files if is_excluded(file.path)]
        if not paths:
            return []
        finding = Finding(
            rule="uncommitted-config",
            severity="block",
            path=paths[0],
            message=f"{config_path} keeps this file from the judges, but it is not committed",
            fix=f"remove `exclude` from {config_path}",
            way_past=f"or commit {config_path}, if the exclusion is meant",
        )
        return [finding]


def worktree_policy(root: Path) -> Policy:
    """Return the policy of the files on disk."""
    return Policy(Folder(root), Folder(root))


def default_branch_policy(repository: Repository, branch: str | None, config_path: str) -> Policy:
    """Return the default branch's policy. The work tree's config stands in until that branch has one."""
    if not branch:
        return worktree_policy(repository.root)
    tree = branch_tree(repository, branch)
    if not tree:
        raise JudgeError(f"unknown revision {branch!r}")
    if tree.read(config_path) is None:
        return Policy(Folder(repository.root), tree)
    return Policy(tree, tree, branch.removeprefix("refs/remotes/"))


def hook_policy(
    repository: Repository, branch: str | None, config_path: str, pushed: Sequence[str]
) -> Policy:
    """Return the policy that a hook obeys.

    That is the default branch's. Until it has a config, one counts that is committed in all of the
    `pushed` revisions, or in HEAD. A config that is only on disk is marked as uncommitted.
    """
    policy = default_branch_policy(repository, branch, config_path)
    if policy.branch:
        return policy
    commits = dict.fromkeys(filter(None, map(repository.commit_id, pushed or ["HEAD"])))
    trees = [GitTree(repository, commit) for commit in commits or [repository.empty_tree]]
    attributes = policy.attributes if branch else trees[0]
    if os.path.isabs(config_path):  # the user named a file outside the repository
        return Policy(policy.files, attributes)
    configs = {tree.read(config_path) for tree in trees}
    if len(configs) == 1 and None not in configs:
        return Policy(trees[0], attributes)
    return Policy(policy.files, attributes, is_uncommitted=policy.files.read(config_path) is not None)


def branch_tree(repository: Repository, ref: str) -> GitTree | None:
    """Return the files of a remote's branch, from this clone or else from Judge's copy of it."""
    commit = repository.commit_id(ref)
    if commit:
        return GitTree(repository, commit)
    folder = copy_folder(repository)
    if not (folder / "HEAD").exists():
        return None
    copy = Repository(folder, copy_environment(folder))
    commit = copy.commit_id(ref)
    return GitTree(copy, commit) if commit else None


def copy_folder(repository: Repository) -> Path:
    """Return the repository in which Judge keeps a default branch that the clone does not fetch."""
    return repository.store / "default-branch.git"


def copy_environment(folder: Path) -> dict[str, str]:
    """Return the variables that point git at Judge's copy of the default branch.

    Both are overridden, since git may have set both for a hook.
    """
    return {"GIT_DIR": str(folder), "GIT_WORK_TREE": str(folder)}
