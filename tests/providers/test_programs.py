"""claude, codex and opencode as models, against stand-ins."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from judge_hook import Case, judge
from judge_hook.providers import registry
from judge_hook.providers.base import Message, Request
from support.model_server import ACCEPT, verdict
from support.samples import GOOD
from support.tokens import github_token
from tests.providers.stand_in import ANSWERS, StandIn, claude, codex, opencode
from tests.providers.vendors import CASE

START_A_CHILD = "run['pids'].append(subprocess.Popen(['sleep', '60']).pid)"


@pytest.fixture
def program(tmp_path, monkeypatch):
    def install(name, events=None, **behaviour):
        stand_in = StandIn(name, tmp_path, monkeypatch)
        stand_in.prints(ANSWERS[name](ACCEPT) if events is None else events, **behaviour)
        monkeypatch.setenv("JUDGE_MODEL", name)
        return stand_in

    return install


def soon(condition):
    for _ in range(1000):
        if condition():
            return True
        time.sleep(0.02)
    return False


def all_ended(stand_in):
    def running(pid):
        status = Path(f"/proc/{pid}/status")
        try:
            os.kill(pid, 0)
            return not (status.exists() and "zombie" in status.read_text())
        except (ProcessLookupError, FileNotFoundError):
            return False

    pids = [pid for run in stand_in.runs for pid in run["pids"]]
    return len(pids) > 1 and soon(lambda: not any(map(running, pids)))


@pytest.mark.parametrize("name", ANSWERS)
def test_a_verdict_from_an_empty_folder(program, name):
    stand_in, token = program(name, ANSWERS[name](verdict(4, reasoning="a\u2028好"))), github_token()
    outcome = judge(Case(input=f"Write the mean {token}", model_output=GOOD))
    assert (outcome.verdict, outcome.usage.input_tokens, outcome.usage.output_tokens) == ("accept", 100, 20)
    assert outcome.usage.cost == (0.25 if name == "claude" else None)
    [run] = stand_in.runs
    assert "Write the mean" in run["stdin"]
    assert token not in json.dumps(run)
    assert (run["files"], run["environment"]["PWD"]) == ([], run["folder"])
    assert run["environment"]["JUDGE_HOOK_INSIDE"] == "1"
    assert not Path(run["folder"]).parent.exists()


@pytest.mark.parametrize(
    ("model", "phrases"),
    [
        ("claude", ["--tools  --safe-mode --strict-mcp-config", "--model haiku --effort low"]),
        ("codex", ["--sandbox read-only", "features.shell_tool=false", "features.hooks=false", "effort=low"]),
        ("opencode", ["--model opencode/claude-haiku-5-5 --variant low"]),
        ("opencode/gpt-5-nano", ["--agent judge-hook --pure", "--model opencode/gpt-5-nano"]),
        ("opencode/github-copilot/m@high", ["--model github-copilot/m --variant high"]),
    ],
)
def test_arguments(program, model, phrases):
    stand_in = program(model.partition("/")[0])
    judge(CASE, model=model)
    assert [phrase for phrase in phrases if phrase not in " ".join(stand_in.runs[0]["arguments"])] == []


def test_codex_starts_none_of_the_users_servers(program, monkeypatch, tmp_path):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    (tmp_path / "config.toml").write_bytes(b'\xef\xbb\xbf[mcp_servers."a.b"]\r\ncommand = "x"\r\n')
    stand_in = program("codex")
    judge(CASE)
    assert 'mcp_servers={"a.b"={enabled=false}}' in stand_in.runs[0]["arguments"]


def test_opencode_keeps_the_users_providers_but_not_their_permissions(program, monkeypatch):
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", '{"provider": {"mine": {}}, "permission": "allow"}')
    stand_in = program("opencode")
    judge(CASE)
    config = json.loads(stand_in.runs[0]["environment"]["OPENCODE_CONFIG_CONTENT"])
    assert (config["provider"], config["permission"]) == ({"mine": {}}, {"*": "deny"})


def test_claudes_structured_output_also_in_its_verbose_form(program):
    program("claude", [[{"type": "system"}, *claude("Done.", structured_output=json.loads(ACCEPT))]])
    assert judge(CASE).verdict == "accept"


@pytest.mark.parametrize("name", ANSWERS)
def test_a_long_prompt_arrives_whole(program, name):
    stand_in, prompt = program(name), "一 line\n" * 16_000
    registry.connect(name).complete(Request("system", [Message("user", prompt)], {}), 30)
    assert stand_in.runs[0]["stdin"] == prompt


@pytest.mark.parametrize("name", ANSWERS)
def test_a_conversation_arrives_as_one_text(program, name):
    stand_in = program(name)
    request = Request("system", [Message("user", "one")], {}).followed_by("two", "three")
    registry.connect(name).complete(request, 30)
    blocks = re.findall(r"<(\w+)-(\w{16})>\n(.*)\n</\1-\2>", stand_in.runs[0]["stdin"])
    turns = [(role, text) for role, _, text in blocks]
    assert turns == [("user", "one"), ("assistant", "two"), ("user", "three")]


def opencode_error(name, **data):
    return [{"type": "error", "error": {"name": name, "data": data}}]


def codex_failure(cause):
    return [*codex(ACCEPT)[:-1], {"type": "turn.failed", "error": {"message": cause}}]


FAILED, INVALID = "provider_error", "invalid_reply"


@pytest.mark.parametrize(
    ("name", "events", "code", "reason", "cause", "attempts"),
    [
        ("opencode", [], 0, FAILED, "no answer", 2),
        ("opencode", opencode(""), 0, INVALID, "no JSON", 2),
        ("opencode", opencode(ACCEPT)[:1], 0, FAILED, "no answer", 2),
        ("opencode", opencode(ACCEPT, "length"), 0, INVALID, "cut short", 2),
        ("opencode", opencode("a summary") + opencode(ACCEPT), 0, INVALID, "went on", 2),
        ("opencode", [{"type": "tool_use"}, *opencode(ACCEPT)], 0, INVALID, "called a tool", 1),
        ("opencode", opencode_error("APIError", message="bad", statusCode=401), 1, FAILED, "401: bad", 1),
        ("opencode", opencode_error("UnknownError", message="?"), 1, FAILED, "`opencode models`", 2),
        ("opencode", [{"type": "step_finish"}], 0, FAILED, "not what opencode should print", 2),
        ("claude", claude(ACCEPT), 1, FAILED, "exit code 1", 2),
        ("claude", claude("Not logged in · Please run /login", is_error=True), 1, FAILED, "/login", 1),
        ("claude", claude("Overloaded", is_error=True, api_error_status=529), 1, FAILED, "529", 2),
        ("claude", claude(None, subtype="error_max_structured_output_retries"), 1, FAILED, "error_max", 2),
        ("claude", claude(ACCEPT, permission_denials=[{"tool_name": "Bash"}]), 0, INVALID, "a tool", 1),
        ("codex", codex(ACCEPT, {"type": "command_execution"}), 0, INVALID, "called a tool", 1),
        ("codex", codex(ACCEPT)[:-1], 0, FAILED, "no answer", 2),
        ("codex", codex_failure("unexpected status 401 Unauthorized"), 1, FAILED, "401", 1),
        ("codex", codex_failure("You've hit your usage limit."), 1, FAILED, "usage limit", 1),
        ("codex", codex_failure("Incomplete response returned"), 1, FAILED, "Incomplete", 2),
    ],
)
def test_fault(program, name, events, code, reason, cause, attempts):
    stand_in = program(name, events, code=code)
    outcome = judge(CASE)
    assert (outcome.verdict, outcome.reasons, len(stand_in.runs)) == ("escalate", [reason], attempts)
    assert cause in outcome.rounds[0].fault.message


def test_a_crash_shows_its_last_words_but_no_key(program, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "of-no-known-shape")
    program("claude", [], after="sys.exit('unknown option, ' + os.environ['SOME_API_KEY'])")
    assert judge(CASE).rounds[0].fault.message.endswith("unknown option, [masked key]")


def test_a_flood_of_output(program):
    program("claude", after="print('x' * 5_000_000, flush=True); time.sleep(60)")
    assert "over 4 MB" in judge(CASE).rounds[0].fault.message


def test_a_file_that_cannot_be_run(program):
    program("codex").path.write_text("no program")
    assert "cannot run codex" in judge(CASE).rounds[0].fault.message


def test_a_program_in_the_work_tree_or_inside_judge_is_not_run(program, monkeypatch):
    stand_in = program("claude")
    with monkeypatch.context() as inside:
        inside.setenv("JUDGE_HOOK_INSIDE", "1")
        assert judge(CASE).reasons == ["no_model"]
    monkeypatch.setenv("PATH", os.environ["PATH"].replace(str(stand_in.path.parent), "programs"))
    assert "install `claude`" in judge(CASE).notes[0]
    assert not stand_in.runs


def test_the_time_limit_ends_the_whole_group(program, tmp_path):
    (tmp_path / ".judge.toml").write_text("[timeouts]\nquick = 1")
    stand_in = program("opencode", before=START_A_CHILD, after="time.sleep(60)")
    assert judge(CASE).reasons == ["timeout"]
    assert all_ended(stand_in)


def test_a_child_left_behind_neither_delays_the_answer_nor_lives_on(program):
    stand_in = program("opencode", before=START_A_CHILD)
    assert judge(CASE).verdict == "accept"
    assert all_ended(stand_in)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_group_ends_with_judge(program, repo, ending, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    stand_in = program("claude", before=START_A_CHILD, after="time.sleep(60)")
    repo.commit({"stats.py": GOOD})
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "judge_hook", "check"],
        cwd=repo.path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # background jobs ignore it
    ) as check:
        assert soon(lambda: stand_in.runs)
        check.send_signal(ending)
    assert check.returncode == (130 if ending == signal.SIGINT else -ending)
    assert all_ended(stand_in)


def test_git_add_in_a_program_leaves_the_index_alone(program, repo, monkeypatch):
    stand_in = program("codex", before="run['git'] = subprocess.run(['git', 'add', '-A']).returncode")
    assert repo.judge("install", "--hook-type", "pre-commit").returncode == 0
    repo.write({"README.md": "# Mean\n", "untracked.txt": "mine\n", "tmp/keep": ""})
    monkeypatch.setenv("TMPDIR", str(repo.path / "tmp"))
    repo.git(f"--git-dir={repo.path}/.git", f"--work-tree={repo.path}", "commit", "-am", "Name the project")
    assert [run["git"] for run in stand_in.runs] == [128]
    assert repo.git("ls-files") == "README.md"


def test_a_program_that_finds_the_repository_sets_off_no_hook(program, hooked):
    push = ["git", "-C", str(hooked.path), "push", "-q", "origin", "HEAD:side"]
    stand_in = program("codex", before=f"run['git'] = subprocess.run({push}).returncode")
    hooked.commit({"stats.py": GOOD})
    assert hooked.check()["verdict"] == "accept"
    assert ([run["git"] for run in stand_in.runs], len(hooked.log())) == ([0], 1)
