import os

import pytest

from support.programs import installed_path
from support.scripted_agent import run_here

pytestmark = [pytest.mark.slow, pytest.mark.posix]


@pytest.fixture
def ready(repo, tmp_path, monkeypatch):
    """Judge is installed, and git is new enough to run the hooks that its config lists."""
    programs = installed_path(tmp_path / "programs", "git", "husky", "node", "lefthook")
    monkeypatch.setenv("PATH", programs, prepend=os.pathsep)
    repo.land({".judge.toml": 'model = "none"\n'})
    run_here(repo, "install")
    repo.commit({"broken.py": "def f(:\n"})
    return repo


def is_blocked_once(repo):
    before = len(repo.log())
    push = repo.push()
    return push.returncode and "error[syntax]" in push.output and len(repo.log()) == before + 1


def take_hook_away(repo, tool):
    if tool == "husky":
        assert repo.run("husky").returncode == 0
    elif tool == "lefthook":
        repo.write({"lefthook.yml": "pre-push:\n  jobs:\n    - run: 'true'\n"})
        assert repo.run("lefthook", "install").returncode == 0
    else:
        repo.write({".git/hooks/pre-push": "#!/bin/sh\n"})


@pytest.mark.parametrize("tool", ["husky", "lefthook", "one that overwrites"])
def test_a_push_is_judged_once_before_and_after_another_tool_takes_the_hook(ready, tool):
    take_hook_away(ready, tool)
    assert is_blocked_once(ready)
    assert "another tool has taken" in run_here(ready, "doctor")[1]

    run_here(ready, "install")
    ready.commit({"broken.py": "def g(:\n"})
    assert is_blocked_once(ready)
    assert "another tool has taken" not in run_here(ready, "doctor")[1]


def test_it_stays_out_of_a_push_that_the_usual_hook_judges(ready):
    ready.commit({"broken.py": None, "fine.py": "x = 1\n"})
    assert ready.push().output.count("judge: accepted") == 1


def test_it_goes_with_the_usual_hook(ready):
    (ready.path / ".git/hooks/pre-push").unlink()
    assert ready.push().returncode == 0
    run_here(ready, "uninstall")
    assert "judge" not in (ready.path / ".git/config").read_text()
