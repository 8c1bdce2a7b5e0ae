"""Finding programs on the user's machine, Judge's own among them."""

import os
import sys

# What committed files call, since it holds no path. Git finds it on PATH, or by the clone's alias.
GIT_COMMAND = "git judge-hook"


def find_program(name: str) -> str | None:
    """Find a program on PATH, but not in the current folder, where a change could have put it."""
    import shutil

    path = shutil.which(name)
    return path if path and os.path.isabs(path) else None


def own_command() -> str:
    """The command that runs Judge in the user's shell.

    Under pre-commit, `judge-hook` is on the hook's PATH but not on the user's, so this is a full path.
    """
    import shlex
    import shutil

    if "PRE_COMMIT" not in os.environ and find_program("judge-hook"):
        return "judge-hook"
    script = shutil.which("judge-hook", path=os.path.dirname(sys.executable))
    return shlex.join([script] if script else [sys.executable, "-P", "-m", "judge_hook"])
