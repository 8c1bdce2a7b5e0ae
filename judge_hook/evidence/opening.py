"""Decide whether a change can be run here, and get its sandbox ready."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from judge_hook.config.run import RunConfig
from judge_hook.core.change import Change
from judge_hook.core.globs import glob_matcher
from judge_hook.evidence.environment import Installed
from judge_hook.evidence.reproducers import SandboxedScripts, Sides
from judge_hook.evidence.sandbox.base import NoSandbox
from judge_hook.evidence.workspace import Workspace
from judge_hook.git.repository import GitTree
from judge_hook.store.cache import Cache


class Runs(NamedTuple):
    """The means to run one change."""

    workspace: Workspace
    sides: Sides
    is_excluded: Callable[[str], bool] | None  # None if the config excludes nothing
    scripts: SandboxedScripts


def open_runs(
    change: Change,
    config: RunConfig,
    exclude: Sequence[str],
    store: Path,
    results: Cache | None,
    installed: Installed | None = None,
) -> Runs:
    """Prepare the sandbox for running a change. Raises NoSandbox, saying why, if it cannot be run."""
    head = change.after
    if not isinstance(head, GitTree):
        raise NoSandbox("the change is not in a git repository")
    repository = head.repository
    base = change.before if isinstance(change.before, GitTree) else GitTree(repository, repository.empty_tree)
    workspace = Workspace(repository, config, store, results, installed)
    sides = Sides(base, head)
    is_excluded = glob_matcher(exclude) if exclude else None
    return Runs(workspace, sides, is_excluded, SandboxedScripts(workspace, change, sides, is_excluded))
