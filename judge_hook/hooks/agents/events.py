"""What Claude Code, Codex, Gemini CLI and Cursor tell a hook, and the replies that they understand."""

import json
import re
from typing import NamedTuple

from judge_hook.core.errors import JudgeError
from judge_hook.core.text import decode

_HELPERS = (
    "subagent",
    "workflow",
)  # unlike a shell task, which may be a server, these end and wake the agent


class Reply(NamedTuple):
    to_person: str = ""
    to_agent: str = ""  # sends the agent back


class Event(NamedTuple):
    session: str = ""
    folder: str = "."
    prompt: str = ""
    transcript: str = ""
    finished: bool = True  # False: aborted, failed, or waiting for its helpers
    # Cursor also runs Claude Code's hooks, so the event tells the dialect, and not the settings file.
    from_cursor: bool = False

    def answer(self, reply: Reply) -> str:
        """Codex refuses unknown keys and an empty reason. Cursor has no field for the person."""
        if self.from_cursor:
            fields = {"followup_message": reply.to_agent}
        else:
            decision = "block" if reply.to_agent else ""
            fields = {"decision": decision, "reason": reply.to_agent, "systemMessage": reply.to_person}
        return json.dumps({name: value for name, value in fields.items() if value})


def parse_event(data: bytes) -> Event:
    try:
        fields = json.loads(decode(data).lstrip("\ufeff"))  # Cursor on Windows sends two byte-order marks
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise JudgeError("standard input is not the JSON object that an agent sends to its hooks")

    def text(name: str) -> str:
        return value if isinstance(value := fields.get(name), str) else ""

    def items(name: str) -> list[object]:
        return value if isinstance(value := fields.get(name), list) else []

    # Of several roots none is better than the folder that Cursor runs the hook in.
    root = str(roots[0]) if len(roots := items("workspace_roots")) == 1 else ""
    waiting = any(
        isinstance(task, dict) and task.get("type") in _HELPERS and task.get("status") == "running"
        for task in items("background_tasks")
    )
    return Event(
        session=text("conversation_id") or text("session_id"),
        folder=text("cwd") or re.sub(r"^/(?=[A-Za-z]:/)", "", root) or ".",
        prompt=text("prompt"),
        transcript=text("transcript_path"),
        finished=text("status") not in ("aborted", "error") and not waiting,
        from_cursor="conversation_id" in fields or "loop_count" in fields,
    )
