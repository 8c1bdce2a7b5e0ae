"""Read source that is not UTF-8 in each encoding that it may be in.

The file does not say which is right, and it matters: in Shift-JIS, GBK and Big5 the second
byte of a letter can be that of a backslash or a bracket.
"""

import re
from contextlib import suppress

from judge_hook.core.change import Files

_LEGACY_ENCODINGS = ("latin-1", "cp932", "gb18030", "big5hkscs", "cp950")
_ISO_2022_JP_SHIFT = "\x1b$B"


def is_legacy(text: str) -> bool:
    """Say whether text that was read as UTF-8 shows signs of another encoding."""
    return "\ufffd" in text or _ISO_2022_JP_SHIFT in text


def readings(text: str, files: Files | None, path: str) -> list[str]:
    """Return the file's text as decoded in each encoding that it may be in. UTF-8 gives just one text.

    In other encodings, every letter beyond ASCII becomes `x`, which is valid wherever a letter is.
    """
    if not is_legacy(text):
        return [text]
    if _ISO_2022_JP_SHIFT in text and text.isascii():
        return [_as_ascii(text.encode().decode("iso2022_jp", "replace"))]
    data = files.read(path) if files else None
    if data is None:
        # Only the decoded text is known, so the byte after a lost one may or may not be part of it.
        return [text.replace("\ufffd", "x"), re.sub(r"[^\x00-\x7f][@-~]?", "x", text)]
    found = [text.replace("\ufffd", "x")]
    for encoding in _LEGACY_ENCODINGS:
        with suppress(UnicodeDecodeError):
            found.append(data.decode(encoding))
    return list(dict.fromkeys(map(_as_ascii, found)))


def _as_ascii(text: str) -> str:
    return re.sub(r"[^\x00-\x7f]++", "x", text)
