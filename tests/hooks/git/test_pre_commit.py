"""Real pushes with `pre-commit install --hook-type pre-push` and nothing else."""

import pytest

from support.samples import BAD, GOOD
from support.tokens import github_token

CONFIG = """\
repos:
- repo: local
  hooks:
  - id: judge
    name: Judge
    entry: judge-hook hook pre-push
    language: system
    stages: [pre-push]
    always_run: true
    pass_filenames: false
    verbose: true
"""


@pytest.fixture
def alone(repo):
    repo.land({".pre-commit-config.yaml": CONFIG})
    assert repo.run("pre-commit", "install", "--hook-type", "pre-push").returncode == 0
    return repo


@pytest.fixture
def relayed(alone):
    """After Judge's first run."""
    alone.commit({"first.py": GOOD})
    assert "pre-push.legacy" in alone.push().output
    return alone


def add_two_branches(repo):
    repo.git("switch", "-qc", "b", "main")
    repo.commit({"key.txt": github_token()})
    repo.git("switch", "-qc", "a", "main")
    repo.commit({"a.py": GOOD})


def is_stopped(repo, *command):
    before = repo.git("ls-remote", "origin")
    push = repo.run("git", *command)
    return "error[secret]" in push.output and repo.git("ls-remote", "origin") == before


@pytest.mark.parametrize(
    "command",
    [
        "push origin a b",
        "push --all",
        "push --mirror origin",
        "-c alias.up=push up -o ci.skip origin -- a b",
        "-c remote.origin.push=refs/heads/*:refs/heads/* push",
    ],
)
def test_every_ref_of_the_first_push_is_judged(alone, command):
    alone.git("--git-dir", f"{alone.path}.git", "config", "receive.advertisePushOptions", "true")
    add_two_branches(alone)
    assert is_stopped(alone, *command.split())


@pytest.mark.parametrize("command", ["push origin a --tags", "-c push.followTags=true push origin a"])
def test_the_tags_of_the_first_push_are_scanned(alone, command):
    add_two_branches(alone)
    alone.git("tag", "-am", github_token(), "v1")
    assert is_stopped(alone, *command.split())


def test_a_good_first_push_of_one_ref_asks_nothing_more(alone, questions, tmp_path):
    alone.git("clone", "-q", f"{alone.path}.git", tmp_path / "clone")
    alone.path = tmp_path / "clone"
    alone.run("pre-commit", "install", "--hook-type", "pre-push")
    alone.commit({"stats.py": GOOD})
    assert (alone.push().returncode, questions()) == (0, [])


def test_later_pushes_are_judged_whole_without_a_question(relayed, questions):
    add_two_branches(relayed)
    relayed.git("branch", "c", "a")
    assert relayed.push("a", "c").output.count("judge: accepted") == 1
    relayed.commit({"more.py": GOOD})
    questions()
    assert "error[secret]" in relayed.push("a", "b").output
    assert questions() == []


def test_a_tag_at_a_pushed_commit_is_scanned(relayed):
    relayed.git("tag", "-am", "Release", "v1")
    relayed.git("tag", "-am", github_token(), "v2")
    assert relayed.push("v1").returncode == 0
    assert is_stopped(relayed, "push", "origin", "v2")
    assert relayed.push(":v1").returncode == 0
    assert relayed.push("v2", env={"SKIP": "judge"}).returncode == 0


def test_a_changed_url_is_noticed(relayed, tmp_path):
    relayed.land({"key.txt": github_token()})
    relayed.git("init", "-q", "--bare", tmp_path / "public.git")
    relayed.git("remote", "set-url", "origin", tmp_path / "public.git")
    assert is_stopped(relayed, "push", "origin", "main")


def test_a_branch_that_skipped_the_hook_is_judged_on_its_way_into_main(alone):
    alone.git("switch", "-qc", "topic")
    alone.land({"stats.py": BAD})
    assert "stats.py:2" in alone.push("topic:main").output


def test_the_relay_goes_with_judge_and_with_pre_commit(relayed):
    relayed.land({".pre-commit-config.yaml": "repos: []\n"})
    assert relayed.push(f"main:refs/tags/{github_token()}").returncode == 0
    relayed.run("pre-commit", "uninstall", "--hook-type", "pre-push")
    assert relayed.push("main:refs/tags/v1").returncode == 0
    assert not list(relayed.path.glob(".git/hooks/pre-push")) + list(relayed.path.glob(".git/hooks/*.legacy"))


def test_another_legacy_hook_is_left_alone(alone):
    other = alone.path / ".git/hooks/pre-push.legacy"
    other.write_text("#!/bin/sh\n")
    other.chmod(0o755)
    add_two_branches(alone)
    assert is_stopped(alone, "push", "origin", "a", "b")
    assert other.read_text() == "#!/bin/sh\n"


def test_the_push_stops_if_its_refs_cannot_be_found(alone):
    """The remote takes one connection, as one that asks for a password would."""
    add_two_branches(alone)
    once = alone.path / ".git/once"
    once.write_text('#!/bin/sh\nmkdir "$0.used" && exec git receive-pack "$@"\n')
    once.chmod(0o755)
    push = alone.push(f"--receive-pack={once}", "a", "b")
    assert (push.returncode, "Push again" in push.output) == (1, True)
    assert is_stopped(alone, "push", "origin", "a", "b")
