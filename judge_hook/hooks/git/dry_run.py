"""Git does not tell its hook about `--dry-run`, so that is read from git's own command line."""

import os
import re
import subprocess

from judge_hook.core.programs import find_program

_GENERATIONS = 8  # hook managers put a few processes in between
_PUSH = re.compile(r"\bgit(?: -.*?)? push\b(.*)")
_DRY_RUN = re.compile(r"--dr(?:y(?:-(?:r(?:un?)?)?)?)?|-[dfquv46]*n[dfnquv46]*")


def is_dry_run() -> bool:
    """False where there is no `ps` to ask, as on Windows."""
    if "GIT_EXEC_PATH" not in os.environ or not (ps := find_program("ps")):  # git sets it for its hooks
        return False
    process = str(os.getppid())
    for _generation in range(_GENERATIONS):
        asked = [ps, "-ww", "-o", "ppid=", "-o", "args=", "-p", process]
        listed = subprocess.run(asked, capture_output=True).stdout.decode(errors="replace")
        process, _, command = listed.strip().partition(" ")
        if push := _PUSH.search(command):
            return any(map(_DRY_RUN.fullmatch, push[1].split()))
    return False
