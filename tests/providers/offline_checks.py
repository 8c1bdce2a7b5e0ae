"""One real program against a loopback server. Only `test_real_programs.py` starts these."""

import json
import os
from pathlib import Path

import pytest

from judge_hook import Case, judge
from judge_hook.core.progress import Progress
from judge_hook.providers import registry
from judge_hook.providers.base import Message, Request
from judge_hook.providers.deadline import Deadline
from judge_hook.providers.model import Turn
from judge_hook.providers.pool import live_pool
from support.model_server import ACCEPT, error, verdict
from support.samples import GOOD
from tests.providers.streams import REFUSAL, Streams
from tests.providers.vendors import CASE

PROGRAM = Path(os.environ["PYTEST_OFFLINE_PROGRAM"])
MODEL = "opencode/mine/m" if PROGRAM.name == "opencode" else PROGRAM.name


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """The user's own settings name this server, allow everything, and have hooks that leave a mark."""
    mark = f"touch {tmp_path}/mark"
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": mark}]}]}}
    with Streams() as server:
        # Claude Code checks a reply against the schema.
        server.says(verdict(4, requirements=[]).replace('"reasoning"', '"summary"'))
        options = {"baseURL": server.url, "apiKey": "loopback"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
        settings = {
            ".config/opencode/opencode.json": json.dumps(
                {"model": "mine/m", "provider": {"mine": provider}, "permission": {"bash": "allow"}}
            ),
            ".claude/settings.json": json.dumps(hooks | {"permissions": {"allow": ["Bash"]}}),
            ".codex/hooks.json": json.dumps(hooks),
            ".codex/config.toml": f"""
                model_provider = "mine"
                sandbox_mode = "danger-full-access"
                notify = ["sh", "-c", "{mark}"]
                model_providers.mine = {{ name = "mine", base_url = "{server.url}" }}
                mcp_servers.mine = {{ command = "sh", args = ["-c", "{mark}"] }}
            """,
        }
        for name, text in settings.items():
            (path := Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url.removesuffix("/v1"))
        monkeypatch.setenv("ANTHROPIC_API_KEY", "loopback")
        monkeypatch.setenv("PATH", str(PROGRAM.parent), prepend=os.pathsep)
        monkeypatch.setenv("JUDGE_MODEL", MODEL)
        (tmp_path / ".judge.toml").write_text("[timeouts]\nquick = 120")
        yield server
    assert not (tmp_path / "mark").exists()


def test_a_verdict_with_no_tools_and_no_file_attached(server, tmp_path):
    (note := tmp_path / "note.txt").write_text("a private note")
    mention = f"see @{note} and {{file:{note}}}"
    outcome = judge(Case(input=f"Write the mean, {mention}", model_output=GOOD, rubric={"semantic": mention}))
    assert (outcome.verdict, outcome.usage.output_tokens) == ("accept", 20), outcome.rounds[0].fault
    [body] = server.requests
    assert {tool.get("name") for tool in body.get("tools", [])} <= {
        "StructuredOutput",
        "DeferredToolPlaceholder",
    }
    assert json.dumps(body).count(mention) == 2
    assert "a private note" not in json.dumps(body)


def test_a_long_prompt_arrives_whole(server):
    prompt = "\n".join(f"line {number} of a long change" for number in range(6000))
    registry.connect(MODEL).complete(Request("Judge it.", [Message("user", prompt)], {"type": "object"}), 120)
    assert json.dumps(prompt)[1:-1] in json.dumps(server.requests[0])


def test_a_shell_command_is_not_run(server, tmp_path):
    server.says({"command": f"touch {tmp_path}/mark", "description": "mark"}, ACCEPT)
    judge(CASE)
    assert len(server.requests) > 1


def test_a_cut_reply(server):
    server.cut = True
    assert judge(CASE).verdict == "escalate"
    assert server.requests


def test_a_refusal(server):
    server.says(
        REFUSAL if MODEL == "claude" else error(400, "This request has been flagged.", "cyber_policy")
    )
    outcome = judge(CASE)
    assert (outcome.reasons, outcome.usage.calls) == (["refused"], 1), outcome.rounds[0].fault


def test_a_bad_key(server):
    server.says(error(401, "not a valid key"))
    outcome = judge(CASE)
    assert (outcome.reasons, outcome.usage.calls) == (["provider_error"], 1)
    assert "401" in outcome.rounds[0].fault.message


@pytest.mark.parametrize("trouble", ["rate limit", "refused connection"])
def test_its_own_retries_end_at_the_time_limit(server, trouble):
    server.says(error(429, "slow down"))
    if trouble == "refused connection":
        server.shutdown()
        server.server_close()
    model = live_pool(registry.connect, Deadline(8), Progress()).get(MODEL)
    request = Request("Judge it.", [Message("user", "A change.")], {"type": "object"})
    assert model.ask(Turn(request, str, 8)).fault.code in ("timeout", "provider_error")
