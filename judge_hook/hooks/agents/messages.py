"""The user's messages: what was really typed, and where a transcript holds it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from judge_hook.secrets.masking import mask

SENT_BACK = "Judge, this repository's quality gate, did not accept your work"
MAX_MESSAGE_CHARS = 30_000
_CUT = "\n[the middle of this long message is left out]\n"
_MAX_TRANSCRIPT_BYTES = 64 * 2**20
_NOT_TYPED = (SENT_BACK, "Stop hook feedback:", "[Request interrupted", "# AGENTS.md instructions")
# Agents wrap their notices in tags such as <task-notification> and <environment_context>.
_NOTICE = re.compile(r"<([a-z]+(?:[-_][a-z]+)+|skill)[ >]")
_USER_ENTRIES = ("user", "user_message", "UserMessage")
_INJECTED = ("isMeta", "isSidechain", "isCompactSummary")


def typed_by_user(text: str) -> str:
    """The user's own words, masked and bounded; empty if a program wrote the text."""
    if query := _inside("user_query", text):
        text = query
    elif text.lstrip().startswith("<command-") and (command := _inside("command-name", text)):
        text = f"{command} {_inside('command-args', text)}"
    text = text.strip()
    if text.startswith(_NOT_TYPED) or ((tag := _NOTICE.match(text)) and _is_all_tags(text, tag[1])):
        return ""
    if len(text) > 10 * MAX_MESSAGE_CHARS:  # far from the cut below, so that no half of a token is kept
        text = text[: 5 * MAX_MESSAGE_CHARS] + "\n" + text[-5 * MAX_MESSAGE_CHARS :]
    text, half = mask(text), MAX_MESSAGE_CHARS // 2
    return text if len(text) <= MAX_MESSAGE_CHARS else text[:half] + _CUT + text[-half:]


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]


def _is_all_tags(text: str, first: str) -> bool:
    return f"</{first}>" in text and (text.endswith(">") or first == "task-notification")


def read_transcript(path: str, most: int) -> list[str]:
    """The user's last messages, oldest first. Formats change, so what is not understood is skipped."""
    try:
        if not (file := Path(path).expanduser()).is_file():
            return []
        with file.open("rb") as stream:
            stream.seek(max(file.stat().st_size - _MAX_TRANSCRIPT_BYTES, 0))
            lines = stream.read(_MAX_TRANSCRIPT_BYTES).split(b"\n")
    except (OSError, ValueError, RuntimeError):
        return []
    messages: list[str] = []
    for line in reversed(lines):
        if len(messages) == most:
            break
        if (b'"user' in line or b'"UserMessage"' in line) and b'"tool_result"' not in line:
            message = "\n".join(filter(None, map(typed_by_user, _user_texts(line))))
            if message and message not in messages[-1:]:  # Codex records each one twice
                messages.append(message)
    return messages[::-1]


def _user_texts(line: bytes) -> Iterator[str]:
    try:
        body = json.loads(line)
    except (ValueError, RecursionError):
        return
    if not isinstance(body, dict) or any(map(body.get, _INJECTED)):
        return
    for wrapper in ("payload", "item"):  # Codex
        body = inner if isinstance(inner := body.get(wrapper), dict) else body
    if body.get("role") != "user" and body.get("type") not in _USER_ENTRIES:
        return
    content = body.get("content") or body.get("message")
    if isinstance(content, dict):  # Claude Code, Cursor
        content = content.get("content")
    for part in content if isinstance(content, list) else [content]:
        if isinstance(text := part.get("text") if isinstance(part, dict) else part, str):
            yield text
