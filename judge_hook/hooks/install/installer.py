"""Installs or removes one hook, in whichever way this repository runs its hooks."""

from collections.abc import Sequence

from judge_hook.core.programs import GIT_COMMAND
from judge_hook.core.text import printable
from judge_hook.git.repository import Repository
from judge_hook.hooks.install import (
    GIT_HOOKS,
    husky,
    lefthook,
    pre_commit_config,
    scripts,
    standby,
    worktrees,
)
from judge_hook.hooks.install.agents import install_agent, installed_agents, uninstall_agent
from judge_hook.hooks.install.folders import configured_folder, hooks_folder, is_lefthooks
from judge_hook.hooks.install.launcher import remove_alias, set_alias
from judge_hook.store.user_file import UserFile


def install(repository: Repository, hook_type: str) -> list[str]:
    """Install a git hook or an agent's hooks, and return what was done, for the user."""
    # Beside `judge-local`, no other hook may send code to another model.
    options = ["--local"] if pre_commit_config.uses_local_hook(repository.root) else []
    if hook_type in GIT_HOOKS:
        done = _install_git_hook(repository, hook_type, options)
    else:
        done = install_agent(repository, hook_type, options)
    if _needs_alias(repository):
        set_alias(repository)
    return done


def uninstall(repository: Repository, hook_types: Sequence[str]) -> list[str]:
    """Remove these hooks, and return what was done and what is left, for the user."""
    done = []
    for hook_type in hook_types:
        if hook_type in GIT_HOOKS:
            done += _uninstall_git_hook(repository, hook_type)
        else:
            done += uninstall_agent(repository, hook_type)

    git_hooks = [hook for hook in GIT_HOOKS if _has_git_hook(repository, hook)]
    if not git_hooks:
        lefthook.stop_watching(repository)
    if not _needs_alias(repository):
        remove_alias(repository)
    left = [name for name in [*git_hooks, *installed_agents(repository)] if name not in hook_types]
    if left:
        done.append(f"still installed: {', '.join(left)}; name them with --hook-type to remove them")
    return done


def say(*lines: str) -> None:
    """Tell the user what was done."""
    for line in lines:
        print(f"judge: {printable(line)}", flush=True)


def _install_git_hook(repository: Repository, hook: str, options: Sequence[str]) -> list[str]:
    done = []
    if script := husky.husky_script(repository, hook):
        done.append(husky.add_call(script, hook, options))
    if not husky.runs_hooks(repository):
        done += _install_without_husky(repository, hook, options)
    if worktrees.needs_linked_hook(repository):
        worktrees.add_linked_hook(repository, hook, options)
    return done


def _install_without_husky(repository: Repository, hook: str, options: Sequence[str]) -> list[str]:
    done = []
    uses_lefthook = bool(lefthook.find_configs(repository.root))
    if uses_lefthook:
        done.append(lefthook.add_entry(repository, hook, options))
    # Until lefthook has installed its own hook, only Judge's script can run Judge.
    if not (uses_lefthook and is_lefthooks(hooks_folder(repository) / hook)):
        done.append(scripts.install_script(repository, hook, options))
    if hook == "pre-push":
        lefthook.watch_for_lefthook(repository)
        if not configured_folder(repository):
            standby.add_standby(repository, options)
    return done


def _uninstall_git_hook(repository: Repository, hook: str) -> list[str]:
    worktrees.remove_linked_hook(repository, hook)
    done = lefthook.remove_entry(repository, hook)
    if script := husky.husky_script(repository, hook):
        done.append(husky.remove_call(script))
    if removed := scripts.uninstall_script(repository, hook):
        done.append(removed)
    if hook == "pre-push":
        standby.remove_standby(repository)
    if not done:
        done.append(f"no {hook} hook of Judge's is installed")
    for hook_id in pre_commit_config.listed_for(repository.root, hook):
        config = pre_commit_config.FILE
        done.append(f"pre-commit may still run Judge: remove the hook `{hook_id}` from {config}")
    return done


def _has_git_hook(repository: Repository, hook: str) -> bool:
    return scripts.is_installed(repository, hook) or _runs_through_manager(repository, hook)


def _runs_through_manager(repository: Repository, hook: str) -> bool:
    """Whether husky or lefthook has an entry for Judge."""
    script = husky.husky_script(repository, hook)
    return bool((script and husky.calls_judge(script)) or lefthook.find_entry(repository.root, hook))


def _needs_alias(repository: Repository) -> bool:
    """Whether any of the repository's files calls `git judge-hook`."""
    if installed_agents(repository):
        return True
    if GIT_COMMAND in UserFile(repository.root, pre_commit_config.FILE).text:
        return True
    return any(_runs_through_manager(repository, hook) for hook in GIT_HOOKS)
