"""Installs Judge in a coding agent: the entries in its settings, and the relay for subfolders."""

import os
from collections.abc import Sequence
from pathlib import Path

from judge_hook.core.errors import JudgeError
from judge_hook.git.repository import Repository
from judge_hook.hooks.agents.catalog import AGENTS, Agent
from judge_hook.hooks.agents.settings import SettingsFile, project_settings, relay_settings
from judge_hook.hooks.install.clone import keep_out_of_git, set_local, unset_local
from judge_hook.hooks.install.folders import main_root

_CLAUDES_LOCAL_FILE = ".claude/settings.local.json"
# Gemini CLI's relay is in the user's own settings, so it acts only in clones that have this setting.
_GEMINI_SWITCH = "judge.gemini"
_IF_SWITCHED_ON = f'test -z "$(git config {_GEMINI_SWITCH})" || {{command}}'
_IF_SWITCHED_ON_IN_POWERSHELL = f"if (git config {_GEMINI_SWITCH}) {{{{ {{command}} }}}}"


def installed_agents(repository: Repository) -> list[str]:
    """The names of the agents whose settings in this repository call Judge."""
    root = repository.root
    return [name for name, agent in AGENTS.items() if project_settings(root, agent).mentions_judge]


def install_agent(repository: Repository, name: str, options: Sequence[str] = ()) -> list[str]:
    """Add Judge's hooks to an agent's settings, and return what was done, for the user."""
    agent = AGENTS[name]
    if project_settings(repository.root, agent, options).add():
        done = [f"added the hooks for {agent.title} to {agent.file}; in {agent.title}, {agent.to_enable}"]
    else:
        done = [f"the hooks for {agent.title} are in {agent.file}"]
    try:
        done += _add_relay(repository, agent)
    except (JudgeError, OSError) as error:
        done.append(f"{agent.title} runs Judge only when started in the repository's root: {error}")
    return done


def uninstall_agent(repository: Repository, name: str) -> list[str]:
    """Remove Judge's hooks from an agent's settings, and return what was done, for the user."""
    agent = AGENTS[name]
    if project_settings(repository.root, agent).remove():
        done = [f"removed Judge's hooks from {agent.file}"]
    else:
        done = [f"{agent.file} has no hook of Judge's"]
    relay = _relay(repository, agent)
    if relay and name == "claude":
        relay.remove()
    if relay and name == "gemini" and repository.setting(_GEMINI_SWITCH):
        unset_local(repository, _GEMINI_SWITCH)
        done.append(f"Judge's entries in {relay.path} stay for other repositories, and do nothing here")
    return done


def misses_subfolders(repository: Repository, name: str) -> bool:
    """Whether the agent would run no hook when it is started in a subfolder."""
    if name == "gemini" and not repository.setting(_GEMINI_SWITCH):
        return True
    relay = _relay(repository, AGENTS[name])
    return relay is not None and not relay.mentions_judge


def _relay(repository: Repository, agent: Agent) -> SettingsFile | None:
    """The settings file for the relay hooks, which the agent reads when started in any subfolder.

    None if the agent reads its usual settings file there anyway.
    """
    if agent.name == "claude":
        return relay_settings(main_root(repository), _CLAUDES_LOCAL_FILE, agent)
    if agent.name == "gemini":
        home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home())
        path = (home / agent.file).resolve()  # it may link into a folder of dotfiles
        wrapper = _IF_SWITCHED_ON_IN_POWERSHELL if os.name == "nt" else _IF_SWITCHED_ON
        return relay_settings(path.parent, str(path), agent, wrapper)
    return None


def _add_relay(repository: Repository, agent: Agent) -> list[str]:
    relay = _relay(repository, agent)
    if not relay:
        return []
    if agent.name == "gemini":
        set_local(repository, _GEMINI_SWITCH, "true")
    if not relay.add():
        return []
    if agent.name == "claude":
        keep_out_of_git(repository, _CLAUDES_LOCAL_FILE)
    return [f"added two entries to {relay.path}, so that {agent.title} also runs Judge in a subfolder"]
