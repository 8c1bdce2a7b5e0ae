"""Commits that come from another remote, or that the remote has on another branch."""

import pytest

from support.model_server import ACCEPT, error
from support.repo import Repo
from support.samples import BAD, GOOD, finds_the_bug
from support.tokens import github_token


@pytest.fixture
def fork(hooked, tmp_path):
    """A clone of the project's source, in which to land work that `origin`, the fork, lacks."""
    hooked.git("clone", "-q", "--bare", f"{hooked.path}.git", tmp_path / "source.git")
    hooked.git("clone", "-q", tmp_path / "source.git", tmp_path / "source")
    hooked.git("remote", "add", "upstream", tmp_path / "source.git")
    return Repo(tmp_path / "source")


def test_a_fork_is_not_judged_for_upstreams_commits(hooked, fork, model):
    fork.land({"theirs.py": BAD})
    hooked.git("pull", "-q", "upstream", "main")
    assert "1 commit from upstream" in hooked.push("--dry-run", "main").output
    hooked.commit({"mine.py": GOOD})
    assert hooked.check()["coverage"]["judged"] == ["mine.py"]
    assert hooked.push().returncode == 0
    assert hooked.log()[-1]["coverage"]["judged"] == ["mine.py"]


def test_upstreams_commits_are_still_scanned_for_secrets(hooked, fork):
    fork.land({"key.txt": github_token()})
    hooked.git("pull", "-q", "upstream", "main")
    assert "error[secret]" in hooked.push().output
    hooked.judge("override", "accept", "--reason", "it is public already")
    assert hooked.push().returncode == 0


def test_a_contributors_remote_vouches_for_nothing(hooked, fork):
    hooked.git("remote", "rename", "upstream", "contributor")
    fork.land({"theirs.py": BAD})
    hooked.git("pull", "-q", "contributor", "main")
    assert hooked.push().returncode


@pytest.mark.parametrize(("first", "blocked"), [(error(404, "no such model"), True), (ACCEPT, False)])
def test_a_branch_that_was_never_accepted_is_judged_on_its_way_into_main(hooked, model, first, blocked):
    model.says(first, finds_the_bug)
    hooked.git("switch", "-qc", "topic")
    hooked.commit({"stats.py": BAD})
    assert hooked.push().returncode == 0
    assert (hooked.push("topic:main").returncode, len(hooked.log())) == (blocked, 1 + blocked)


def test_removing_upstreams_secret_does_not_excuse_publishing_it(hooked, fork):
    fork.land({"key.txt": github_token()})
    hooked.git("pull", "-q", "upstream", "main")
    hooked.commit({"key.txt": None})
    assert "error[secret]" in hooked.push().output


def test_a_commit_that_was_blocked_and_then_fixed_is_settled(hooked):
    hooked.git("switch", "-qc", "topic")
    for text, code in ((BAD, 1), (GOOD, 0)):
        hooked.commit({"stats.py": text})
        assert hooked.push().returncode == code
    assert (hooked.push("topic:main").returncode, len(hooked.log())) == (0, 2)
