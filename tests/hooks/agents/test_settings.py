import json
import sys

import pytest

from support.scripted_agent import CONTRACTS, run_here

CLAUDE = ".claude/settings.json"


@pytest.mark.parametrize("name", CONTRACTS)
def test_install_twice_and_uninstall_leave_nothing(repo, name):
    path = repo.path / CONTRACTS[name][0]
    run_here(repo, "install", "-t", name)
    first = path.read_text()
    run_here(repo, "install", "-t", name)
    assert path.read_text() == first
    assert sys.prefix not in first
    assert ('"timeout": 1800000' in first) == (name == "gemini")
    assert ('"version": 1' in first) == (name == "cursor")
    run_here(repo, "uninstall", "-t", name)
    assert not repo.git("status", "--porcelain")
    assert "judge" not in repo.git("config", "--local", "--get-regexp", "^(alias|core)")


@pytest.mark.posix
@pytest.mark.parametrize(("indent", "line_end"), [(2, "\n"), (4, "\r\n"), ("\t", "\n")])
def test_the_users_settings_stay_as_they_were_saved(repo, indent, line_end):
    mine = {"hooks": [{"type": "command", "command": "make lint"}]}
    settings = {"language": "中文", "hooks": {"Stop": [mine], "PreToolUse": []}, "env": {}}
    saved = (json.dumps(settings, indent=indent, ensure_ascii=False) + "\n").replace("\n", line_end).encode()
    repo.write({"shared.json": saved})
    (repo.path / "shared.json").chmod(0o600)
    (repo.path / ".claude").mkdir()
    (path := repo.path / CLAUDE).symlink_to("../shared.json")
    run_here(repo, "install", "-t", "claude")
    assert json.loads(path.read_bytes())["hooks"]["Stop"][0] == mine
    assert b"agent-stop" in path.read_bytes()
    run_here(repo, "uninstall", "-t", "claude")
    assert path.read_bytes() == saved
    assert path.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_tuned_entry_is_kept_and_its_neighbour_outlives_it(repo):
    hooks = [{"command": "judge-hook hook agent-stop --model local"}, {"command": "say done"}]
    repo.write({CLAUDE: "\ufeff" + json.dumps({"hooks": {"Stop": [{"hooks": hooks}]}})})
    run_here(repo, "install", "-t", "claude")
    assert json.loads((repo.path / CLAUDE).read_text())["hooks"]["Stop"] == [{"hooks": hooks}]
    run_here(repo, "uninstall", "-t", "claude")
    assert json.loads((repo.path / CLAUDE).read_text()) == {"hooks": {"Stop": [{"hooks": hooks[1:]}]}}


@pytest.mark.parametrize(
    "saved",
    [
        b'{\n// mine\n"a": 1}',
        b"[]",
        b'{"hooks": []}',
        b'{"hooks": {"Stop": {}}}',
        b'{"a": 1, "a": 2}',
        b'{"\xe9": 1}',
    ],
)
def test_what_cannot_be_kept_is_refused_and_left(repo, saved):
    repo.write({CLAUDE: saved})
    code, _, errors = run_here(repo, "install", "-t", "claude")
    assert code == 3
    assert f"{CLAUDE} " in errors
    assert (repo.path / CLAUDE).read_bytes() == saved


@pytest.mark.posix
def test_a_link_out_of_the_repository_is_not_followed(repo, tmp_path):
    (repo.path / ".claude").symlink_to(tmp_path)
    assert "outside the repository" in run_here(repo, "install", "-t", "claude")[2]
    assert not (tmp_path / "settings.json").exists()


def test_entries_added_by_hand_to_a_file_with_comments_count(repo):
    repo.write({CLAUDE: "// mine\n{}"})
    entries = run_here(repo, "install", "-t", "claude")[2].partition("by hand: ")[2]
    repo.write({CLAUDE: f'// mine\n{{"hooks": {entries}}}'})
    assert run_here(repo, "install", "-t", "claude")[0] == 0
    assert repo.git("config", "alias.judge-hook")


def test_the_alias_stays_while_another_agent_needs_it(repo):
    run_here(repo, "install", "-t", "claude", "-t", "codex")
    run_here(repo, "uninstall", "-t", "claude")
    assert repo.git("judge-hook", "--version").startswith("judge-hook ")


def test_a_removed_installation_fails_without_blocking(repo, monkeypatch, system_programs):
    monkeypatch.setattr(sys, "executable", "/gone/it's python")
    run_here(repo, "install", "-t", "gemini")
    done = repo.run("git", "judge-hook", "hook", "agent-stop", env={"PATH": str(system_programs)})
    assert done.returncode == 1
    assert "it's python is gone" in done.stderr
