"""A change's files never run as part of Judge, whichever way Judge is started."""

import os
import shutil
import sys
import tomllib

import pytest

from judge_hook.core.import_path import leave_out_repository, trusted_pythonpath
from support.repo import PROJECT, Repo, plant_modules
from support.samples import GOOD
from support.scripted_agent import ScriptedAgent

LIBRARIES = ["git.py", "argparse.py", "typing.py", "pydantic/__init__.py", "chardet.py"]
BEFORE_JUDGE = ["sitecustomize.py", "usercustomize.py", "judge_hook/__init__.py", "re.py"]


@pytest.fixture(autouse=True)
def unmeasured(scrubbed_environment, monkeypatch):
    """Coverage starts before Judge does, and would itself import the planted modules."""
    monkeypatch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)


@pytest.fixture
def scripts(tmp_path):
    """The two commands, as an installer writes them."""
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    module, function = project["scripts"]["judge-hook"].split(":")
    folder = tmp_path / "scripts"
    folder.mkdir()
    launcher = f"#!{sys.executable}\nfrom {module} import {function}\nraise SystemExit({function}())\n"
    (folder / "judge-hook").write_text(launcher)
    (folder / "judge-hook").chmod(0o755)
    shutil.copy(PROJECT / "bin/git-judge-hook", folder)
    return folder


@pytest.mark.parametrize("entry", [".", "", "{root}", "{root}/../project"])
@pytest.mark.parametrize("how", ["script", "module"])
def test_a_command_typed_by_hand(repo, model, scripts, how, entry):
    mark = plant_modules(repo, LIBRARIES)
    command = [scripts / "judge-hook"] if how == "script" else ["-m", "judge_hook"]
    path = os.pathsep.join([entry.format(root=repo.path), str(PROJECT)])
    done = repo.run(sys.executable, *command, "check", env={"PYTHONPATH": path})
    assert "accepted" in done.output
    assert not mark.exists()


@pytest.mark.parametrize("manager", ["none", "husky"])
def test_the_push_hook(repo, model, system_programs, manager):
    if manager == "husky":
        repo.git("config", "core.hooksPath", ".husky")
    repo.judge("install", env={"PYTHONPATH": os.pathsep.join([".", str(PROJECT)])})
    mark = plant_modules(repo, LIBRARIES + BEFORE_JUDGE)
    push = repo.push(env={"PYTHONPATH": ".", "PATH": str(system_programs)})
    assert "judge: " in push.output
    assert repo.log()
    assert not mark.exists()


@pytest.mark.parametrize("found_by", ["alias", pytest.param("PATH", marks=pytest.mark.posix)])
def test_an_agents_hooks(repo, model, scripts, system_programs, monkeypatch, found_by):
    repo.judge("install", "-t", "codex")
    mark = plant_modules(repo, LIBRARIES + BEFORE_JUDGE)
    monkeypatch.setenv("PYTHONPATH", str(repo.path))
    monkeypatch.setenv("PATH", str(system_programs))
    if found_by == "PATH":
        repo.git("config", "--unset", "alias.judge-hook")
        monkeypatch.setenv("PATH", str(scripts), prepend=os.pathsep)
    agent = ScriptedAgent(repo, "codex")
    agent.is_asked("Write mean()")
    repo.write({"stats.py": GOOD})
    assert "accepted" in agent.stops().person
    assert not mark.exists()


def test_installations_and_other_folders_stay(repo, tmp_path, monkeypatch):
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    linked.write({"src/a.py": ""})
    kept = [str(repo.path / ".venv/lib/site-packages"), f"{repo.path}-tools", str(PROJECT)]
    dropped = ["src", str(repo.path), str(repo.path / "src"), str(linked.path)]
    monkeypatch.chdir(linked.path / "src")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(dropped + kept))
    monkeypatch.setattr(sys, "path", dropped + kept)
    leave_out_repository()
    assert sys.path == kept
    assert os.environ["PYTHONPATH"] == trusted_pythonpath() == os.pathsep.join(kept)
