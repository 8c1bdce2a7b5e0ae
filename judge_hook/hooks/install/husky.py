"""Husky rewrites its hooks on every `npm install`, so Judge goes into the script that the team commits."""

import re
from pathlib import Path

from judge_hook.git.repository import Repository
from judge_hook.hooks.agents.settings import COMMAND
from judge_hook.store.user_file import UserFile

_BEGIN, _END = "# judge-hook: begin\n", "# judge-hook: end\n"
_OURS = re.compile(f"{_BEGIN}.*?{_END}", re.S)
_PREAMBLE = re.compile(r"(?:#!.*\n|.*husky\.sh.*\n)*")
_ENDING = re.compile(r"^(?=(?:exec +[^\s\d<>]|exit\b))|\Z", re.M)
_SHEBANG = "#!/usr/bin/env sh\n"
# The refs come on standard input, which the lines after Judge's may need too.
_PUSH = """\
refs=$(cat)
if [ -n "$refs" ]; then
  printf '%s\\n' "$refs" | {call} "$@" || exit
  exec <<REFS
$refs
REFS
fi
"""


def husky_script(repository: Repository, hook: str) -> UserFile | None:
    """None unless husky runs this repository's hooks."""
    folder = Path(repository.text("rev-parse", "--git-path", "hooks"))
    folder = folder.parent if folder.name == "_" else folder
    return UserFile(repository.root, (folder / hook).as_posix()) if folder.name == ".husky" else None


def calls_judge(script: UserFile) -> bool:
    return "judge-hook hook " in script.text


def add_call(script: UserFile, hook: str, options: list[str]) -> str:
    """Returns what was done, for the user."""
    if calls_judge(script):
        return f"the {hook} hook is in {script.name}"
    call = " ".join([COMMAND, "hook", hook, *options])
    text = (script.text or _SHEBANG).removesuffix("\n") + "\n"
    if hook == "pre-push":  # first, since a later line may upload
        script.write(
            _PREAMBLE.sub(lambda top: f"{top[0]}{_BEGIN}{_PUSH.format(call=call)}{_END}", text, count=1)
        )
    else:  # last, since an earlier line may reformat the index
        script.write(_ENDING.sub(lambda _: f"{_BEGIN}{call} || exit\n{_END}", text, count=1))
    script.path.chmod(script.path.stat().st_mode | 0o111)
    return f"added Judge to husky's {script.name}; once you commit that, teammates need Judge too"


def remove_call(script: UserFile) -> str:
    if (rest := _OURS.sub("", script.text)) == script.text:
        return f"{script.name} has no lines that `install` added"
    if rest == _SHEBANG:
        script.path.unlink()
    else:
        script.write(rest)
    return f"removed Judge from {script.name}"
