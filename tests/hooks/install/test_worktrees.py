"""A relative `core.hooksPath` names another folder in each linked work tree."""

import os

import pytest

from support.programs import installed_path
from support.repo import Repo
from support.samples import BAD, GOOD, finds_the_bug
from support.scripted_agent import run_here


@pytest.fixture(autouse=True)
def judge(model):
    model.says(finds_the_bug)


def add_work_tree(repo):
    linked = Repo(repo.path.with_name("linked"))
    repo.git("worktree", "add", "-q", linked.path)
    return linked


def blocks_bad_work(clone):
    clone.write({"stats.py": BAD})
    clone.git("add", "stats.py")
    clone.git("commit", "-qm", "Add the mean")
    push = clone.push()
    return push.returncode and push.output.count("The push is blocked") == 1


@pytest.mark.parametrize(
    ("folder", "installed_from"),
    [(".githooks", "main"), (".git/my hooks", "main"), ("tools/hooks", "linked")],
)
def test_the_hook_runs_in_every_work_tree(repo, folder, installed_from):
    repo.git("config", "core.hooksPath", folder)
    settings = repo.git("config", "--local", "--list")
    if installed_from == "main":
        run_here(repo, "install")
    linked = add_work_tree(repo)
    if installed_from == "linked":
        run_here(linked, "install")
    assert blocks_bad_work(linked)
    assert blocks_bad_work(repo)
    assert repo.git("config", "core.hooksPath") == folder

    run_here(linked, "uninstall")
    assert linked.push().returncode == 0
    assert repo.git("config", "--local", "--list") == settings


def test_a_work_trees_own_hooks_still_run_even_after_the_setting_changes(repo, tmp_path):
    repo.git("config", "core.hooksPath", ".githooks")
    run_here(repo, "install")
    linked = add_work_tree(repo)
    for folder in (".githooks", "other"):
        repo.git("config", "core.hooksPath", folder)
        for hook in ("post-commit", "pre-push"):
            linked.write({f"{folder}/{hook}": '#!/bin/sh\necho "$0 $1" >> ../seen\n'})
            (linked.path / folder / hook).chmod(0o755)
        linked.commit({f"{folder}.py": GOOD})
        assert "judge: accepted" in linked.push().output
    assert (tmp_path / "seen").read_text().split() == [
        *(".githooks/post-commit", ".githooks/pre-push", "origin"),
        *("other/post-commit", "other/pre-push", "origin"),
    ]


def test_one_of_two_hooks_can_be_removed(repo):
    repo.git("config", "core.hooksPath", ".githooks")
    run_here(repo, "install", "-t", "pre-push", "-t", "pre-commit")
    linked = add_work_tree(repo)
    linked.write({"stats.py": BAD})
    linked.git("add", "stats.py")
    assert "The commit is blocked" in linked.run("git", "commit", "-m", "Add the mean").output
    run_here(repo, "uninstall", "-t", "pre-commit")
    assert blocks_bad_work(linked)


@pytest.mark.slow
@pytest.mark.parametrize("set_up_there", [False, True])
def test_with_real_husky(repo, tmp_path, monkeypatch, set_up_there):
    monkeypatch.setenv("PATH", installed_path(tmp_path / "programs", "husky", "node"), prepend=os.pathsep)
    repo.run("husky")
    run_here(repo, "install")
    repo.land({})
    linked = add_work_tree(repo)
    if set_up_there:
        linked.run("husky")
    assert blocks_bad_work(linked)
    assert blocks_bad_work(repo)
