"""Reads the user's messages and the agent's last one from a hook's event or from the transcript."""

import json
import re
from pathlib import Path
from typing import Any

SENT_BACK = "Judge, this repository's quality gate, did not accept your work"
MAX_MESSAGE_CHARS = 30_000
MAX_CLOSING_CHARS = 6000
_CUT = "\n[the middle of this long message is left out]\n"
_MAX_TRANSCRIPT_BYTES = 64 * 2**20
_NOT_TYPED = (SENT_BACK, "Stop hook feedback:", "[Request interrupted", "# AGENTS.md instructions")
# Agents wrap their notices in tags such as <task-notification> and <environment_context>.
_NOTICE = re.compile(r"<([a-z]+(?:[-_][a-z]+)+|skill)[ >]")
_ENTRY_TYPES = {"user": ("user", "user_message", "UserMessage"), "assistant": ("assistant",)}
_INJECTED = ("isMeta", "isSidechain", "isCompactSummary")


def typed_by_user(text: str) -> str:
    """The user's own words, masked and bounded. The result is empty if a program wrote the text."""
    text = _unwrapped(text).strip()
    if text.startswith(_NOT_TYPED) or _is_notice(text):
        return ""
    return _masked_within(text, MAX_MESSAGE_CHARS)


def closing_words(in_event: str, transcript: str, start: int) -> str:
    """What the agent said as it stopped, masked and bounded. The turn begins at the byte `start`."""
    return _masked_within(in_event.strip() or _last_said(transcript, start), MAX_CLOSING_CHARS)


def _last_said(transcript: str, start: int) -> str:
    """The agent's last text since the user's last message."""
    for line in reversed(transcript_bytes(transcript, start).split(b"\n")):
        if b'"assistant"' in line:
            text = "\n".join(_texts(line, "assistant")).strip()
            if text:
                return text
        if b'"user"' in line and _texts(line, "user"):
            break
    return ""


def _masked_within(text: str, limit: int) -> str:
    from judge_hook.secrets.masking import mask

    # Masking a huge text is slow. This cut is far from the final one, so no half of a token is kept.
    return _both_ends(mask(_both_ends(text, 10 * limit)), limit)


def read_transcript(path: str, most: int) -> list[str]:
    """The user's last messages, oldest first. Formats change, so what is not understood is skipped."""
    messages: list[str] = []
    for line in reversed(transcript_bytes(path).split(b"\n")):
        if len(messages) == most:
            break
        may_be_typed = (b'"user' in line or b'"UserMessage"' in line) and b'"tool_result"' not in line
        if not may_be_typed:
            continue
        message = "\n".join(filter(None, map(typed_by_user, _texts(line, "user"))))
        if message and message not in messages[-1:]:  # Codex records each one twice
            messages.append(message)
    return messages[::-1]


def transcript_size(path: str) -> int:
    """The transcript's size in bytes, or 0 if there is none."""
    try:
        file = Path(path).expanduser()
        return file.stat().st_size if file.is_file() else 0
    except (OSError, ValueError, RuntimeError):
        return 0


def transcript_bytes(path: str, start: int = 0) -> bytes:
    """The transcript from the byte `start` on, or as much of its end as the limit allows."""
    size = transcript_size(path)
    if size <= start:
        return b""
    try:
        with Path(path).expanduser().open("rb") as stream:
            stream.seek(max(start, size - _MAX_TRANSCRIPT_BYTES))
            return stream.read(_MAX_TRANSCRIPT_BYTES)
    except OSError:
        return b""


def _unwrapped(text: str) -> str:
    """The message inside the tags that Cursor puts around a query, and Claude Code around a command."""
    query = _inside("user_query", text)
    if query:
        return query
    command = _inside("command-name", text)
    if command and text.lstrip().startswith("<command-"):
        return f"{command} {_inside('command-args', text)}"
    return text


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]


def _is_notice(text: str) -> bool:
    """Whether the text is one of an agent's own notices, and not markup that the user typed."""
    opening = _NOTICE.match(text)
    if not opening or f"</{opening[1]}>" not in text:
        return False
    return text.endswith(">") or opening[1] == "task-notification"


def _both_ends(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return text[: limit // 2] + _CUT + text[-(limit // 2) :]


def _texts(line: bytes, role: str) -> list[str]:
    """The texts in a line of a transcript, if it is a message in this role."""
    entry = _entry(line, role)
    content = entry.get("content") or entry.get("message")
    if isinstance(content, dict):  # Claude Code, Cursor
        content = content.get("content")
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return [text for text in texts if isinstance(text, str)]


def _entry(line: bytes, role: str) -> dict[str, Any]:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    if not isinstance(entry, dict) or any(map(entry.get, _INJECTED)):
        return {}
    for wrapper in ("payload", "item"):  # Codex
        if isinstance(entry.get(wrapper), dict):
            entry = entry[wrapper]
    has_role = entry.get("role") == role or entry.get("type") in _ENTRY_TYPES[role]
    return dict(entry) if has_role else {}
