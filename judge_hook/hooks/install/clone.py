"""Settings that belong to one clone and are never committed."""

import os

from judge_hook.git.repository import Repository

_NO_SUCH_SETTING = 5  # the exit code of `git config --unset-all`


def set_local(repository: Repository, name: str, value: str) -> None:
    """Set a value in the clone's git config, unless it is already so."""
    if repository.setting(name) != value:
        repository.run("config", "--local", name, value)


def unset_local(repository: Repository, name: str) -> None:
    """Remove a value from the clone's git config, if it is there."""
    repository.run("config", "--local", "--unset-all", name, ok=(0, _NO_SUCH_SETTING))


def keep_out_of_git(repository: Repository, name: str) -> None:
    """Make git ignore a path of the work tree in this clone, unless it already does."""
    if repository.text("check-ignore", "--no-index", "--", name, ok=(0, 1)):
        return
    exclude = repository.common_dir / "info/exclude"
    exclude.parent.mkdir(exist_ok=True)
    with exclude.open("ab") as file:
        file.write(os.fsencode(f"\n/{name}\n"))
