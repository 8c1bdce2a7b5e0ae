"""Clones that lack history or files, and real submodules."""

import pytest

from support.model_server import ACCEPT, IMPROVE
from support.repo import Repo, skipped
from support.samples import BAD, GOOD, finds_the_bug


def clone(repo, path, *options):
    Repo(f"{repo.path}.git").git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", *options, f"file://{repo.path}.git", path)
    cloned = Repo(path)
    cloned.judge("install")
    return cloned


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--filter=tree:0", "--single-branch"])
def test_only_the_new_commits_are_judged(repo, model, tmp_path, option):
    model.says(finds_the_bug)
    repo.land({"old.py": BAD, "stats.py": "x = 1\n"})
    repo.land({"stats.py": GOOD})
    cloned = clone(repo, tmp_path / "clone", option)
    cloned.git("switch", "-qc", "feature")
    cloned.commit({"new.py": GOOD})
    assert cloned.push().returncode == 0
    cloned.commit({"stats.py": BAD})
    assert cloned.push().returncode
    assert [outcome["coverage"]["judged"] for outcome in cloned.log()] == [["new.py"], ["stats.py"]]


def test_context_does_not_download_a_sparse_clones_missing_files(repo, model, tmp_path):
    repo.land({"stats.py": GOOD, "far/away.py": "import stats\n\nstats.mean([1])\n"})
    cloned = clone(repo, tmp_path / "clone", "--filter=blob:none", "--sparse")
    cloned.commit({"stats.py": GOOD.replace("len(values)", "max(len(values), 1)")})
    model.says(IMPROVE, ACCEPT)
    assert cloned.push().returncode == 0
    assert (cloned.log()[-1]["verdict"], len(model.requests)) == ("accept", 2)
    assert "?" in cloned.git("rev-list", "--objects", "--missing=print", "HEAD")


def test_a_submodule_is_listed_outside_and_judged_inside(repo, model, tmp_path):
    model.says(finds_the_bug)
    library = Repo.create(tmp_path / "library")
    library.land({"stats.py": GOOD})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", f"{library.path}.git", "lib")
    repo.git("config", "-f", ".gitmodules", "submodule.lib.ignore", "all")
    repo.land({})
    inside = Repo(repo.path / "lib")
    inside.judge("install")
    inside.commit({"stats.py": BAD})
    assert "stats.py:2" in inside.push().output
    repo.git("add", "--force", "lib")
    repo.git("commit", "-q", "--allow-empty", "-m", "Take the newer library")
    assert skipped(repo.check()) == {"lib": "submodule"}


def needs_git(repo, *version):
    if tuple(map(int, repo.git("version").split()[2].split(".")[:2])) < version:
        pytest.skip(f"needs git {version[0]}.{version[1]}")


@pytest.mark.parametrize(("option", "since"), [("--object-format=sha256", 29), ("--ref-format=reftable", 45)])
def test_other_formats_in_a_linked_worktree(repo, model, tmp_path, option, since):
    needs_git(repo, 2, since)
    model.says(finds_the_bug)
    other, linked = Repo.create(tmp_path / "other", option), Repo(tmp_path / "linked")
    other.land({"old.py": BAD})
    other.judge("install")
    other.git("worktree", "add", "-q", "-b", "feature", linked.path)
    linked.commit({"stats.py": GOOD})
    assert linked.push().returncode == 0
    linked.write({"stats.py": BAD})
    assert linked.check("--worktree")["verdict"] == "reject"
    linked.commit({})
    assert "stats.py:2" in linked.push().output
    assert [outcome["coverage"]["judged"] for outcome in other.log()] == [["stats.py"]] * 3


def test_beside_a_hook_from_gits_config(hooked, model):
    needs_git(hooked, 2, 54)
    model.says(finds_the_bug)
    hooked.git("config", "hook.other.event", "pre-push")
    hooked.git("config", "hook.other.command", "cat > .git/seen #")
    hooked.commit({"stats.py": BAD})
    assert "stats.py:2" in hooked.push().output
    assert "refs/heads/main" in (hooked.path / ".git/seen").read_text()


def test_lfs_content_is_listed_and_text_beside_a_pointer_is_read(repo, model):
    model.says(finds_the_bug)
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize {}\n".format
    repo.land({"weights.bin": pointer("a" * 64, 9)})
    repo.commit({"weights.bin": pointer("b" * 64, 10), "stats.txt": pointer("a" * 64, 9) + BAD})
    outcome = repo.check()
    assert (outcome["verdict"], skipped(outcome)) == ("reject", {"weights.bin": "LFS pointer"})


def test_the_oldest_commit_of_a_shallow_clone_is_not_taken_for_a_root(repo, model, tmp_path):
    repo.land({"stats.py": GOOD})
    done = clone(repo, tmp_path / "clone", "--depth=1").judge("check", "HEAD")
    assert (done.returncode, "git fetch --deepen=1" in done.stderr, model.requests) == (3, True, [])
