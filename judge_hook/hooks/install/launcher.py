"""How hooks start this installation of Judge, whatever their PATH and PYTHONPATH are."""

import shlex
import sys
from pathlib import Path

from judge_hook.core.errors import JudgeError
from judge_hook.core.import_path import trusted_pythonpath
from judge_hook.git.repository import Repository
from judge_hook.hooks.install.clone import set_local, unset_local

_ALIAS = "alias.judge-hook"
# Exit 1 is the one failure that no agent takes for an order to go on.
_ALIAS_COMMAND = (
    "!test -x {python} || "
    "{{ echo judge: error: {python} is gone: install judge-hook again >&2; exit 1; }}; "
    "PYTHONPATH={pythonpath} {python} -P -m judge_hook"
)


def launcher_values() -> dict[str, str]:
    """This installation's `python` and `pythonpath`, quoted for a shell.

    A hook sets PYTHONPATH itself. Its caller's may name the repository, and Python would run a
    `sitecustomize.py` from there before Judge could prevent it.
    """
    return {
        "python": shlex.quote(Path(sys.executable).as_posix()),
        "pythonpath": shlex.quote(trusted_pythonpath()),
    }


def set_alias(repository: Repository) -> None:
    """Make `git judge-hook` run this installation in this clone."""
    set_local(repository, _ALIAS, _ALIAS_COMMAND.format(**launcher_values()))


def remove_alias(repository: Repository) -> None:
    """Remove the alias that `set_alias` made."""
    unset_local(repository, _ALIAS)


def alias_is_outdated(repository: Repository) -> bool:
    """Whether the alias is from a version of Judge that obeyed the caller's PYTHONPATH."""
    alias = repository.setting(_ALIAS)
    return "-m judge_hook" in alias and "PYTHONPATH=" not in alias


def git_command_starts(repository: Repository) -> bool:
    """Whether `git judge-hook` reaches Judge, by the alias or on PATH."""
    try:
        return repository.text("judge-hook", "--version").startswith("judge-hook")
    except JudgeError:
        return False
