"""Find the values of settings that are named as passwords or tokens, even if a person chose them."""

import re
from collections.abc import Iterator

from judge_hook.secrets.nearby import lines_with
from judge_hook.secrets.randomness import looks_random
from judge_hook.secrets.records import PASSWORD, Secret
from judge_hook.secrets.values import is_call, is_reference, string_at, word_at

_PROGRAMS = ("mysql", "mariadb", "sshpass", "docker login", "redis-cli", "-u ", "--user")
_PORTS = (":5432:", ":6432:", ":*:")
_WORDS = ("pass", "pw", "psk", "secret", "identified by", "密码", "token", "key", "bearer ", "basic ")
_PASSWORD_NAME = (
    r"pass(?:w(?:or)?d|phrase|code)|pass(?<!bypass)(?<!compass)|pwd?|psk"
    r"|secret(?:[_-]?key(?:_base)?)?|identified by(?= ['\"])|密码"
)
_TOKEN_NAME = r"token|(?:api|access|private|auth|app|signing|encryption)[_-]?key|bearer|basic"
_TYPE = r"(?::[ \t]?[\w.&'\[\]<>|? ]{1,40}?|[ \t]\w{3,8}|\[\d*\])"
_QUOTE_NEXT = r"""(?=[a-z@]?["'`])"""
# What a declaration says of a setting between its name and its value, as in Terraform or CloudFormation.
_DESCRIPTION = (
    r"""["']?(?:type|description|sensitive|noecho|required|nullable)["']?[ \t]{0,12}+[:=]"""
    r"[^\n]{0,160}+\s{1,40}+"
)
_VALUE_FIELD = r"""["']?(?:value|default(?:value)?)["']?[ \t]{0,12}+[:=][ \t]?"""
_DECLARATION_CHARS = 400
_LEADS = (
    rf"""["']?[\s,:{{]{{1,60}}+(?:{_DESCRIPTION}){{0,5}}+{_VALUE_FIELD}""",  # name: ..., value: ...
    rf"{_TYPE}[ \t]?=[ \t]{{0,8}}+{_QUOTE_NEXT}",  # password: str = "..."
    rf"""["'\]]{{0,2}}+[ \t]?(?:[=!]==?|\|\||\?\?|or|\()[ \t]?{_QUOTE_NEXT}""",  # setPassword("...")
    rf"""["'],[ \t]?{_QUOTE_NEXT}(?=[^\n]{{1,200}}?["'] ?\))""",  # getenv("PASSWORD", "...")
    r"""["'`\]*]{0,3}+[ \t]{0,40}+(?:=>|<-|:{0,3}=|[?.|]{1,2}=|[:：])(?:\*\* )?[ \t]{0,40}+""",
    r"(?:</key>\s{0,40}+<string|[\"'])?>(?:<!\[cdata\[)?",  # XML
    r"(?P<space>[ \t]{1,40}+)(?!`)",  # .netrc, a command's option, a header
)
# Where a password has no name, only a place: in a command, or in PostgreSQL's password file.
_PLACES = (
    r"(?:mysql\w{0,8}|mariadb) [^\n]{0,100}?(?<= )-p",
    r"(?:sshpass|docker login|redis-cli)[^\n]{0,100}? -[pa] ?",
    r"""(?<!\S)(?:-u|--user)[ =]["']?[\w.@+-]{0,64}+:""",
    r":(?:5432|6432|\*):[\w*-]{1,64}+:[\w*.@-]{1,64}+:",
)
_SETTING = (
    rf"(?:(?P<password>{_PASSWORD_NAME})|{_TOKEN_NAME})\d?(?:{'|'.join(_LEADS)})"
    rf"|(?P<place>{'|'.join(_PLACES)})"
)

_LONGEST_CHOSEN = 80  # characters of a password that a person made up
_NAMES_A_SECRET = r"(?i)pass|pwd|secret|token|key|cred|auth"
_PATH = r"[.~]{0,2}/[\w./-]*+|\w++://.*|[\w./-]+\.(?:txt|json|ya?ml|pem|env)"
_NAME = r"[$@:*&!\\-]{0,2}[A-Za-z_][\w$.:>?\\/-]*+!?"
_EXPRESSION = r"[!*&@$:-]{0,3}[\w$.:>?!\\-]*+[(\[{<].*"
# How people make a word into a password: a year, a count, a number or a symbol at its end.
_HUMAN_TOUCH = r"(?:19|20)\d\d|123|[a-z](?!(?:8|16|32|64|128|256|512)$)\d++$|\w[!@#%^]"


def find_settings(text: str, lowered: str) -> Iterator[Secret]:
    """The values of a text's password and token settings, unless they read as code."""
    for start, end in lines_with(_WORDS + _PROGRAMS + _PORTS, lowered):
        position = start
        reach = end + _DECLARATION_CHARS  # the value's own field may be some lines below the name
        while (setting := re.compile(_SETTING).search(lowered, position, reach)) and setting.start() < end:
            position = setting.end()
            if span := _secret_value(text, setting):
                yield Secret(PASSWORD, *span, text[slice(*span)])
                position = span[1]


def _secret_value(text: str, setting: re.Match[str]) -> tuple[int, int] | None:
    is_password = bool(setting["password"] or setting["place"])
    string = string_at(text, setting.end())
    word = word_at(text, setting.end())
    if string and _is_secret_string(text[slice(*string)], is_password):
        # What seemed to close the string may have been a quote in the password.
        goes_on = looks_random(text[string[1] : word[1]])
        return (string[0], word[1]) if goes_on else string
    value = text[slice(*word)]
    if len(value) < 6 or is_reference(value) or is_call(value):
        return None
    if len(value) >= 10 and looks_random(value, _evidence_needed(value, is_password)):
        return word
    if len(value) > _LONGEST_CHOSEN:
        return None
    if value.startswith(("'", '"', "`")) or string or _is_code(value):
        return None
    if re.search(_HUMAN_TOUCH, value) and re.search("[A-Za-z]{2}", value):
        return word
    written = text[setting.start() : setting.end()]
    return word if is_password and not setting["space"] and _is_chosen(value, written) else None


def _evidence_needed(value: str, is_password: bool) -> float:
    """The randomness score, in bits, that a setting's value needs to count as a secret.

    The bar is low for a password, unless the value names a secret, as code mostly does.
    """
    if not is_password or re.search(_NAMES_A_SECRET, value):
        return 2
    return -6


def _is_secret_string(value: str, is_password: bool) -> bool:
    if len(value) < 6 or is_reference(value):
        return False
    if " " in value:
        is_passphrase = re.fullmatch("[a-z]+(?: [a-z]+){3,7}", value) and not re.search(
            _NAMES_A_SECRET, value
        )
        return is_password and bool(is_passphrase or looks_random(value, evidence=10))
    if len(value) >= 10 and looks_random(value):
        return True
    if re.fullmatch(_PATH, value):
        return False
    if re.search(r"\d", value):
        return is_password or len(value) >= 8
    is_label = value.istitle() and value.isalpha()
    return is_password and len(value) >= 8 and not is_label and not re.search(_NAMES_A_SECRET, value)


def _is_code(value: str) -> bool:
    """Whether a value without quotes is a path, a call, or a name that plainly stands for the secret."""
    if re.fullmatch(f"{_PATH}|{_EXPRESSION}", value):
        return True
    if not re.fullmatch(_NAME, value):
        return False
    has_number = re.search(r"\d{3}", value)
    return bool(re.search(r"[.:>\\]", value) or (re.search(_NAMES_A_SECRET, value) and not has_number))


def _is_chosen(value: str, written: str) -> bool:
    """Whether plain words are a password, and not a variable. `written` is the name and its operator."""
    if not re.fullmatch(_NAME, value):
        return len(value) >= 8 and value.isascii()
    is_environment = written.endswith("=") and not written.islower() and " " not in written
    is_passphrase = re.fullmatch(r"[a-z]{12,}|[A-Za-z]+(?:-[A-Za-z\d]+){2,}", value)
    return bool(is_passphrase) or (is_environment and "_" not in value)
