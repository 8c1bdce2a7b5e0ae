"""Will anything call Judge, and can it start?"""

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from judge_hook.cli.install import GIT_HOOKS
from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import own_command
from judge_hook.git.repository import Repository
from judge_hook.hooks.agents.settings import AGENTS, COMMAND, SettingsFile
from judge_hook.hooks.install.agents import installed_agents
from judge_hook.hooks.install.husky import calls_judge, husky_script
from judge_hook.hooks.install.pre_commit_config import FILE, HOOK_IDS, listed_hooks
from judge_hook.hooks.install.scripts import hook_path, is_installed, runs_pre_commit
from judge_hook.onboarding.checks import Check
from judge_hook.store.user_file import UserFile


def check_hooks(repository: Repository) -> Iterator[Check]:
    checks = [check for hook in GIT_HOOKS if (check := _check_git_hook(repository, hook))]
    checks += [_check_agent(repository, name) for name in installed_agents(repository)]
    if not any(check.subject == "pre-push" for check in checks):
        message = "no hook is installed, so pushes are not judged"
        yield Check("warning" if checks else "fault", "pre-push", message, _install("pre-push"))
    yield from checks


def _install(hook_type: str) -> str:
    return f"{own_command()} install --hook-type {hook_type}"


def _check_git_hook(repository: Repository, hook: str) -> Check | None:
    if (script := husky_script(repository, hook)) and calls_judge(script):
        if COMMAND in script.text and not _starts(repository):
            return Check(
                "fault", hook, f"{script.name} calls `{COMMAND}`, which does not start", _install(hook)
            )
        return Check("ok", hook, f"run by husky, from {script.name}")
    path = hook_path(repository, hook)
    listed = not listed_hooks(repository.root).isdisjoint(HOOK_IDS[hook])
    through_pre_commit = listed and runs_pre_commit(repository, hook)
    if through_pre_commit and COMMAND in UserFile(repository.root, FILE).text and not _starts(repository):
        return Check("fault", hook, f"{FILE} calls `{COMMAND}`, which does not start", _install(hook))
    if is_installed(repository, hook):
        if not os.access(path, os.X_OK):
            return Check("fault", hook, f"{path} is not executable, so git skips it", _install(hook))
        if not _finds_judge(path):
            return Check("fault", hook, f"{path} calls an installation that is gone", _install(hook))
        return Check("ok", hook, str(path))
    if through_pre_commit and hook == "pre-push":
        message = "pre-commit runs Judge, but shows it only one branch of a push of several"
        return Check("warning", hook, message, _install(hook))
    if through_pre_commit:
        return Check("ok", hook, "run by pre-commit")
    if listed:
        return Check("fault", hook, f"{FILE} lists Judge, but git has no hook that runs it", _install(hook))
    if path.is_file() and f"judge-hook hook {hook}".encode() in path.read_bytes():
        return Check("ok", hook, f"your own {path} calls Judge")
    return None


def _finds_judge(script: Path) -> bool:
    named = re.search(r"^python=(.*)", os.fsdecode(script.read_bytes()), re.M)
    return bool((named and os.access(shlex.split(named[1])[0], os.X_OK)) or shutil.which("judge-hook"))


def _starts(repository: Repository) -> bool:
    try:
        return repository.text("judge-hook", "--version").startswith("judge-hook")
    except JudgeError:
        return False


def _check_agent(repository: Repository, name: str) -> Check:
    agent = AGENTS[name]
    try:
        missing = SettingsFile(repository.root, agent).missing_events()
    except JudgeError as error:
        return Check("warning", name, f"cannot check it: {error}", f"make sure that {agent.title} reads it")
    if agent.stop_event in missing:
        return Check("fault", name, f"{agent.file} has no {agent.stop_event} hook of Judge's", _install(name))
    if COMMAND in UserFile(repository.root, agent.file).text and not _starts(repository):
        return Check("fault", name, f"{agent.file} calls `{COMMAND}`, which does not start", _install(name))
    if missing:
        message = f"without a {agent.start_event} hook, your own unpushed work is taken for the agent's"
        return Check("warning", name, message, _install(name))
    return Check("ok", name, agent.file)
