"""Decide whether a change can be run here, and get its sandbox ready."""

import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from judge_hook.config.run import RunConfig
from judge_hook.core.change import Change
from judge_hook.core.globs import glob_matcher
from judge_hook.evidence.dependencies import lies_in
from judge_hook.evidence.environment import Installed
from judge_hook.evidence.reproducers import SandboxedScripts, Sides
from judge_hook.evidence.sandbox.base import NoSandbox, WrongCode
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
    workspace = Workspace(repository, config, store, results, installed, [head, base])
    _refuse_installed_copy(workspace, change)
    sides = Sides(base, head)
    is_excluded = glob_matcher(exclude) if exclude else None
    return Runs(workspace, sides, is_excluded, SandboxedScripts(workspace, change, sides, is_excluded))


def _refuse_installed_copy(workspace: Workspace, change: Change) -> None:
    """Raise WrongCode if the change touches Python code that can be imported only as an installed copy."""
    changed = [file.path for file in change.files if file.path.endswith(".py")]
    for project in workspace.environment.copies_without_source if changed else ():
        if any(not project or lies_in(path, project) for path in changed):
            why = "both sides would run the installed copy of the project's Python package"
            raise WrongCode(why, f"pip install --editable {shlex.quote(f'./{project}')}")
