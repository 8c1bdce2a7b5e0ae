"""Installing Judge in a coding agent: entries in its settings, and the git alias that they call."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from judge_hook.git.repository import Repository
from judge_hook.hooks.agents.settings import AGENTS, SettingsFile
from judge_hook.hooks.install.husky import husky_script
from judge_hook.hooks.install.pre_commit_config import listed_hooks

ALIAS = "alias.judge-hook"
# Exit 1 is the one failure that no agent takes for an order to go on.
_ALIAS = (
    "!test -x {python} || {{ echo judge: error: {python} is gone: install judge-hook again >&2; exit 1; }}; "
    "{python} -P -m judge_hook"
)


def set_alias(repository: Repository) -> None:
    """Makes `git judge-hook` run this installation, in this clone, whatever is on the caller's PATH."""
    alias = _ALIAS.format(python=shlex.quote(Path(sys.executable).as_posix()))
    if repository.setting(ALIAS) != alias:
        repository.run("config", "--local", ALIAS, alias)


def installed_agents(repository: Repository) -> list[str]:
    return [name for name, agent in AGENTS.items() if SettingsFile(repository.root, agent).mentions_judge]


def install_agent(repository: Repository, name: str, options: Sequence[str] = ()) -> str:
    """Returns what was done, for the user."""
    agent = AGENTS[name]
    added = SettingsFile(repository.root, agent).add(options)
    set_alias(repository)
    if not added:
        return f"the hooks for {agent.title} are in {agent.file}"
    return f"added the hooks for {agent.title} to {agent.file}; in {agent.title}, {agent.to_enable}"


def uninstall_agent(repository: Repository, name: str) -> str:
    agent = AGENTS[name]
    removed = SettingsFile(repository.root, agent).remove()
    others = installed_agents(repository) or listed_hooks(repository.root)
    if not others and not husky_script(repository, "pre-push"):
        repository.run("config", "--local", "--unset-all", ALIAS, ok=(0, 5))
    return f"removed Judge's hooks from {agent.file}" if removed else f"{agent.file} has no hook of Judge's"
