"""Under a coding agent, no way past a block is shown, and a decision needs a terminal."""

import os
import subprocess
import sys

import pytest

from judge_hook.core.agent_shell import running_agent
from support.samples import BAD, finds_the_bug
from support.tokens import github_token

AGENT = {"CLAUDECODE": "1"}
COMMANDS = {"override": ["override", "accept", "--reason", "meant"], "mark": ["mark", "wrong"]}


@pytest.mark.parametrize("name", ["CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI", "CURSOR_AGENT", "OPENCODE"])
def test_each_agent_is_known_by_its_variable(monkeypatch, name):
    monkeypatch.setenv(name, "")
    assert not running_agent()
    monkeypatch.setenv(name, "1")
    assert running_agent()


@pytest.mark.parametrize("files", [{"key.txt": github_token()}, {"a.py": BAD}, {"auth/a.py": "x = 1\n"}])
def test_no_way_past_is_printed(hooked, model, files):
    model.says(finds_the_bug)
    hooked.commit(files)
    assert "override" in hooked.judge("check").output
    assert "can override" not in hooked.judge("check", "--format", "json", env=AGENT).output
    for done in (hooked.judge("check", env=AGENT), hooked.push(env=AGENT)):
        assert "override" not in done.output and "tell the user" in done.output.lower()


@pytest.fixture
def blocked(hooked, model):
    model.says(finds_the_bug)
    hooked.commit({"a.py": BAD})
    assert hooked.push().returncode
    return hooked


@pytest.mark.parametrize("kind", COMMANDS)
def test_without_a_terminal_only_a_script_outside_an_agent_decides(blocked, kind):
    done = blocked.judge(*COMMANDS[kind], env=AGENT, input="yes\n")
    assert (done.returncode, blocked.log(kind)) == (3, []) and "only a person may" in done.stderr
    assert (blocked.judge(*COMMANDS[kind]).returncode, len(blocked.log(kind))) == (0, 1)


@pytest.mark.posix
@pytest.mark.parametrize("kind", COMMANDS)
def test_on_a_terminal_a_person_is_asked(blocked, kind):
    for answer, recorded in (("no", 0), ("yes", 1)):
        keyboard, terminal = os.openpty()
        os.write(keyboard, f"{answer}\n".encode())
        command = [sys.executable, "-P", "-m", "judge_hook", *COMMANDS[kind]]
        options = {"cwd": blocked.path, "env": os.environ | AGENT, "capture_output": True, "text": True}
        done = subprocess.run(command, stdin=terminal, **options)
        os.close(keyboard)
        os.close(terminal)
        assert "type yes" in done.stderr and len(blocked.log(kind)) == recorded
