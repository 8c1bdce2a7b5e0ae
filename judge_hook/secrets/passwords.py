"""Find secrets of no known format by the words before them.

There are two ways. The value of a setting that is named as a password counts unless it reads as
code. And near any word about credentials, whatever looks generated counts, whatever the syntax.
"""

import re
from collections.abc import Iterator

from judge_hook.secrets.randomness import looks_random
from judge_hook.secrets.records import PASSWORD, Secret
from judge_hook.secrets.values import is_reference, string_at, word_at

_PASSWORD_WORDS = ("pass", "pwd", "pw", "secret", "psk", "identified by", "密码")
_LOGIN_WORDS = ("auth", "cred", "login", "bearer", "basic ", "securestring", "connect(", "mysql", "redis-cli")
_LOGIN_WORDS += (" -u ", "--user", "@tcp(")
# These are common in any code, so it takes more to make a secret of what follows them.
_KEY_WORDS = ("token", "key", "salt", "signature", "sig=", "session", "cookie", "client_id", "access")

_PASSWORD_NAME = (
    r"(?:pass(?:w(?:or)?d|phrase|code)|(?:(?<![a-z])|(?<=db))(?:pass|pwd?|psk)|(?<=[a-z])(?:pwd|pass(?<!bypass))"
    r"|secret(?:[_-]?(?:key|key[_-]?base))?|identified by|密码)\d?"
)
_TOKEN_NAME = r"(?:token|(?:api|access|private|auth|app|signing|encryption)[_-]?key)"
_TYPE = r"(?::[ \t]?[\w.&'\[\]<>|? ]{1,40}?|[ \t]\w{3,8}|\[\d*\])"
_OPERATOR = r"(?:=>|<-|:{0,3}=(?!=)|[?.|]{1,2}=|:(?!:)|：)"
# What leads from a name to its value: an operator, a tag's end, a `value` field, a call, or a space.
_LEAD = (
    r"""(?:["'`\]*]{0,3}+[ \t]{0,40}+"""
    rf"(?:{_TYPE}[ \t]?=(?![=>])[ \t]{{0,8}}+(?=\W)|(?P<operator>{_OPERATOR})\**+(?:[ \t]{{0,40}}+))"
    r"|(?P<tag>>)(?:<!\[cdata\[)?"
    r"""|["']?[\s,{]{1,60}+["']?(?:value|default)["']?[ \t]{0,8}[:=][ \t]?"""
    r"""|(?P<call>\(|["'],[ \t]?)(?=["'])"""
    r"|(?P<space>[ \t]{1,40}+))"
)
_SETTING = rf"(?:(?P<password>{_PASSWORD_NAME})|{_TOKEN_NAME}){_LEAD}"
_MENTION = r"(?i)pass|pwd|secret|token|key|cred|auth"
_PLAIN_NAME = r"[A-Za-z_$@:*&!\\][\w$.:>\\-]*+[?!]?|[./~][\w./-]*+|\w+://.*"
_CODE = r"[!*&@$:(\[{-]{0,3}[\w$.:>?\\-]*+[(\[{<].*"
_REACH = 300


def find_passwords(text: str, lowered: str) -> Iterator[Secret]:
    """Secrets that only their surroundings give away. Matches may overlap."""
    for start, end in _lines_with(_PASSWORD_WORDS + _LOGIN_WORDS, lowered):
        yield from find_generated(text, start, _with_next_line(text, end), is_likely=True)
    for start, end in _lines_with(_KEY_WORDS, lowered):
        yield from find_generated(text, start, _with_next_line(text, end), is_likely=False)
    if any(word in lowered for word in (*_PASSWORD_WORDS, "token", "key")):
        yield from _assigned(text, lowered)


def find_generated(text: str, start: int, end: int, is_likely: bool) -> Iterator[Secret]:
    """What looks generated in a part of the text. Where a secret `is_likely`, it may hold any symbol."""
    shortest, evidence = (10, 3) if is_likely else (14, 8)
    for run in re.compile(rf"[A-Za-z0-9][\w+/.~-]{{{shortest - 1},}}+={{0,2}}").finditer(text, start, end):
        if _is_generated(run[0], evidence):
            yield Secret(PASSWORD, *run.span(), run[0])


def _is_generated(run: str, evidence: float) -> bool:
    return looks_random(run, evidence)
