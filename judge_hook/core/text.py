"""Bytes to text, and text that is safe to show."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from judge_hook.core.errors import JudgeError

UTF16_MARKS = (BOM_UTF16_LE, BOM_UTF16_BE)
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def decode(data: bytes, errors: str = "replace") -> str:
    return data.decode("utf-16" if data.startswith(UTF16_MARKS) else "utf-8-sig", errors)


def decode_exactly(data: bytes, source: str) -> str:
    """For what the user wrote to Judge, where a lost letter would change the meaning."""
    try:
        return decode(data, "strict")
    except UnicodeDecodeError:
        raise JudgeError(f"{source} is not UTF-8; save it as UTF-8") from None


def encodable(text: str) -> str:
    """Replace the lone surrogates that file names, arguments and JSON can hold."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def printable(text: str) -> str:
    """One line that cannot move a cursor, reorder itself or act as a workflow command."""
    escaped = _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], encodable(text))
    return escaped.replace("##[", "## [")


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
