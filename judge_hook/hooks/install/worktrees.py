"""Makes Judge run in linked work trees where `core.hooksPath` is relative.

Git reads a relative path from each work tree's root, and a new work tree lacks whatever is not
tracked there: Judge's script, or husky's `.husky/_`. So linked work trees, and only they, get a
hooks folder of Judge's. Its scripts run the work tree's own hooks as git would have, and add Judge.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from judge_hook.git.repository import Repository
from judge_hook.hooks.install import GIT_HOOKS
from judge_hook.hooks.install.clone import set_local, unset_local
from judge_hook.hooks.install.folders import LINKED_FOLDER, configured_folder, hooks_folder, is_judges
from judge_hook.hooks.install.script_text import SHEBANG, header, steps
from judge_hook.hooks.install.scripts import write_script
from judge_hook.store.files import remove_tree

_INCLUDE = "includeIf.gitdir:./worktrees/.path"
_USUAL_HOOKS = """
    applypatch-msg commit-msg post-applypatch post-checkout post-commit post-merge post-rewrite
    pre-applypatch pre-auto-gc pre-commit pre-merge-commit pre-push pre-rebase prepare-commit-msg
    sendemail-validate""".split()
# Git runs these so often that they are passed on only if the user has them.
_FREQUENT_HOOKS = ("post-index-change", "reference-transaction")
# The setting is read at each run, so that the user can still change it.
_FIND_OWN_HOOK = """\
folder=$(git config --path --get-all core.hooksPath | sed -n '\\|/{linked}/|!h; ${{x;p;}}')
kept="${{folder:-$(git rev-parse --git-common-dir)/hooks}}/{hook}"
"""
_PASS_ON = 'if [ -x "$kept" ]; then exec "$kept" "$@"; fi\n'
# husky's hook runs the script of the same name in the folder above.
_PASS_ON_IF_IT_CALLS_JUDGE = """\
if [ -x "$kept" ] && grep -qs '^[^#]*judge.hook' "$kept" "$folder/../{hook}"; then
    exec "$kept" "$@"
fi
"""


def needs_linked_hook(repository: Repository) -> bool:
    """Whether linked work trees look for hooks in another folder than the main one does."""
    configured = configured_folder(repository)
    return bool(configured) and not os.path.isabs(configured)


def has_linked_hook(repository: Repository, hook: str) -> bool:
    """Whether the hook for linked work trees is installed and active. Moving the repository disables it."""
    folder = _folder(repository)
    in_force = bool(repository.setting(_INCLUDE)) and _named_folder(repository) == folder.as_posix()
    return in_force and is_judges(folder / hook)


def add_linked_hook(repository: Repository, hook: str, options: Sequence[str]) -> None:
    """Make every linked work tree, present or future, run Judge for this hook."""
    folder, users = _folder(repository), hooks_folder(repository)
    frequent = [name for name in _FREQUENT_HOOKS if (users / name).exists()]
    for name in [*_USUAL_HOOKS, *frequent]:
        if not is_judges(folder / name):
            _write_forwarder(folder, name)
    unless_called = _PASS_ON_IF_IT_CALLS_JUDGE.format(hook=hook)
    script = header(hook) + _find_own_hook(hook) + unless_called + steps(hook, options)
    write_script(folder / hook, script)

    if _named_folder(repository) != folder.as_posix():
        repository.run("config", "--file", _config(repository), "core.hooksPath", folder.as_posix())
    set_local(repository, _INCLUDE, f"{LINKED_FOLDER}/config")


def remove_linked_hook(repository: Repository, hook: str) -> None:
    """Undo `add_linked_hook`. The folder and its setting go with Judge's last hook."""
    folder = _folder(repository)
    if not is_judges(folder / hook):
        return
    _write_forwarder(folder, hook)
    if not any(is_judges(folder / name) for name in GIT_HOOKS):
        unset_local(repository, _INCLUDE)
        remove_tree(folder.parent)


def _folder(repository: Repository) -> Path:
    return repository.common_dir / LINKED_FOLDER / "hooks"


def _config(repository: Repository) -> str:
    return str(repository.common_dir / LINKED_FOLDER / "config")


def _named_folder(repository: Repository) -> str:
    return repository.text("config", "--file", _config(repository), "core.hooksPath", ok=(0, 1))


def _find_own_hook(hook: str) -> str:
    return _FIND_OWN_HOOK.format(linked=LINKED_FOLDER, hook=hook)


def _write_forwarder(folder: Path, hook: str) -> None:
    write_script(folder / hook, SHEBANG + _find_own_hook(hook) + _PASS_ON)
