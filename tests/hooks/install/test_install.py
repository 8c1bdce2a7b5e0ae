import pytest

from support.samples import BAD, GOOD, finds_the_bug
from support.scripted_agent import run_here


def add_hook(repo, path, text):
    repo.write({path: text})
    (repo.path / path).chmod(0o755)


@pytest.mark.parametrize("shebang", ["#!/bin/sh", "#!/usr/bin/env bash", "#!/bin/sh -e"])
def test_a_hook_that_was_there_keeps_running_and_comes_back(repo, model, shebang):
    original = f'{shebang}\necho "$1" > .git/seen; cat >> .git/seen; exit 1\n'
    add_hook(repo, ".git/hooks/pre-push", original)
    repo.judge("install")
    repo.judge("install")
    head = repo.commit({"stats.py": GOOD})
    assert repo.push("main").returncode
    assert (repo.path / ".git/seen").read_text().startswith(f"origin\nrefs/heads/main {head} ")
    assert len(repo.log()) == 1
    repo.judge("uninstall")
    assert (repo.path / ".git/hooks/pre-push").read_text() == original


def test_hooks_path_with_a_hook_that_goes_by_its_own_name(repo, model):
    repo.git("config", "core.hooksPath", ".git/my hooks")
    add_hook(repo, ".git/my hooks/pre-push", '#!/usr/bin/env sh\nbasename "$0" > .git/seen\n')
    repo.judge("install")
    repo.commit({"stats.py": GOOD})
    assert "judge: accepted" in repo.push().output
    assert (repo.path / ".git/seen").read_text() == "pre-push\n"


def test_uninstall_leaves_a_foreign_hook_alone(repo):
    add_hook(repo, ".git/hooks/pre-push", "#!/bin/sh\n")
    assert "no pre-push hook" in repo.judge("uninstall").output
    assert (repo.path / ".git/hooks/pre-push").exists()


@pytest.mark.parametrize("how", [["-a"], ["stats.py"]])
def test_the_commit_hook_sees_gits_temporary_index(repo, model, how):
    model.says(finds_the_bug)
    repo.land({"stats.py": GOOD})
    repo.judge("install", "--hook-type", "pre-commit")
    repo.write({"stats.py": BAD})
    commit = repo.run("git", "commit", "-m", "Change the mean", *how)
    assert commit.returncode
    assert "The commit is blocked" in commit.output


def test_husky_keeps_judge_when_it_rewrites_its_hooks(repo, model):
    ours = "cat > .git/seen\n"
    repo.land({".husky/pre-push": ours, ".gitignore": "_\n"})
    repo.git("config", "core.hooksPath", ".husky/_")
    for _ in range(2):
        repo.judge("install")
    add_hook(repo, ".husky/_/pre-push", '#!/bin/sh\nsh -e .husky/pre-push "$@"\n')
    model.says(finds_the_bug)
    head = repo.commit({"stats.py": GOOD})
    assert repo.push("main").returncode == 0
    assert (repo.path / ".git/seen").read_text().startswith(f"refs/heads/main {head} ")
    repo.commit({"stats.py": BAD})
    assert (repo.push().returncode, len(repo.log())) == (1, 2)
    assert "run by husky" in repo.judge("doctor").output
    repo.judge("uninstall")
    assert (repo.path / ".husky/pre-push").read_text() == ours


def test_in_a_fresh_clone_judge_runs_before_and_after_husky_takes_the_hooks(repo):
    repo.land({".husky/pre-commit": "true\n", ".gitignore": "_\n"})
    run_here(repo, "install")
    assert "run by husky" not in run_here(repo, "doctor")[1]
    repo.commit({"broken.py": "def f(:\n"})
    assert "error[syntax]" in repo.push().output

    repo.git("config", "core.hooksPath", ".husky/_")
    add_hook(repo, ".husky/_/pre-push", '#!/bin/sh\nsh -e .husky/pre-push "$@"\n')
    assert "error[syntax]" in repo.push().output


def test_a_push_is_judged_although_something_else_has_read_gits_input(repo):
    script = '#!/bin/sh\ncat >/dev/null\njudge-hook hook pre-push "$@"\n'
    add_hook(repo, ".git/hooks/pre-push", script)
    assert repo.push().returncode == 0
    assert repo.log() == []
    repo.commit({"broken.py": "def f(:\n"})
    for refspec in ("main", "HEAD:refs/heads/new"):
        assert "error[syntax]" in repo.push(refspec).output


def test_huskys_commit_hook_runs_judge_before_it_ends(repo, model):
    repo.land({".husky/pre-commit": "#!/bin/sh\nexec true\n"})
    repo.git("config", "core.hooksPath", ".husky")
    repo.judge("install", "--hook-type", "pre-commit")
    model.says(finds_the_bug)
    repo.write({"stats.py": BAD})
    repo.git("add", "stats.py")
    assert "The commit is blocked" in repo.run("git", "commit", "-m", "Add the mean").output


def test_the_script_starts_as_pre_commit_on_windows_needs_and_uninstall_leaves_nothing(repo):
    before = sorted((repo.path / ".git/hooks").iterdir())
    run_here(repo, "install", "-t", "pre-push", "-t", "pre-commit")
    for hook in ("pre-push", "pre-commit"):
        assert (repo.path / ".git/hooks" / hook).read_text().startswith("#!/usr/bin/env sh\n")
    assert "still installed: pre-commit" in run_here(repo, "uninstall")[1]
    run_here(repo, "uninstall", "-t", "pre-commit")
    assert sorted((repo.path / ".git/hooks").iterdir()) == before


def test_the_users_post_commit_hook_stays(repo):
    add_hook(repo, ".git/hooks/post-commit", "#!/bin/sh\n")
    run_here(repo, "install")
    run_here(repo, "uninstall")
    assert (repo.path / ".git/hooks/post-commit").read_text() == "#!/bin/sh\n"


def test_two_hooks_of_the_users_are_never_overwritten(repo):
    add_hook(repo, ".git/hooks/pre-push", "#!/bin/sh\n# one\n")
    add_hook(repo, ".git/hooks/pre-push.before-judge", "#!/bin/sh\n# two\n")
    assert "is taken too" in run_here(repo, "install")[2]
    assert "# one" in (repo.path / ".git/hooks/pre-push").read_text()
