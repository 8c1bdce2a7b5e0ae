"""Judge's lines in husky's scripts. husky rewrites git's hooks on every `npm install`."""

import re
from collections.abc import Sequence
from pathlib import Path

from judge_hook.core.programs import GIT_COMMAND
from judge_hook.git.repository import Repository
from judge_hook.hooks.install.folders import configured_folder
from judge_hook.hooks.install.script_text import SHEBANG
from judge_hook.store.user_file import UserFile

_FOLDER = ".husky"
_BEGIN = "# judge-hook: begin\n"
_END = "# judge-hook: end\n"
_OUR_LINES = re.compile(f"{_BEGIN}.*?{_END}", re.S)
_AFTER_PREAMBLE = re.compile(r"(?:#!.*\n|.*husky\.sh.*\n)*")
_BEFORE_ENDING = re.compile(r"^(?=(?:exec +[^\s\d<>]|exit\b))|\Z", re.M)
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
    """The team's script for this hook, or None if the repository does not use husky.

    In a fresh clone husky does not run the hooks yet, but it takes them at the first `npm install`.
    """
    if runs_hooks(repository):
        return UserFile(repository.root, (_scripts_folder(repository) / hook).as_posix())
    if not configured_folder(repository) and (repository.root / _FOLDER).is_dir():
        return UserFile(repository.root, f"{_FOLDER}/{hook}")
    return None


def runs_hooks(repository: Repository) -> bool:
    """Whether git looks for this repository's hooks in husky's folder."""
    return _scripts_folder(repository).name == _FOLDER


def _scripts_folder(repository: Repository) -> Path:
    folder = Path(configured_folder(repository))
    return folder.parent if folder.name == "_" else folder


def calls_judge(script: UserFile) -> bool:
    """Whether a line of the script, other than a comment, runs one of Judge's hooks."""
    return bool(re.search(r"^[^#\n]*judge-hook hook ", script.text, re.M))


def add_call(script: UserFile, hook: str, options: Sequence[str]) -> str:
    """Add Judge's lines to the script, and return what was done, for the user."""
    if calls_judge(script):
        return f"the {hook} hook is in {script.name}"
    call = " ".join([GIT_COMMAND, "hook", hook, *options])
    text = (script.text or SHEBANG).removesuffix("\n") + "\n"
    if hook == "pre-push":  # first, since a later line may upload
        lines, place = _PUSH.format(call=call), _AFTER_PREAMBLE.match(text)
    else:  # last, since an earlier line may reformat the index
        lines, place = f"{call} || exit\n", _BEFORE_ENDING.search(text)
    assert place, "both patterns match any text"
    script.write(text[: place.end()] + _BEGIN + lines + _END + text[place.end() :])
    script.path.chmod(script.path.stat().st_mode | 0o111)
    return f"added Judge to husky's {script.name}; once you commit that, teammates need Judge too"


def remove_call(script: UserFile) -> str:
    """Take Judge's lines out of the script, and return what was done, for the user."""
    rest = _OUR_LINES.sub("", script.text)
    if rest == script.text:
        return f"{script.name} has no lines that `install` added"
    if rest == SHEBANG:
        script.path.unlink()
    else:
        script.write(rest)
    return f"removed Judge from {script.name}"
