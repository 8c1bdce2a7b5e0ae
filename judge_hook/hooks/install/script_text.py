"""The text of the hook scripts that Judge writes."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from judge_hook.hooks.install.folders import JUDGES_MARK
from judge_hook.hooks.install.launcher import launcher_values

# pre-commit on Windows cannot run a hook that starts with `#!/bin/sh` (pre-commit issue 1588).
SHEBANG = "#!/usr/bin/env sh\n"

_HEADER = """\
{mark}; `judge-hook uninstall --hook-type {hook}` removes it.
python={python}
judge() (
    export PYTHONPATH={pythonpath}
    if [ -x "$python" ]; then exec "$python" -P -m judge_hook "$@"; fi
    if command -v judge-hook >/dev/null; then exec judge-hook "$@"; fi
    echo "judge: error: $python is gone; install judge-hook again, or delete $0" >&2
    exit 3
)
"""
# Judge goes first, since the other hook may upload.
_PUSH = """\
refs=$(cat)
feed() {{ [ -z "$refs" ] || printf '%s\\n' "$refs"; }}
[ -z "$refs" ] || feed | judge {arguments} "$@" || exit
if [ -x "$kept" ]; then feed | {run_kept} "$@" || exit; fi

# Git LFS adds its hook only where there is none, so its upload is started from here.
uses_lfs() {{
    git config filter.lfs.clean >/dev/null || return
    [ -d "$(git rev-parse --git-common-dir)/lfs/objects" ] || git config lfs.storage >/dev/null
}}
kept_uploads() {{ [ -x "$kept" ] && grep -q '^[^#]*lfs pre-push' "$kept"; }}
if uses_lfs && ! kept_uploads; then feed | git lfs pre-push "$@"; fi
"""
# Judge goes last, since the other hook may reformat the index.
_COMMIT = """\
if [ -x "$kept" ]; then {run_kept} "$@" || exit; fi
judge {arguments} "$@"
"""
_SHELL_SHEBANG = re.compile(rb"#! ?\S*/(?:env )?((?:ba|da|z)?sh)\r?\n")


def header(hook: str) -> str:
    """The start of a script that `uninstall` of this hook removes. It defines the command `judge`."""
    return SHEBANG + _HEADER.format(mark=JUDGES_MARK, hook=hook, **launcher_values())


def steps(hook: str, options: Sequence[str], run_kept: str = '"$kept"') -> str:
    """The lines that run Judge, and the user's own hook whose path is in `$kept`."""
    template = _PUSH if hook == "pre-push" else _COMMIT
    return template.format(arguments=shlex.join(["hook", hook, *options]), run_kept=run_kept)


def plain_script(hook: str, options: Sequence[str], earlier_hook: Path) -> str:
    """Judge's script, which also runs the hook that was there as `HOOK.before-judge`."""
    find_kept = f'kept="$(dirname "$0")/{hook}.before-judge"\n'
    return header(hook) + find_kept + steps(hook, options, _command_for(hook, earlier_hook))


def python_of(script: Path) -> str | None:
    """The Python that a script of Judge's starts."""
    line = re.search(r"^python=(.+)", os.fsdecode(script.read_bytes()), re.M)
    return shlex.split(line[1])[0] if line else None


def is_outdated(script: Path) -> bool:
    """Whether the script is from an old version of Judge, which neither started LFS nor set PYTHONPATH."""
    return b"PYTHONPATH=" not in script.read_bytes()


def _command_for(hook: str, earlier_hook: Path) -> str:
    """The command that runs the earlier hook.

    Many shell hooks choose their work by their own name, so those run under the old one.
    """
    text = earlier_hook.read_bytes() if earlier_hook.is_file() else b""
    shebang = _SHELL_SHEBANG.match(text)
    if not shebang or b"BASH_SOURCE" in text:
        return '"$kept"'
    shell = shebang[1].decode()
    return f"""{shell} -c '. "$0.before-judge"' "$(dirname "$0")/{hook}\""""
