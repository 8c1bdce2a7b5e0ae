"""The real sandbox, and real toolchains in it, for the tests that need them."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from judge_hook.config.run import RunConfig
from judge_hook.evidence.sandbox.watchdog import Limits
from judge_hook.evidence.workspace import Layout, Workspace
from judge_hook.git.repository import Repository
from support.programs import OUTER_ENVIRONMENT
from support.repo import PROJECT

BUBBLEWRAP = shutil.which("bwrap") if sys.platform == "linux" else None
IS_REQUIRED = sys.platform == "linux" and bool(os.environ.get("CI"))


def put_on_path(folder, monkeypatch):
    """Add bubblewrap to the scrubbed PATH, or skip the test."""
    if not BUBBLEWRAP:
        (pytest.fail if IS_REQUIRED else pytest.skip)("needs Linux with bubblewrap installed")
    (folder / "bwrap").symlink_to(BUBBLEWRAP)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{folder}")


def use_programs(names, monkeypatch):
    """Add these real toolchains to the scrubbed PATH, or skip the test."""
    search_path = os.pathsep.join([str(PROJECT / ".cache/programs/conda/bin"), OUTER_ENVIRONMENT["PATH"]])
    for name in names:
        program = shutil.which(name, path=search_path)
        if not program:
            pytest.skip(f"{name} is not installed")
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{Path(program).parent}")
    outer_home = Path(OUTER_ENVIRONMENT["HOME"])
    monkeypatch.setenv("RUSTUP_HOME", OUTER_ENVIRONMENT.get("RUSTUP_HOME", str(outer_home / ".rustup")))


def workspace_of(repo, stacks_layers=True, results=None, **settings):
    """The sandbox for a repository, with overlays or with a copy."""
    repository = Repository(repo.path)
    workspace = Workspace(repository, RunConfig(**settings), repository.store, results)
    if stacks_layers and not workspace.sandbox.stacks_layers:
        pytest.skip("this machine lets no user mount an overlay")
    workspace.sandbox.stacks_layers = stacks_layers
    return workspace


def output_of(repo, script, revision="HEAD", stacks_layers=True, **layout):
    """What a script prints when it runs on a commit in a new workspace."""
    tree = repo.git("rev-parse", f"{revision}^{{tree}}").strip()
    return workspace_of(repo, stacks_layers).run(Layout(tree, **layout), script, Limits(600)).output
