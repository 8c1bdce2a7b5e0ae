"""Which run `override` means, and what it shows."""

from support.repo import Repo
from support.samples import BAD, GOOD
from support.tokens import github_token


def accept(repo, *options):
    return repo.judge("override", "accept", "--reason", "meant", *options)


def test_it_means_this_worktrees_run_and_shows_what_it_clears(hooked, tmp_path):
    hooked.git("worktree", "add", "-qb", "side", tmp_path / "side")
    side = Repo(tmp_path / "side")
    hooked.commit({"stats.py": BAD})
    assert hooked.push().returncode
    assert "nothing was judged yet in this worktree" in accept(side).stderr
    side.commit({"key.txt": github_token()})
    assert side.push().returncode
    shown = accept(hooked).stdout
    assert ("stats.py:2" in shown, "divides by zero" in shown, "key.txt" in shown) == (True, True, False)
    assert (hooked.push().returncode, side.push().returncode) == (0, 1)
    shown = accept(side).stdout
    assert ("key.txt:1" in shown, github_token() in shown) == (True, False)


def push_two_branches(repo, first, second):
    for branch, text in (("first", first), ("second", second)):
        repo.git("switch", "-qc", branch, "main")
        repo.commit({f"{branch}.py": text})
    assert repo.push("first", "second").returncode


def test_of_several_refs_it_means_the_blocked_one(hooked):
    push_two_branches(hooked, BAD, GOOD)
    assert "first (run" in accept(hooked).stdout
    assert hooked.push("first", "second").returncode == 0


def test_it_does_not_guess_between_two_blocked_refs(hooked):
    push_two_branches(hooked, BAD, BAD)
    done = accept(hooked)
    assert (done.returncode, hooked.log("override")) == (3, [])
    assert all(outcome["run_id"] in done.stderr for outcome in hooked.log())


def test_a_later_decision_on_another_secret_does_not_undo_an_earlier_one(hooked):
    refspecs = [f"main:refs/tags/{github_token()[:-1]}{last}" for last in "ab"]
    for refspec in refspecs:
        assert hooked.push(refspec).returncode
        accept(hooked)
    assert hooked.push(refspecs[0]).returncode == 0
