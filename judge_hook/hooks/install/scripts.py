"""Writing and removing Judge's git hook scripts, while keeping the ones that were there."""

import os
from collections.abc import Sequence
from pathlib import Path

from judge_hook.core.errors import JudgeError
from judge_hook.git.repository import Repository
from judge_hook.hooks.install.folders import hooks_folder, is_judges, is_pre_commits, is_relay
from judge_hook.hooks.install.script_text import plain_script
from judge_hook.store.files import write_atomically


def hook_path(repository: Repository, hook: str) -> Path:
    """Where Judge's script belongs. pre-commit runs `HOOK.legacy` first, with every pushed ref."""
    path = hooks_folder(repository) / hook
    return path.with_name(f"{hook}.legacy") if is_pre_commits(path) else path


def is_installed(repository: Repository, hook: str) -> bool:
    """Whether Judge's own script is in place for this hook."""
    return is_judges(hook_path(repository, hook))


def runs_pre_commit(repository: Repository, hook: str) -> bool:
    """Whether git starts pre-commit for this hook."""
    return is_pre_commits(hooks_folder(repository) / hook)


def write_script(path: Path, text: str) -> bool:
    """Write an executable script unless it is already so. Returns whether anything changed."""
    data = os.fsencode(text)
    if path.is_file() and path.read_bytes() == data and os.access(path, os.X_OK):
        return False
    write_atomically(path, data, mode=0o777)
    return True


def install_script(repository: Repository, hook: str, options: Sequence[str] = ()) -> str:
    """Put Judge's script in place, and return what was done, for the user."""
    path = hook_path(repository, hook)
    kept = path.with_name(f"{hook}.before-judge")
    if os.path.lexists(path) and not is_judges(path) and not is_relay(path):
        _replace_users_hook(path, kept, plain_script(hook, options, path))
    elif not write_script(path, plain_script(hook, options, kept)):
        return f"the {hook} hook is in {path}"

    done = f"installed {path}"
    if path.suffix == ".legacy":
        done += ", beside pre-commit"
    if kept.exists():
        done += f"; the hook that was there still runs, as {kept.name}"
    return done


def uninstall_script(repository: Repository, hook: str) -> str | None:
    """Remove Judge's script and bring back the earlier hook. Returns what was done, if anything."""
    path = hook_path(repository, hook)
    if not is_judges(path):
        return None
    kept = path.with_name(f"{hook}.before-judge")
    if os.path.lexists(kept):
        kept.replace(path)
        return f"removed; {path} is again the hook that was there before"
    path.unlink()
    return f"removed {path}"


def _replace_users_hook(path: Path, kept: Path, script: str) -> None:
    if os.path.lexists(kept):
        raise JudgeError(f"{path} is not Judge's, and {kept.name} is taken too; remove or merge one of them")
    path.rename(kept)
    try:
        write_script(path, script)
    except OSError:
        kept.rename(path)
        raise
