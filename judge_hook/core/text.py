"""Turn bytes into text, and make text safe to show."""

import codecs
import re
from collections.abc import Sequence

from judge_hook.core.errors import JudgeError

UTF8 = "utf-8-sig"  # with or without a byte-order mark
LOST_BYTE = "\ufffd"  # what a byte becomes that its encoding does not allow
_LARGE_FILE_BYTES = 8 * 2**20
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_DECLARATION = rb"(?i)(?:coding|charset)\s?[:= ]\s?[\"']?([\w.-]{3,20})"


def encoding_of(start: bytes) -> str:
    """Name the encoding that a file's first four bytes announce. Without a mark it is UTF-8."""
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return UTF8


def decode(data: bytes, errors: str = "replace") -> str:
    """Turn a file's bytes into text."""
    return data.decode(encoding_of(data), errors)


def decode_exactly(data: bytes, source: str) -> str:
    """Decode what the user wrote to Judge, where a lost letter would change the meaning."""
    try:
        return decode(data, "strict")
    except UnicodeDecodeError:
        line = decode(data).partition(LOST_BYTE)[0].count("\n") + 1
        raise JudgeError(f"{source} is not UTF-8 (see line {line}); save it as UTF-8") from None


def decode_source(data: bytes) -> str:
    """Decode a file of the repository, obeying a declaration such as `coding: latin-1`.

    An encoding that is not declared is never guessed: its letters become `LOST_BYTE`.
    """
    if is_mixed_utf16(data):
        return data.replace(b"\0", b"").decode(UTF8, "replace")
    text = decode(data)
    declaration = re.search(_DECLARATION, data[:500]) if LOST_BYTE in text else None
    if not declaration:
        return text
    try:
        declared = data.decode(declaration[1].decode())
    except (LookupError, ValueError):
        return text
    # An encoding that garbles its own declaration would hide the code as well.
    return encodable(declared) if declaration[0].decode() in declared else text


def decode_for_scan(data: bytes) -> str:
    """Decode a file for the secret scan. In a very large one, each byte past ASCII becomes "?".

    A single emoji would otherwise make the text, and each copy of it, four times as large.
    """
    if len(data) > _LARGE_FILE_BYTES and encoding_of(data) == UTF8:
        return data.translate(bytes(range(128)) + b"?" * 128).decode()
    return decode(data)


def is_mixed_utf16(data: bytes) -> bool:
    """Say whether a UTF-16 file also holds 8-bit lines, as after appending from a shell."""
    if encoding_of(data) == UTF8:
        return False
    return bool(re.search(rb"[ -~]{40}|\n[ -~]{8,39}+\r?\n", data))


def encodable(text: str) -> str:
    """Replace the lone surrogates that file names, arguments and JSON can hold."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def printable(text: str) -> str:
    """Make text into one line that cannot move a cursor, reorder itself or act as a workflow command."""
    escaped = _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], encodable(text))
    return escaped.replace("##[", "## [")


def shorten(text: str, limit: int) -> str:
    """Cut text to `limit` characters, ending in dots if it was longer."""
    return text if len(text) <= limit else text[: limit - 3] + "..."


def one_line(text: str, limit: int) -> str:
    """Join text into one line of at most `limit` characters."""
    return shorten(" ".join(text.split()), limit)


def plural(count: int, noun: str) -> str:
    """Write a count with its noun, as in "1 file" and "2,000 files"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_of(items: Sequence[str], most: int) -> list[str]:
    """Take the first items of a list, and then say how many more there are."""
    more = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return [*items[:most], *more]
