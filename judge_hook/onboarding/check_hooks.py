"""Checks that something will call Judge, and that Judge can then start."""

import os
from collections.abc import Iterator
from pathlib import Path

from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import GIT_COMMAND, find_program, own_command
from judge_hook.git.repository import Repository
from judge_hook.hooks.agents.catalog import AGENTS
from judge_hook.hooks.agents.settings import project_settings
from judge_hook.hooks.install import GIT_HOOKS, husky, lefthook, pre_commit_config, standby, worktrees
from judge_hook.hooks.install.agents import installed_agents, misses_subfolders
from judge_hook.hooks.install.folders import configured_folder, hooks_folder, is_judges, is_lefthooks
from judge_hook.hooks.install.launcher import alias_is_outdated, git_command_starts
from judge_hook.hooks.install.script_text import is_outdated, python_of
from judge_hook.hooks.install.scripts import hook_path, runs_pre_commit
from judge_hook.onboarding.checks import Check, State
from judge_hook.store.user_file import UserFile


def check_hooks(repository: Repository) -> Iterator[Check]:
    """Check each git hook and each agent that is set up. A missing push hook is reported too."""
    checks = list(filter(None, (_check_git_hook(repository, hook) for hook in GIT_HOOKS)))
    checks += [_check_agent(repository, name) for name in installed_agents(repository)]
    if not any(check.subject == "pre-push" for check in checks):
        state: State = "warning" if checks else "fault"
        yield _reinstall(state, "pre-push", "no hook is installed, so pushes are not judged")
    yield from checks


def _reinstall(state: State, hook_type: str, message: str) -> Check:
    """Make a check that reports a problem, with reinstalling the hook as its fix."""
    return Check(state, hook_type, message, f"{own_command()} install --hook-type {hook_type}")


def _check_git_hook(repository: Repository, hook: str) -> Check | None:
    """Check whatever runs Judge for this hook. Returns None if nothing is meant to."""
    for check_runner in (
        _check_husky,
        _check_lefthook,
        _check_pre_commit_entry,
        _check_script,
        _check_standby,
    ):
        check = check_runner(repository, hook)
        if check:
            break
    else:
        return None
    is_linked = worktrees.has_linked_hook(repository, hook)
    if check.state == "ok" and worktrees.needs_linked_hook(repository) and not is_linked:
        message = "core.hooksPath is relative, so a linked work tree may run no hook"
        return _reinstall("warning", hook, message)
    return check


def _check_git_command(repository: Repository, hook_type: str, file: UserFile) -> Check | None:
    """Find what is wrong with `git judge-hook`, if this file calls it."""
    if GIT_COMMAND not in file.text:
        return None
    if not git_command_starts(repository):
        return _reinstall("fault", hook_type, f"{file.name} calls `{GIT_COMMAND}`, which does not start")
    if alias_is_outdated(repository):
        return _reinstall("warning", hook_type, f"an older Judge wrote the alias `{GIT_COMMAND}`")
    return None


def _check_husky(repository: Repository, hook: str) -> Check | None:
    script = husky.husky_script(repository, hook)
    if not script or not husky.runs_hooks(repository) or not husky.calls_judge(script):
        return None
    if problem := _check_git_command(repository, hook, script):
        return problem
    has_huskys_hook = (repository.root / configured_folder(repository) / hook).exists()
    if not has_huskys_hook and not repository.worktree_name:
        return Check("fault", hook, f"git has no hook that runs {script.name}", "npx husky")
    return Check("ok", hook, f"run by husky, from {script.name}")


def _check_lefthook(repository: Repository, hook: str) -> Check | None:
    if not is_lefthooks(hooks_folder(repository) / hook):
        return None
    config = lefthook.find_entry(repository.root, hook)
    if config:
        problem = _check_git_command(repository, hook, config.script(repository.root, hook))
        return problem or Check("ok", hook, f"run by lefthook, from {config.file.name}")
    if lefthook.was_displaced(repository, hook) and not _check_standby(repository, hook):
        return _reinstall("fault", hook, "lefthook has replaced Judge's hook, and has no entry for Judge")
    return None


def _check_pre_commit_entry(repository: Repository, hook: str) -> Check | None:
    """Check Judge's entry in pre-commit's config.

    If Judge's own hook script is installed too, only a problem is reported.
    """
    if not pre_commit_config.listed_for(repository.root, hook):
        return None
    config = UserFile(repository.root, pre_commit_config.FILE)
    is_run = runs_pre_commit(repository, hook)
    if is_run and (problem := _check_git_command(repository, hook, config)):
        return problem
    if is_judges(hook_path(repository, hook)):
        return None
    if is_run:
        return Check("ok", hook, "run by pre-commit")
    return _reinstall("fault", hook, f"{config.name} lists Judge, but git has no hook that runs it")


def _check_script(repository: Repository, hook: str) -> Check | None:
    path = hook_path(repository, hook)
    if not is_judges(path):
        calls_judge = path.is_file() and f"judge-hook hook {hook}".encode() in path.read_bytes()
        return Check("ok", hook, f"your own {path} calls Judge") if calls_judge else None
    if not os.access(path, os.X_OK):
        return _reinstall("fault", hook, f"{path} is not executable, so git skips it")
    if not _finds_judge(path):
        return _reinstall("fault", hook, f"{path} calls an installation that is gone")
    if is_outdated(path):
        return _reinstall("warning", hook, f"an older Judge wrote {path}")
    return Check("ok", hook, str(path))


def _check_standby(repository: Repository, hook: str) -> Check | None:
    if hook != "pre-push" or not standby.stands_by(repository):
        return None
    message = "another tool has taken Judge's hook away; only git 2.54 or later still runs Judge here"
    return _reinstall("warning", hook, message)


def _finds_judge(script: Path) -> bool:
    python = python_of(script)
    return bool((python and os.access(python, os.X_OK)) or find_program("judge-hook"))


def _check_agent(repository: Repository, name: str) -> Check:
    agent = AGENTS[name]
    try:
        missing = project_settings(repository.root, agent).missing_events()
    except JudgeError as error:
        return Check("warning", name, f"cannot check it: {error}", f"make sure that {agent.title} reads it")
    if agent.stop_event in missing:
        return _reinstall("fault", name, f"{agent.file} has no {agent.stop_event} hook of Judge's")
    if problem := _check_git_command(repository, name, UserFile(repository.root, agent.file)):
        return problem
    if missing:
        message = f"without a {agent.start_event} hook, your own unpushed work is taken for the agent's"
        return _reinstall("warning", name, message)
    if misses_subfolders(repository, name):
        return _reinstall("warning", name, f"{agent.title} runs no hook when it is started in a subfolder")
    return Check("ok", name, agent.file)
