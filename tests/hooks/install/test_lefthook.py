import os

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.hooks.install.yaml_edit import with_key, without_key
from support.programs import installed_path
from support.repo import Repo
from support.samples import BAD, finds_the_bug
from support.scripted_agent import run_here

THEIRS = """\
# Our hooks
pre-push:  # before a push
    # The tests
    jobs:
      - run: cat > .git/seen
        use_stdin: true

pre-commit:
  commands:
    nothing:
      run: "true"
"""
PATH = ("pre-push", "scripts", "judge")


@pytest.fixture
def lefthook(repo, model, tmp_path, monkeypatch, system_programs):
    programs = installed_path(tmp_path / "programs", "lefthook")
    monkeypatch.setenv("PATH", os.pathsep.join([programs, system_programs]))
    model.says(finds_the_bug)

    def install():
        done = repo.run("lefthook", "install")
        assert done.returncode == 0, done.output

    return install


def is_blocked_once(repo, clone):
    """Bad work on a branch that is not checked out, for which lefthook skips its commands."""
    before = len(repo.log())
    branch = f"bad{before}"
    clone.git("switch", "-qc", branch)
    clone.write({"stats.py": BAD})
    clone.git("add", "stats.py")
    clone.git("commit", "-qm", "Add the mean")
    clone.git("switch", "-q", "-")
    push = clone.push(branch)
    return push.returncode and "stats.py:2" in push.output and len(repo.log()) == before + 1


@pytest.mark.slow
@pytest.mark.parametrize("lefthook_first", [True, False])
def test_with_a_config_judge_gets_an_entry(repo, lefthook, lefthook_first):
    repo.land({"lefthook.yml": THEIRS})
    repo.git("branch", "-u", "origin/main")
    if lefthook_first:
        lefthook()
    said = run_here(repo, "init", "--model", "openai/test", "--no-calibrate")[1]
    assert "next: commit lefthook.yml, .judge.toml, .lefthook/pre-push/judge" in said
    repo.land({})
    assert is_blocked_once(repo, repo)
    lefthook()
    assert is_blocked_once(repo, repo)
    assert "run by lefthook" in run_here(repo, "doctor")[1]

    repo.commit({"notes.md": "# Notes\n"})
    assert repo.push().returncode == 0
    assert (repo.path / ".git/seen").read_text().startswith("HEAD ")
    run_here(repo, "uninstall")
    assert (repo.path / "lefthook.yml").read_text() == THEIRS
    assert not (repo.path / ".lefthook").exists()
    assert sorted(path.name for path in repo.path.glob(".git/hooks/p*") if path.suffix != ".sample") == [
        "pre-commit",
        "pre-push",
    ]


@pytest.mark.slow
def test_lefthook_that_comes_after_judge(repo, lefthook, tmp_path):
    run_here(repo, "install")
    repo.land({"lefthook.yml": THEIRS})
    lefthook()
    assert "lefthook has replaced Judge's hook" in run_here(repo, "doctor")[1]
    assert is_blocked_once(repo, repo)
    assert not repo.git("status", "--porcelain")

    repo.git("worktree", "add", "-q", tmp_path / "linked")
    assert is_blocked_once(repo, Repo(tmp_path / "linked"))
    run_here(repo, "uninstall")
    assert not list(repo.path.glob("*lefthook-local*"))


@pytest.mark.slow
def test_a_config_that_is_not_yaml_and_the_commit_hook(repo, lefthook):
    config = '[pre-commit.commands.nothing]\nrun = "true"\n'
    repo.land({".config/lefthook.toml": config})
    lefthook()
    assert "lefthook-local.yml" in run_here(repo, "install", "-t", "pre-commit")[1]
    repo.write({"stats.py": BAD})
    repo.git("add", "-A")
    assert repo.git("status", "--porcelain") == "A  stats.py"
    assert "The commit is blocked" in repo.run("git", "commit", "-m", "Add the mean").output


def test_the_script_goes_into_the_configured_folder_once(repo):
    repo.write({".lefthook.yaml": "source_dir: tools/hooks/\r\n"})
    run_here(repo, "install")
    first = (repo.path / ".lefthook.yaml").read_bytes()
    assert "is in .lefthook.yaml" in run_here(repo, "install")[1]
    assert (repo.path / ".lefthook.yaml").read_bytes() == first
    assert first.count(b"\n") == first.count(b"\r\n")
    assert b"\r" not in (repo.path / "tools/hooks/pre-push/judge").read_bytes()


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"lefthook.yml": "", ".lefthook/pre-push/judge": "mine"}, "is not Judge's"),
        ({"lefthook.yml": "pre-push: {jobs: []}", "lefthook-local.json": "{}"}, "by hand"),
    ],
)
def test_what_cannot_be_edited_is_refused_and_left(repo, files, complaint):
    repo.land(files)
    code, _, errors = run_here(repo, "install")
    assert (code, complaint in errors) == (3, True)
    assert not repo.git("status", "--porcelain")


_LINES = [*THEIRS.split("\n"), "  scripts:", "    scripts:", "      a.sh: {}", "---", "pre-push: &a", "\t"]


@given(st.lists(st.sampled_from(_LINES), max_size=8))
def test_an_edit_keeps_every_line_and_can_be_undone_or_is_refused(lines):
    edited = with_key("\n".join(lines), PATH, {"runner": "sh"})
    if edited is None:
        return
    assert yaml.safe_load(edited)["pre-push"]["scripts"]["judge"] == {"runner": "sh"}
    remaining = iter(edited.split("\n"))
    assert all(line in remaining for line in lines)
    assert "judge" not in (without_key(edited, PATH) or "")
