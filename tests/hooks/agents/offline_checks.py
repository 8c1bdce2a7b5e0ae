"""One real agent runs Judge's hooks, with a scratch home. Only `test_real_agents.py` starts these."""

import json
import os
from pathlib import Path

import pytest

from judge_hook.hooks.agents.messages import SENT_BACK
from support.agent_server import DONE, AgentServer
from support.repo import Repo
from support.samples import BAD, GOOD, finds_the_bug

PROGRAM = Path(os.environ["PYTEST_OFFLINE_PROGRAM"])
TASK = "Write mean() in src/stats.py"
ARGUMENTS = {
    "claude": ["-p", TASK],
    # Codex asks a person to trust each hook. This is its option for scripts that have written them.
    "codex": ["exec", "--dangerously-bypass-hook-trust", TASK],
    "gemini": ["--model", "gemini-3.8-flash", "-p", TASK],
}


@pytest.fixture
def agents_model(repo, monkeypatch, system_programs):
    with AgentServer() as server:
        codex = f"""
            model_provider = "loopback"
            model_providers.loopback = {{ name = "loopback", base_url = "{server.url}" }}
            projects."{repo.path}".trust_level = "trusted"
        """
        gemini = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        Repo(Path.home()).write(
            {
                ".codex/config.toml": codex,
                ".gemini/settings.json": json.dumps(gemini),
                ".gemini/trustedFolders.json": json.dumps({str(repo.path): "TRUST_FOLDER"}),
            }
        )
        address = server.url.removesuffix("/v1")
        environment = {
            "ANTHROPIC_BASE_URL": address,
            "ANTHROPIC_API_KEY": "loopback",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "GOOGLE_GEMINI_BASE_URL": address,
            "GEMINI_API_KEY": "loopback",
            "PATH": os.pathsep.join([str(PROGRAM.parent), system_programs]),  # so the alias finds Judge
        }
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.mark.parametrize("folder", [".", "src"])
def test_the_agent_is_sent_back_once_and_its_fix_is_accepted(repo, model, agents_model, folder):
    def work(request):
        was_sent_back = SENT_BACK in json.dumps(request, ensure_ascii=False)
        repo.write({"src/stats.py": GOOD if was_sent_back else BAD})

    model.says(finds_the_bug)
    agents_model.says(work)
    assert repo.judge("install", "--hook-type", PROGRAM.name).returncode == 0
    repo.land({"src/__init__.py": ""})
    repo.write({"draft.py": BAD})  # the user's own, which only the start hook can tell

    done = Repo(repo.path / folder).run(PROGRAM, *ARGUMENTS[PROGRAM.name])
    assert done.returncode == 0, done.output
    assert [outcome["verdict"] for outcome in repo.log()] == ["reject", "accept"], done.output
    assert all(outcome["coverage"]["judged"] == ["src/stats.py"] for outcome in repo.log())
    assert all(TASK in prompt and DONE in prompt for prompt in model.prompts)
    assert "divides by zero" in json.dumps(agents_model.requests[-1])
