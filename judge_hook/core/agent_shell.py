"""Detect whether a coding agent runs this command, and if so have a person confirm a decision.

This slows an agent down, and no more: it can unset a variable, or skip a hook.
"""

import os
import sys

from judge_hook.core.errors import JudgeError

# What each agent sets for the commands that it runs.
_AGENTS = {
    "CLAUDECODE": "Claude Code",
    "CODEX_THREAD_ID": "Codex",
    "CODEX_SANDBOX": "Codex",
    "CODEX_CI": "Codex",
    "GEMINI_CLI": "Gemini CLI",
    "CURSOR_AGENT": "Cursor",
    "OPENCODE": "opencode",
}


def running_agent() -> str | None:
    """The name of the coding agent under which Judge runs, if there is one."""
    return next((name for variable, name in _AGENTS.items() if os.environ.get(variable)), None)


def require_terminal(action: str) -> None:
    """Under an agent, refuse the action unless there is a terminal on which a person can be asked."""
    agent = running_agent()
    if agent and not (sys.stdin and sys.stdin.isatty()):
        raise JudgeError(
            f"only a person may {action}, and {agent} runs this command. Tell the user what Judge found"
        )


def confirm_person(action: str) -> None:
    """Under an agent, go on only if a person confirms the action on the terminal."""
    require_terminal(action)
    agent = running_agent()
    if not agent:
        return
    sys.stdout.flush()
    question = f"This runs under {agent}, and only a person may {action}. If you are one, type yes: "
    print(question, end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() != "yes":
        raise JudgeError("nothing was recorded")
