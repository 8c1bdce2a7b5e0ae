"""Reading the command line of `git push`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.git.repository import Repository
from judge_hook.hooks.git.push_command import parse_push_command


@pytest.mark.parametrize(
    ("line", "is_dry_run"),
    [
        ("git push --dry-run", True),
        ("/usr/bin/git -C push -c a=b push origin main --dr", True),
        (r"C:\Git\GIT.EXE push -fn", True),
        ("/usr/lib/git-core/git-push -n", True),
        ("git push -n --no-dry-run", False),
        ("git push -o -n", False),
        ("git push -onotify", False),
        ("git push --push-option --dry-run", False),
        ("git push origin -- -n", False),
        ("git push --delete origin old", False),
    ],
)
def test_dry_runs(line, is_dry_run):
    assert parse_push_command(line.split()).is_dry_run == is_dry_run


@pytest.mark.parametrize("line", ["", "git", "git stash push", "sh -c git push", "git -C push status"])
def test_other_commands(line):
    assert parse_push_command(line.split()) is None


@pytest.mark.parametrize(
    ("arguments", "setting", "several"),
    [
        ("", "", False),
        ("-u --force-with-lease --repo x origin HEAD:main", "", False),
        ("origin main", "push.default matching", False),
        ("origin main", "remote.origin.push refs/heads/*:refs/heads/*", False),
        ("--no-follow-tags", "push.followTags yes", False),
        ("", "push.followTags yes", True),
        ("", "push.default matching", True),
        ("origin", "remote.origin.mirror true", True),
        ("origin :", "", True),
        ("origin refs/heads/*", "", True),
        ("--fol origin main", "", True),
        ("--branches", "", True),
    ],
)
def test_whether_several_refs_may_be_sent(repo, arguments, setting, several):
    if setting:
        repo.git("config", *setting.split())
    command = parse_push_command(["git", "push", *arguments.split()])
    assert command.may_send_several_refs(Repository(repo.path), "origin") == several


def test_listing_the_refs_never_pushes_them(repo):
    old = repo.git("rev-parse", "HEAD")
    repo.commit({"a.txt": "a\n"})
    command = parse_push_command(
        "git push -q --no-dry-run --no-porcelain origin main main:refs/heads/new".split()
    )
    refs = command.list_refs(Repository(repo.path), "origin", f"{repo.path}.git")
    assert [(ref.remote_ref, ref.remote_id) for ref in refs] == [
        ("refs/heads/main", old),
        ("refs/heads/new", None),
    ]
    assert (repo.on_remote("main"), repo.on_remote("new")) == (old, "")


@given(
    st.lists(st.sampled_from(["-", "--", "--no-", "--=", "-o", "--repo", "-n", "a"]) | st.text(max_size=5))
)
def test_any_arguments_can_be_read(words):
    assert set(parse_push_command(["git", "push", *words]).refspecs) <= set(words)
