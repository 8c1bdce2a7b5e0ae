"""Git LFS adds no hook where Judge's is, so Judge's must start the upload."""

import os

import pytest

from support.programs import installed_path
from support.repo import Repo
from support.samples import BAD, finds_the_bug
from support.scripted_agent import run_here

pytestmark = pytest.mark.slow
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


@pytest.fixture(autouse=True)
def lfs(repo, model, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", installed_path(tmp_path / "programs", "git-lfs"), prepend=os.pathsep)
    repo.git("lfs", "install", "--skip-repo")
    repo.git("remote", "set-url", "origin", repo.path.with_suffix(".git").as_uri())
    model.says(finds_the_bug)


def uploaded(repo):
    objects = repo.path.with_suffix(".git").glob("lfs/objects/*/*/*")
    return [path.read_bytes() for path in objects]


@pytest.mark.parametrize("layout", ["plain", "own hook", "LFS first", "linked", "own storage"])
def test_content_is_uploaded_but_not_for_a_blocked_push(repo, tmp_path, layout):
    clone = repo
    if layout == "own hook":
        repo.write({".git/hooks/pre-push": "#!/bin/sh\n# git lfs pre-push\ncat >/dev/null\n"})
        (repo.path / ".git/hooks/pre-push").chmod(0o755)
    if layout == "LFS first":
        repo.git("lfs", "install")
    if layout == "own storage":
        repo.git("config", "lfs.storage", tmp_path / "storage")
    if layout == "linked":
        repo.git("config", "core.hooksPath", ".githooks")
        clone = Repo(tmp_path / "linked")
        repo.git("worktree", "add", "-q", clone.path)
    run_here(repo, "install")
    clone.git("lfs", "track", "*.png")

    clone.commit({"logo.png": PICTURE, "stats.py": BAD})
    assert clone.push().returncode
    assert not uploaded(repo)
    clone.commit({"stats.py": None})
    push = clone.push(env={"GIT_TRACE": "1"})
    assert push.returncode == 0, push.output
    assert uploaded(repo) == [PICTURE]
    assert push.output.count("exec: git-lfs pre-push") == 1


def test_a_repository_without_lfs_files_does_not_start_it(repo):
    run_here(repo, "install")
    repo.commit({"notes.md": "# Notes\n"})
    assert "git-lfs pre-push" not in repo.push(env={"GIT_TRACE": "1"}).output
