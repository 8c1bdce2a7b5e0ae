"""Identify the user who is running Judge."""

import getpass

from judge_hook.git.repository import Repository


def person(repository: Repository | None) -> str:
    """Return the user's e-mail address or name as git has it, or else their login name."""
    named = repository and (repository.setting("user.email") or repository.setting("user.name"))
    return named or getpass.getuser()
