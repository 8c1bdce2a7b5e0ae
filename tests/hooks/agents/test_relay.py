"""An agent that starts in a subfolder reads only its personal settings, where the relay is."""

import json
from pathlib import Path

import pytest

from support.repo import Repo
from support.samples import BAD, finds_the_bug
from support.scripted_agent import CONTRACTS, run_here


def personal_file(repo, name):
    if name == "claude":
        return repo.path / ".claude/settings.local.json"
    return Path.home() / ".gemini/settings.json"


def relayed_stop(repo, name, folder):
    (group,) = json.loads(personal_file(repo, name).read_text())["hooks"][CONTRACTS[name][2]]
    done = Repo(folder).run(
        *("sh", "-c", group["hooks"][0]["command"]),
        input=json.dumps({"session_id": "one", "cwd": str(folder)}),
        env={f"{name.upper()}_PROJECT_DIR": str(folder)},
    )
    assert done.returncode == 0, done.output
    return done.output


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_it_runs_the_teams_command_only_where_the_agent_does_not(repo, model, name):
    model.says(finds_the_bug)
    run_here(repo, "install", "-t", name)
    assert repo.git("status", "--porcelain", "-uall") == f"?? {CONTRACTS[name][0]}"
    settings = repo.path / CONTRACTS[name][0]
    tuned = "agent-stop --model openai/tuned --task 'Write the mean' 2>&1 | cat"
    settings.write_text(settings.read_text().replace("agent-stop", tuned))
    repo.write({"src/stats.py": BAD})
    assert relayed_stop(repo, name, repo.path) == ""
    assert "src/stats.py:2" in relayed_stop(repo, name, repo.path / "src")
    assert model.requests[0]["model"] == "tuned"
    assert "Write the mean" in model.prompts[0]


def test_a_new_work_tree_that_lacks_the_settings(repo, model, tmp_path):
    model.says(finds_the_bug)
    run_here(repo, "install", "-t", "claude")
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    Repo(tmp_path / "linked").write({"stats.py": BAD})
    assert "stats.py:2" in relayed_stop(repo, "claude", tmp_path / "linked")


def test_geminis_relay_does_nothing_in_a_repository_that_did_not_install_it(repo, model, tmp_path):
    run_here(repo, "install", "-t", "gemini")
    repo.land({"src/stats.py": ""})
    repo.git("clone", "-q", f"{repo.path}.git", tmp_path / "clone")
    Repo(tmp_path / "clone").write({"src/stats.py": BAD})
    assert relayed_stop(repo, "gemini", tmp_path / "clone/src") == ""
    assert relayed_stop(repo, "gemini", tmp_path) == ""
    assert "do nothing here" in run_here(repo, "uninstall", "-t", "gemini")[1]
    assert relayed_stop(repo, "gemini", repo.path / "src") == ""
    assert not model.requests


def test_personal_settings_with_comments_are_left_and_the_entries_shown(repo):
    Repo(Path.home()).write({".gemini/settings.json": "// mine\n{}"})
    code, output, _ = run_here(repo, "install", "-t", "gemini")
    assert code == 0
    assert "only when started in the repository's root" in output
    assert "agent-relay gemini agent-stop" in output
    assert personal_file(repo, "gemini").read_text() == "// mine\n{}"


def test_claudes_other_personal_settings_stay(repo):
    mine = json.dumps({"permissions": {"allow": ["Read"]}}, indent=2) + "\n"
    repo.write({".claude/settings.local.json": mine})
    run_here(repo, "install", "-t", "claude")
    run_here(repo, "uninstall", "-t", "claude")
    assert personal_file(repo, "claude").read_text() == mine
