"""Identify a secret without revealing it.

Decisions are stored with the fingerprints of the secrets that they cover. What is hashed is
therefore a stored format, and must not follow changes in what is masked.
"""

import hashlib
import re

from judge_hook.secrets.records import Secret

_NAME = r"(?i:passw(?:or)?d|secret(?:_?key)?|token|api[_-]?key)"
_BARE = r"([\w+/][\w+/=!@#%^*.~-]{11,999}+)"
# Where a token is only part of such a value, the whole value is hashed.
_VALUES = (
    rf"""{_NAME}["']?[ \t]{{0,4}}(?::=|=>|[:=])[ \t]{{0,4}}["'](?=[^\s"']{{0,200}}\d)"""
    r"""([^\s"'$<{\[][^\s"']{7,199}+)["']""",
    rf"""(?a)(?:{_NAME}(?:>|[ \t]{{0,4}}[:=][ \t]{{0,4}})|ACCESS_KEY=){_BARE}(?=[\s;&"'`]|</|$)""",
    rf"""(?a)(?:Bearer|Basic) {_BARE}(?=[\s"'`]|$)""",
    r"""://[^\s:/@"']{0,64}+:([^\s/@"']{3,128}+)@""",
)
_REACH = 1100


def fingerprint(secret: Secret, text: str) -> str:
    """The fingerprint of a secret that was found in `text`."""
    start = text.find(secret.value, secret.start, secret.end)
    if start < 0:  # it was encoded
        return digest(secret.value)
    end = start + len(secret.value)
    first, last = start, end
    for pattern in _VALUES:
        for match in re.compile(pattern).finditer(text, max(start - _REACH, 0), end + _REACH):
            if match.start(1) < end and match.end(1) > start:
                first, last = min(first, match.start(1)), max(last, match.end(1))
    return digest(text[first:last])


def digest(value: str) -> str:
    """A short hash of a value."""
    return hashlib.sha256(value.encode(errors="replace")).hexdigest()[:16]
