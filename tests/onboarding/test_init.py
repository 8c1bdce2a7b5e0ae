import json
import sys
import tomllib

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.core.errors import JudgeError
from judge_hook.github.workflows import GATING_WORKFLOW, SCHEDULED_WORKFLOW
from judge_hook.hooks.install.origin import Origin, find_origin
from judge_hook.hooks.install.pre_commit_config import FILE, entry_for, with_entry
from judge_hook.onboarding.config_file import with_model
from support.model_server import error
from support.repo import PROJECT, Repo
from support.samples import BAD, finds_the_bug
from support.scripted_agent import run_here
from support.terminal import answers
from support.tokens import noise

PRE_COMMIT = """\
# Our hooks
repos:
-   repo: local  # no network
    hooks:
    -   id: nothing
        name: Nothing
        language: system
        entry: >
            true

# For the bot
ci: {}
"""


@pytest.fixture
def model(model, monkeypatch):
    monkeypatch.delenv("JUDGE_MODEL")
    return model


def init(repo, *arguments):
    code, output, errors = run_here(repo, "init", *arguments)
    assert code == 0, output + errors
    return output + errors


def state_of(repo):
    paths = [path for path in repo.path.rglob("*") if path.is_file() and path.name != "index"]
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def test_after_init_a_bad_push_is_blocked(repo, model):
    said = init(repo, "--model", "openai/test", "--no-calibrate")
    assert f"will go to 127.0.0.1:{model.server_port}" in said
    assert not model.requests
    model.says(finds_the_bug)
    repo.commit({"stats.py": BAD})
    assert "The push is blocked" in repo.push().output


def test_running_it_again_changes_nothing(repo, model):
    repo.land({FILE: PRE_COMMIT})
    options = ("--model", "openai/test", "--workflow", "-t", "pre-push", "-t", "pre-commit", "-t", "cursor")
    init(repo, *options)
    before, requests = state_of(repo), len(model.requests)
    assert repo.path / GATING_WORKFLOW in before
    init(repo, *options)
    init(repo)
    assert state_of(repo) == before
    assert len(model.requests) == requests


def test_no_provider_is_picked_because_its_key_is_there(repo, model):
    before = state_of(repo)
    code, output, errors = run_here(repo, "init")
    assert code == 3
    assert "--model" in errors
    assert output.split("\n")[2].split()[2:4] == ["looks", "ready"]
    assert state_of(repo) == before


def test_on_a_terminal_it_asks_until_the_answer_is_one(repo, monkeypatch):
    answers(monkeypatch, "", "99", "gpt", "1", "vim", "Claude, codex", "maybe", "", "n")
    said = init(repo)
    assert "  1  local" in said
    assert tomllib.loads((repo.path / ".judge.toml").read_text()) == {"model": "local"}
    assert repo.git("status", "--porcelain").split()[1::2] == [".claude/", ".codex/", ".judge.toml"]


def test_leaving_at_a_question_writes_nothing(repo, monkeypatch):
    answers(monkeypatch, "none", "claude")
    before = state_of(repo)
    assert run_here(repo, "init")[0] == 130
    assert state_of(repo) == before


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({}, "gpt"),
        ({".judge.toml": "modle = 1"}, "none"),
        ({".judge.toml": 'rubric = "missing.toml"'}, "none"),
        ({FILE: "repos: [{repo: meta, hooks: []}]"}, "none"),
        ({FILE: b"# caf\xe9\nrepos: []"}, "none"),
        ({".claude/settings.json": "{"}, "none"),
    ],
)
def test_a_refusal_leaves_nothing_half_done(repo, files, name):
    repo.write(files)
    before = state_of(repo)
    assert run_here(repo, "init", "--model", name, "-t", "pre-push", "-t", "claude")[0] == 3
    assert state_of(repo) == before


def test_a_model_without_its_key_is_set_up_and_not_called(repo):
    assert "set OPENAI_API_KEY" in init(repo, "--model", "openai/test")


def test_it_calibrates_and_says_so_first(repo, model):
    said = init(repo, "--model", "openai/test")
    assert model.requests
    assert said.index("requests") < said.index("failed")  # it accepts every anchor, the bad ones too


def test_a_model_fault_in_calibration_does_not_undo_the_set_up(repo, model):
    model.says(error(404, "no such model"))
    assert "no such model" in init(repo, "--model", "openai/test")
    assert (repo.path / ".git/hooks/pre-push").exists()


def test_it_says_when_the_choice_is_outranked(repo, model, monkeypatch):
    repo.land({".judge.toml": 'model = "openai/old"  # ours\r\n'})
    monkeypatch.setenv("JUDGE_DEEP_MODEL", "openai/deep")
    said = init(repo, "--model", "local", "--no-calibrate")
    assert (repo.path / ".judge.toml").read_bytes() == b'model = "local"  # ours\r\n'
    assert "outranks local" in said
    assert "until then the hooks obey" in said


def test_a_teammate_gets_the_hooks_and_the_alias(repo, tmp_path, system_programs):
    init(repo, "--model", "none", "-t", "claude")
    repo.land({})
    repo.git("clone", "-q", f"{repo.path}.git", tmp_path / "clone")
    init(clone := Repo(tmp_path / "clone"))
    assert not clone.git("status", "--porcelain")
    assert clone.git("judge-hook", "--version", env={"PATH": str(system_programs)})


@pytest.mark.parametrize("config", ["", 'mode = "shadow"\n', '[models]\ndeep = "a"', '"model" = "none"\n'])
def test_the_model_is_set_in_any_config(config):
    assert tomllib.loads(with_model(config, "none")) == tomllib.loads(config) | {"model": "none"}


@pytest.mark.parametrize("text", [PRE_COMMIT, "", "---\nrepos: []  # none\n", "repos:", "fail_fast: true"])
def test_the_entry_joins_any_plain_config(text):
    edited = with_entry(text, entry_for("pre-push", None, False))
    assert yaml.safe_load(edited)["repos"][-1]["hooks"][0]["id"] == "judge"
    assert edited.count("#") == text.count("#") + 1


@given(st.lists(st.sampled_from([*PRE_COMMIT.split("\n"), "  - repo: meta", "---", "repos: &a", "\t"])))
def test_an_edit_keeps_every_line_or_is_refused(lines):
    try:
        edited = iter(with_entry("\n".join(lines), entry_for("pre-push", None, False)).split("\n"))
    except JudgeError:
        return
    assert all(line in edited for line in lines)


@pytest.mark.parametrize(
    ("url", "usable"),
    [("https://github.com/a/b.git", True), ("file:///home/a/b", False), ("https://a:b@example.com/c", False)],
)
def test_only_a_url_that_others_can_use_is_written(repo, tmp_path, monkeypatch, url, usable):
    record = tmp_path / "judge_hook-1.dist-info"
    record.mkdir()
    (record / "direct_url.json").write_text(json.dumps({"url": url, "vcs_info": {"commit_id": "1" * 40}}))
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    assert find_origin() == (Origin(url, "1" * 40) if usable else None)
    init(repo, "--model", "none", "--workflow")
    for name in (GATING_WORKFLOW, SCHEDULED_WORKFLOW):
        assert (f"uses: a/b@{'1' * 40}" in (repo.path / name).read_text()) == usable


@pytest.mark.slow
def test_real_pre_commit_runs_the_entry_and_a_push_is_judged_once(repo, model, system_programs):
    repo.land({FILE: PRE_COMMIT})
    init(repo, "--model", "openai/test", "--no-calibrate")
    repo.land({})
    assert repo.run("pre-commit", "install", "--hook-type", "pre-push").returncode == 0
    model.says(finds_the_bug)
    repo.commit({"stats.py": BAD})
    without_judge = {"PATH": str(system_programs)}
    assert repo.push(env=without_judge).returncode
    assert len(repo.log()) == 1
    assert "pre-commit may still run Judge" in repo.judge("uninstall").output
    assert "stats.py:2" in repo.push(env=without_judge).output


@pytest.mark.parametrize("where", ["https://gateway.example/{}/v1", "https://me:{}@gateway.example/v1"])
def test_an_endpoint_is_never_written_or_shown_with_its_path(repo, model, monkeypatch, where):
    key = noise(12).lower()
    monkeypatch.setenv("OPENAI_BASE_URL", where.format(key))
    said = init(repo, "--model", "openai/test", "--workflow", "--no-calibrate")
    assert "as the secret JUDGE_BASE_URL" in said
    assert key not in said
    for name in (GATING_WORKFLOW, SCHEDULED_WORKFLOW):
        text = (repo.path / name).read_text()
        assert "secrets.JUDGE_BASE_URL || 'unset'" in text
        assert "gateway.example" not in text


def test_the_released_workflow_is_kept_and_gets_no_second_schedule(repo):
    released = (PROJECT / "tests/github/released/workflow.yml").read_text()
    repo.land({GATING_WORKFLOW: released})
    assert "has a schedule" in init(repo, "--model", "none", "--workflow")
    assert (repo.path / GATING_WORKFLOW).read_text() == released
    assert not (repo.path / SCHEDULED_WORKFLOW).exists()


def test_the_workflow_watches_the_real_default_branch(repo):
    repo.git("push", "-q", "origin", "main:release/dev")
    repo.git("-C", f"{repo.path}.git", "symbolic-ref", "HEAD", "refs/heads/release/dev")
    repo.git("remote", "set-head", "origin", "--auto")
    init(repo, "--model", "none", "--workflow")
    assert '["release/dev"]' in (repo.path / GATING_WORKFLOW).read_text()
