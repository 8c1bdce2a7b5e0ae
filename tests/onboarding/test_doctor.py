import json
import shlex
import sys
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from judge_hook.setup import load_setup
from judge_hook.store.calibration import Calibrations, StoredCalibration
from support.model_server import ACCEPT, error
from support.repo import PROJECT, Repo
from support.scripted_agent import run_here
from support.tokens import github_token


@pytest.fixture
def ready(repo):
    repo.land({".judge.toml": 'model = "none"\n'})
    run_here(repo, "install")
    return repo


def troubles(repo):
    code, output, _ = run_here(repo, "doctor", "--format", "json")
    found = [check for check in json.loads(output)["checks"] if check["state"] in ("warning", "fault")]
    assert code == any(check["state"] == "fault" for check in found)
    assert all(check["fix"] for check in found)
    return found


def only_trouble(repo, state, subject):
    (check,) = troubles(repo)
    assert (check["state"], check["subject"]) == (state, subject)
    return check


def mends(repo, check):
    words = shlex.split(check["fix"])
    run_here(repo, *words[words.index("install") :])
    return not troubles(repo)


def test_each_model_gets_one_small_uncached_request_without_code(ready, model, monkeypatch):
    monkeypatch.setenv("JUDGE_DEEP_MODEL", "openai/deep")
    ready.commit({"private.py": "x = 1\n"})
    code, output, _ = run_here(ready, "doctor")
    assert code == 0
    assert "openai/test (quick, tiebreaker)" in output
    assert "0 faults, 0 warnings" in output
    assert not troubles(ready)
    assert sorted(body["model"] for body in model.requests) == ["deep", "deep", "test", "test"]
    assert all(len(prompt) < 4000 and "private" not in prompt for prompt in model.prompts)
    assert not ready.log()


def test_nothing_set_up(repo):
    assert [check["subject"] for check in troubles(repo)] == ["pre-push", "model"]


def test_outside_a_repository(tmp_path):
    only_trouble(Repo(tmp_path), "fault", "git")


@pytest.mark.parametrize(("reply", "word"), [(error(404, "no such model"), "no such"), ("Four!", "JSON")])
def test_a_fault_of_one_tier(ready, model, monkeypatch, reply, word):
    monkeypatch.setenv("JUDGE_DEEP_MODEL", "openai/deep")
    model.says(lambda body: reply if body["model"] == "deep" else ACCEPT)
    check = only_trouble(ready, "fault", "model")
    assert "(deep)" in check["message"]
    assert word in check["message"] + check["fix"]


def test_a_missing_key_and_a_wrong_one(ready, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "wrong-key-of-mine")
    check = only_trouble(ready, "fault", "model")
    assert "OPENAI_API_KEY" in check["fix"]
    assert "wrong-key-of-mine" not in check["message"]
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert "set OPENAI_API_KEY" in only_trouble(ready, "fault", "model")["fix"]


@pytest.mark.parametrize(("passed", "days", "state"), [(False, 0, "fault"), (True, 8, "warning")])
def test_a_failing_or_old_calibration(ready, model, passed, days, state):
    versions = {"judge_prompt_version": load_setup(None).panel.prompts.version, "rubric_version": "1"}
    then = datetime.now(UTC) - timedelta(days=days)
    stored = StoredCalibration(model="openai/test", passed=passed, timestamp=then, summary="", **versions)
    Calibrations(ready.path / ".git/judge", "kls", versions["judge_prompt_version"]).save(stored)
    assert only_trouble(ready, state, "calibration")["fix"].endswith("calibrate")


def test_the_config_here_and_on_the_default_branch(ready):
    ready.write({".judge.toml": 'model = "none"\nmode = "shadow"\n'})
    assert "origin/main" in only_trouble(ready, "warning", "config")["message"]
    ready.land({".judge.toml": "modle = 1\n"})
    ready.write({".judge.toml": 'model = "none"\n'})
    assert "origin/main:.judge.toml" in only_trouble(ready, "fault", "config")["message"]


def test_a_config_that_loosens_the_gate_before_it_is_committed(repo):
    run_here(repo, "init", "--model", "none")
    assert only_trouble(repo, "warning", "config")["fix"] == "commit .judge.toml"


@pytest.mark.posix
def test_a_hook_that_git_skips(ready):
    (ready.path / ".git/hooks/pre-push").chmod(0o644)
    assert mends(ready, only_trouble(ready, "fault", "pre-push"))
    ready.git("config", "core.hooksPath", ".git/other")
    assert mends(ready, only_trouble(ready, "fault", "pre-push"))


@pytest.mark.parametrize("hook", ["pre-push", "gemini"])
def test_an_installation_that_is_gone(ready, monkeypatch, system_programs, hook):
    monkeypatch.setenv("PATH", str(system_programs))
    with monkeypatch.context() as earlier:
        earlier.setattr(sys, "executable", "/gone/python")
        run_here(ready, "install", "-t", hook)
    assert mends(ready, only_trouble(ready, "fault", hook))


def test_an_entry_that_pre_commit_never_runs(ready):
    run_here(ready, "uninstall")
    ready.write({".pre-commit-config.yaml": "repos:\n- repo: x\n  hooks:\n  - id: judge\n"})
    only_trouble(ready, "fault", "pre-push")
    ready.run("pre-commit", "install", "--hook-type", "pre-push")
    assert not troubles(ready)


def test_the_released_workflow(ready):
    released = (PROJECT / "tests/github/released/workflow.yml").read_text()
    ready.write({".github/workflows/judge.yml": released.replace("org/judge", "our/judge")})
    found = troubles(ready)
    assert {(check["state"], check["subject"]) for check in found} == {("warning", "workflow")}
    assert "schedule" in found[0]["message"]
    assert "concurrency" in found[1]["message"]


def test_new_workflows_with_the_placeholder_or_without_the_schedule(ready):
    run_here(ready, "init", "--workflow")
    assert ["placeholder" in check["message"] for check in troubles(ready)] == [True]
    ready.write({".github/workflows/judge-schedule.yml": None})
    assert "there is no .github/workflows/judge-schedule.yml" in run_here(ready, "doctor")[1]


def test_a_hook_and_an_alias_that_an_older_judge_wrote(ready):
    script = f"#!/bin/sh\n# Installed by judge-hook\npython={Path(sys.executable).as_posix()}\n"
    ready.write({".git/hooks/pre-push": script})
    assert mends(ready, only_trouble(ready, "warning", "pre-push"))
    run_here(ready, "install", "-t", "codex")
    ready.git("config", "alias.judge-hook", f"!{Path(sys.executable).as_posix()} -P -m judge_hook")
    assert mends(ready, only_trouble(ready, "warning", "codex"))


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_an_agent_that_would_run_no_hook_in_a_subfolder(ready, name):
    run_here(ready, "install", "-t", name)
    personal = {"claude": ready.path / ".claude/settings.local.json"}
    personal.get(name, Path.home() / ".gemini/settings.json").unlink()
    assert mends(ready, only_trouble(ready, "warning", name))


@pytest.mark.parametrize(("event", "state"), [("Stop", "fault"), ("UserPromptSubmit", "warning")])
def test_an_agent_that_lacks_one_of_its_hooks(ready, event, state):
    run_here(ready, "install", "-t", "codex")
    settings = json.loads((ready.path / ".codex/hooks.json").read_text())
    del settings["hooks"][event]
    ready.write({".codex/hooks.json": json.dumps(settings)})
    assert mends(ready, only_trouble(ready, state, "codex"))


def test_a_relative_hooks_path_after_the_repository_has_moved(ready):
    ready.git("config", "core.hooksPath", ".githooks")
    run_here(ready, "install")
    moved = Repo(ready.path.rename(ready.path.with_name("moved")))
    assert mends(moved, only_trouble(moved, "warning", "pre-push"))


def test_husky_before_it_has_written_its_hooks(ready):
    ready.git("config", "core.hooksPath", ".husky/_")
    run_here(ready, "install")
    assert only_trouble(ready, "fault", "pre-push")["fix"] == "npx husky"


@pytest.mark.parametrize(("status", "state"), [(200, None), (401, "fault"), (404, "fault"), (502, "warning")])
def test_the_github_token(ready, monkeypatch, status, state):
    seen = []

    class GitHub(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.path, self.headers["Authorization"]))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps([] if status == 200 else {"message": github_token()}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), GitHub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        ready.git("remote", "set-url", "origin", "https://github.com/our/project.git")
        monkeypatch.setenv("GITHUB_API_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("GH_TOKEN", github_token())
        found = troubles(ready)
        server.shutdown()
    assert seen == [("/repos/our/project/issues?per_page=1", f"token {github_token()}")]
    assert [check["state"] for check in found] == ([state] if state else [])
    assert github_token() not in str(found)
