"""Runs the repository's hooks for an agent that was started in a subfolder.

Claude Code and Gemini CLI read the team's settings only from the folder that they start in. So
`install` also puts `hook agent-relay` into a personal file that they read everywhere. The relay
takes its options from the team's entry, and does nothing where the agent runs that entry itself.
"""

import json
import os
import re
import shlex
from itertools import takewhile
from pathlib import Path

from judge_hook.core.errors import JudgeError
from judge_hook.hooks.agents.catalog import AGENTS, Agent
from judge_hook.hooks.agents.settings import HOOK_CALL
from judge_hook.store.user_file import UserFile

# Found in the text, since the file may have comments that the agent allows and JSON does not.
_COMMAND = re.compile(r'"command"\s*:\s*("(?:[^"\\]|\\.)*")')
_COMMENT_LINE = re.compile(r"^[ \t]*//.*", re.M)


def relayed_options(name: str, hook: str) -> list[str] | None:
    """Move to the work tree's root, and return the options of the team's entry for this hook.

    Returns None if there is no such entry, or the agent has found it.
    """
    agent = AGENTS[name]
    # Git starts an alias in the root, and names the folder that it came from in GIT_PREFIX.
    started_in = os.environ.get(f"{name.upper()}_PROJECT_DIR") or os.environ.get("GIT_PREFIX", "")
    folder = Path(started_in).resolve()
    if _options_in(folder, agent, hook) is not None:
        return None
    from judge_hook.git.snapshot import WorkTree

    work_tree = WorkTree.find(folder)
    if not work_tree:
        return None
    # A new linked work tree lacks settings that are not committed yet.
    for root in (work_tree.root, work_tree.common_dir.parent):
        options = _options_in(root, agent, hook)
        if options is not None:
            os.chdir(work_tree.root)
            return options
    return None


def _options_in(folder: Path, agent: Agent, hook: str) -> list[str] | None:
    text = _COMMENT_LINE.sub("", UserFile(folder, agent.file).text)
    for quoted in _COMMAND.findall(text):
        call = HOOK_CALL.search(quoted)
        if not call or call[1] != hook:
            continue
        try:
            return _leading_words(json.loads(f'"{quoted[call.end() :]}'))
        except ValueError as error:
            raise JudgeError(f"cannot read Judge's command in {agent.file}: {error}") from None
    return None


def _leading_words(shell_code: str) -> list[str]:
    """The words before the first shell operator, such as `&&` or `2>`."""
    words = takewhile(lambda word: not re.match(r"\d?[<>|&;]", word), shlex.split(shell_code))
    return [os.path.expandvars(word) for word in words]
