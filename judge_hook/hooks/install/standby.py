"""Keeps pushes judged after another tool has taken git's push hook away from Judge.

husky points `core.hooksPath` elsewhere, and other tools rename or overwrite the hook. From version
2.54, git also runs the hooks that its config lists, and no such tool touches those. Judge lists one
there that does nothing while its usual hook is in place. An older git ignores the setting.
"""

from collections.abc import Sequence
from pathlib import Path
from shlex import join

from judge_hook.core.errors import JudgeError
from judge_hook.git.repository import Repository
from judge_hook.hooks.install.clone import set_local, unset_local
from judge_hook.hooks.install.script_text import header
from judge_hook.hooks.install.scripts import write_script

_NAME = "judge-standby"
_SETTINGS = {
    f"hook.{_NAME}.event": "pre-push",
    # Git adds the hook's arguments at the end. The path is relative, so the clone can be moved.
    f"hook.{_NAME}.command": (
        f'script="$(git rev-parse --git-common-dir)/{_NAME}"; test ! -f "$script" || sh "$script"'
    ),
}
# pre-commit runs `pre-push.legacy`, and husky runs the script in the folder above its hooks.
_STEPS = """\
hook="$(git rev-parse --git-path hooks)/pre-push"
if [ -x "$hook" ]; then
    if grep -qs '^[^#]*judge.hook' "$hook" "$hook.legacy" "${{hook%/*}}/../pre-push"; then exit 0; fi
    if [ -e .lefthook/pre-push/judge ] || [ -e .lefthook-local/pre-push/judge ]; then
        if grep -q call_lefthook "$hook"; then exit 0; fi
    fi
fi
# Whoever deletes Judge's hook means to be rid of it.
[ -e "${{0%/*}}/hooks/pre-push" ] || exit 0
refs=$(cat)
[ -z "$refs" ] || printf '%s\\n' "$refs" | judge {arguments} "$@"
"""


def add_standby(repository: Repository, options: Sequence[str]) -> None:
    """Write the standby script, and list it in the clone's git config."""
    steps = _STEPS.format(arguments=join(["hook", "pre-push", *options]))
    write_script(_script(repository), header("pre-push") + steps)
    for name, value in _SETTINGS.items():
        set_local(repository, name, value)


def remove_standby(repository: Repository) -> None:
    """Undo `add_standby`."""
    for name in _SETTINGS:
        unset_local(repository, name)
    _script(repository).unlink(missing_ok=True)


def stands_by(repository: Repository) -> bool:
    """Whether this git would have the standby script judge a push that no other hook judges."""
    if not _script(repository).exists() or not (repository.common_dir / "hooks/pre-push").exists():
        return False
    try:
        return _NAME in repository.text("hook", "list", "pre-push").splitlines()
    except JudgeError:  # this git is too old to have the command
        return False


def _script(repository: Repository) -> Path:
    return repository.common_dir / _NAME
