"""Whose settings a hook obeys."""

import json

import pytest

from support.repo import Repo
from support.samples import BAD, GOOD
from support.tokens import github_token

LOOSE = 'exclude = ["*"]\n'


def with_default_branch(repo, name):
    """Give the remote a strict default branch, and a loose config on `main` and on `feature`."""
    repo.git("switch", "-qC", name)
    repo.land({".judge.toml": '[rules]\nmust_not_include = ["forbidden"]\n'})
    Repo(f"{repo.path}.git").git("symbolic-ref", "HEAD", f"refs/heads/{name}")
    repo.git("switch", "-qc", "feature")
    repo.land({".judge.toml": LOOSE})
    if name != "main":
        repo.git("push", "-q", "--no-verify", "origin", "feature:main")


@pytest.mark.parametrize(
    ("default", "options"),
    [("main", ["--depth=1"]), ("dev", ["--single-branch"]), ("dev", ["--depth=1", "--filter=blob:none"])],
)
def test_a_single_branch_clone_obeys_the_real_default_branch(repo, tmp_path, questions, default, options):
    with_default_branch(repo, default)
    Repo(f"{repo.path}.git").git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", *options, "-b", "feature", f"file://{repo.path}.git", tmp_path / "clone")
    cloned = Repo(tmp_path / "clone")
    cloned.judge("install")
    cloned.commit({"notes.txt": "forbidden\n"})
    before = cloned.git("for-each-ref"), cloned.git("rev-parse", "--is-shallow-repository")
    assert "error[must-not-include]" in cloned.push().output
    questions()
    assert "error[must-not-include]" in cloned.push().output
    assert questions() == []
    assert (cloned.git("for-each-ref"), cloned.git("rev-parse", "--is-shallow-repository")) == before


def test_a_bare_clone_with_a_work_tree_elsewhere_obeys_the_default_branch(repo, tmp_path, monkeypatch):
    with_default_branch(repo, "dev")
    repo.git("clone", "-q", "--bare", "-b", "feature", f"{repo.path}.git", tmp_path / "bare.git")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "bare.git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(repo.path))
    repo.judge("install")
    repo.commit({"notes.txt": "forbidden\n"})
    assert "error[must-not-include]" in repo.push().output


def test_a_default_branch_with_an_unusual_name_needs_no_remote_head(hooked):
    with_default_branch(hooked, "dev")
    hooked.commit({"notes.txt": "forbidden\n"})
    assert "error[must-not-include]" in hooked.push().output
    hooked.git("push", "-q", "--no-verify", "origin", "HEAD")
    assert "error[must-not-include]" in hooked.push("HEAD:dev").output


def test_set_head_outranks_what_the_remote_said_earlier(hooked):
    with_default_branch(hooked, "dev")
    hooked.commit({"notes.txt": "forbidden\n"})
    assert hooked.push().returncode
    hooked.git("remote", "set-head", "origin", "main")
    assert "must-not-include" not in hooked.push().output


@pytest.mark.parametrize(
    "setting",
    [
        LOOSE,
        'mode = "shadow"',
        'model = "none"',
        "[thresholds]\nreject_below = 1",
        "[timeouts]\nquick = 0.0001\nhook = 0.0001",
    ],
)
def test_an_uncommitted_config_does_not_let_a_bug_through(hooked, monkeypatch, setting):
    if "none" in setting:
        monkeypatch.delenv("JUDGE_MODEL")
    hooked.commit({"stats.py": BAD})
    hooked.write({".judge.toml": setting, ".git/info/exclude": ".judge.toml\n"})
    push = hooked.push()
    assert hooked.log()[-1]["verdict"] == ("escalate" if "none" in setting else "reject")
    assert push.returncode == ("none" not in setting)


@pytest.mark.parametrize(
    "setting", ['off = ["syntax"]', 'severity.syntax = "note"', 'exclude.syntax = ["*"]']
)
def test_an_uncommitted_config_switches_off_no_rule_in_the_commit_hook(repo, setting):
    repo.write({"broken.py": "def (:\n"})
    repo.git("add", "-A")
    repo.write({".judge.toml": f"[rules]\n{setting}\n"})
    assert "error[syntax]" in repo.judge("hook", "pre-commit").output


def test_an_ignored_config_loosens_nothing_in_the_stop_hook(repo):
    repo.write(
        {"stats.py": BAD, ".judge.toml": LOOSE + 'mode = "shadow"', ".git/info/exclude": ".judge.toml\n"}
    )
    event = {"session_id": "s", "cwd": str(repo.path), "hook_event_name": "Stop"}
    assert json.loads(repo.judge("hook", "agent-stop", input=json.dumps(event)).stdout)["decision"] == "block"


def test_what_an_uncommitted_config_excludes_is_neither_sent_nor_passed(hooked, model):
    hooked.commit({"stats.py": GOOD})
    hooked.write({".judge.toml": 'exclude = ["private/"]', ".git/info/exclude": ".judge.toml\n"})
    assert hooked.push().returncode == 0
    hooked.commit({"private/plan.py": GOOD})
    assert "error[uncommitted-config]" in hooked.push().output
    assert len(model.requests) == 1


def test_an_uncommitted_config_still_names_the_model_and_tightens(hooked, model, monkeypatch):
    monkeypatch.delenv("JUDGE_MODEL")
    hooked.commit({"stats.py": GOOD})
    config = 'model = "openai/mine"\nmode = "shadow"\n[rules]\nmust_not_include = ["forbidden"]\n'
    hooked.write({".judge.toml": config, ".git/info/exclude": ".judge.toml\n"})
    assert "is not committed" in hooked.push().output
    assert [body["model"] for body in model.requests] == ["mine"]
    hooked.commit({"notes.txt": "forbidden\n"})
    assert hooked.push().returncode


def test_a_config_committed_on_another_branch_does_not_count(hooked):
    hooked.git("switch", "-qc", "topic")
    hooked.commit({"stats.py": BAD})
    hooked.git("switch", "-qc", "loose", "main")
    hooked.commit({".judge.toml": 'mode = "shadow"'})
    assert hooked.push("topic").returncode


def test_uncommitted_edits_to_a_first_config_do_not_count(hooked):
    hooked.commit({".judge.toml": "", "stats.py": BAD})
    hooked.write({".judge.toml": 'mode = "shadow"'})
    assert hooked.push().returncode


def test_uncommitted_attributes_hide_nothing_on_a_first_push(tmp_path):
    repo = Repo.create(tmp_path / "new")
    repo.judge("install")
    repo.commit({"stats.py": BAD})
    repo.write({".gitattributes": "* linguist-generated\n"})
    assert repo.push().returncode


def test_a_committed_first_config_cannot_loosen_the_secret_rule(hooked):
    hooked.commit({".judge.toml": '[rules]\noff = ["secret"]\n', "key.txt": github_token()})
    assert "error[secret]" in hooked.push().output
