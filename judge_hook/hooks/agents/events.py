"""What Claude Code, Codex, Gemini CLI and Cursor tell a hook, and the replies that they understand."""

import json
import re
from typing import Any, NamedTuple

from judge_hook.core.errors import JudgeError
from judge_hook.core.text import decode

# These background tasks end and wake the agent. A shell task may be a server that never ends.
_AWAITED_TASKS = ("subagent", "workflow")


class Reply(NamedTuple):
    """Judge's reply when the agent tries to stop: a text for the person and one for the agent."""

    to_person: str = ""
    to_agent: str = ""  # any text here sends the agent back


class Event(NamedTuple):
    """One call of a hook by an agent."""

    session: str = ""
    folder: str = "."
    prompt: str = ""
    closing_words: str = ""  # the agent's last message; Cursor leaves it to the transcript
    transcript: str = ""  # a path
    finished: bool = True  # False if the agent was aborted, has failed or waits for its subagents
    # Cursor also runs Claude Code's hooks, so the event tells the dialect, and not the settings file.
    from_cursor: bool = False

    def answer(self, reply: Reply) -> str:
        """The reply as the JSON that this agent reads.

        Codex refuses unknown keys and an empty reason. Cursor has no field for the person.
        """
        if self.from_cursor:
            fields = {"followup_message": reply.to_agent}
        else:
            decision = "block" if reply.to_agent else ""
            fields = {"decision": decision, "reason": reply.to_agent, "systemMessage": reply.to_person}
        return json.dumps({name: value for name, value in fields.items() if value})


def parse_event(data: bytes) -> Event:
    """Read a hook's standard input. A field that is missing, or of another type, counts as empty."""
    try:
        fields = json.loads(decode(data).lstrip("\ufeff"))  # Cursor on Windows sends two byte-order marks
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise JudgeError("standard input is not the JSON object that an agent sends to its hooks")

    has_failed = _text(fields, "status") in ("aborted", "error")
    is_waiting = any(map(_is_awaited, _items(fields, "background_tasks")))
    return Event(
        session=_text(fields, "conversation_id") or _text(fields, "session_id"),
        folder=_text(fields, "cwd") or _cursors_folder(fields),
        prompt=_text(fields, "prompt"),
        closing_words=_text(fields, "last_assistant_message") or _text(fields, "prompt_response"),
        transcript=_text(fields, "transcript_path"),
        finished=not has_failed and not is_waiting,
        from_cursor="conversation_id" in fields or "loop_count" in fields,
    )


def _cursors_folder(fields: dict[str, Any]) -> str:
    """The workspace root in Cursor's event, or the current folder unless there is exactly one root."""
    roots = _items(fields, "workspace_roots")
    if len(roots) != 1:
        return "."
    return re.sub(r"^/(?=[A-Za-z]:/)", "", str(roots[0])) or "."  # on Windows it sends /C:/path


def _is_awaited(task: object) -> bool:
    return isinstance(task, dict) and task.get("type") in _AWAITED_TASKS and task.get("status") == "running"


def _text(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def _items(fields: dict[str, Any], name: str) -> list[object]:
    value = fields.get(name)
    return value if isinstance(value, list) else []
