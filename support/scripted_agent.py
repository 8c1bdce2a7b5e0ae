"""A stand-in for each agent: it runs the commands in its settings file as the agent's docs describe."""

import io
import json
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

from judge_hook.cli.main import main

CONTRACTS = {
    "claude": (".claude/settings.json", "UserPromptSubmit", "Stop"),
    "codex": (".codex/hooks.json", "UserPromptSubmit", "Stop"),
    "gemini": (".gemini/settings.json", "BeforeAgent", "AfterAgent"),
    "cursor": (".cursor/hooks.json", "beforeSubmitPrompt", "stop"),
}


class Heard(NamedTuple):
    agent: str = ""
    person: str = ""


class ScriptedAgent:
    def __init__(self, repo, name="claude", session="one"):
        self.repo, self.name, self.session = repo, name, session
        self.file, self.start_event, self.stop_event = CONTRACTS[name]
        self.blocks, self.prompt = 0, ""

    def is_asked(self, prompt):
        self.blocks, self.prompt = 0, prompt
        assert self.call(self.start_event, {"prompt": prompt})[0] == ""

    def stops(self, **fields):
        if self.name == "cursor":
            usual = {"status": "completed", "loop_count": self.blocks}
        else:
            usual = {"stop_hook_active": self.blocks > 0}
            usual |= {"prompt": self.prompt} if self.name == "gemini" else {}
        output, errors = self.call(self.stop_event, usual | fields)
        reply = json.loads(output)
        if self.name == "cursor":
            assert reply.keys() <= {"followup_message"}
            heard = Heard(reply.get("followup_message", ""), errors)
        else:
            assert reply.keys() <= {"decision", "reason", "systemMessage"}
            assert reply.get("decision") == ("block" if reply.get("reason") else None)
            heard = Heard(reply.get("reason", ""), reply.get("systemMessage", ""))
        self.blocks += bool(heard.agent)
        if heard.agent and self.name in ("cursor", "gemini"):  # it arrives as the next prompt
            self.call(self.start_event, {"prompt": heard.agent})
        return heard

    def call(self, event, fields):
        if self.name == "cursor":
            common = {"conversation_id": self.session, "workspace_roots": [str(self.repo.path)]}
        else:
            common = {"session_id": self.session, "cwd": str(self.repo.path)}
        payload = json.dumps(common | {"hook_event_name": event, "transcript_path": None} | fields)
        return self.run(event, payload)

    def run(self, event, payload):
        (entry,) = json.loads((self.repo.path / self.file).read_text())["hooks"][event]
        (hook,) = [entry] if self.name == "cursor" else entry["hooks"]
        done = self.repo.run("sh", "-c", hook["command"], input=payload)
        assert done.returncode == 0, done.output
        return done.stdout, done.stderr


class QuickAgent(ScriptedAgent):
    """The same, in this process and with nothing installed."""

    def run(self, event, payload):
        code, *streams = run_here(
            self.repo, "hook", "agent-start" if event == self.start_event else "agent-stop", input=payload
        )
        assert code == 0
        return streams


def run_here(repo, *arguments, input=""):
    output, errors = io.StringIO(), io.StringIO()
    with (
        chdir(repo.path),
        patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(input.encode()))),
        redirect_stdout(output),
        redirect_stderr(errors),
    ):
        code = main(arguments)
    assert "a bug in Judge" not in output.getvalue() + errors.getvalue(), (
        output.getvalue() + errors.getvalue()
    )
    return code, output.getvalue(), errors.getvalue()
