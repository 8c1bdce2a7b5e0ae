"""Recognise real passwords in the files that exist to hold them, such as `.env` and `.netrc`."""

import re
from posixpath import basename

from judge_hook.secrets.randomness import looks_random
from judge_hook.secrets.samples import is_keyboard_run, is_mostly_filler
from judge_hook.secrets.values import is_reference

_SHORTEST = 12
_FILE = r"\.env(?:rc|[.-].*)?|.*\.env|[._]netrc|\.(?:npmrc|pypirc|pgpass|my\.cnf)"
_TEMPLATE = r"example|sample|templ|tmpl|tpl|dist|default|schema|test|\bci\b"
_SECRET_NAME = (
    r"(?i)(?:pass(?:w(?:or)?d|phrase)?|pwd?|secret|token|_auth"
    r"|(?:secret|api|access|private|master|app|encryption|signing|service_role)_?key(?:_base)?)\d?"
    r"""(?:[ \t]*[=:][ \t]*|[ \t]+)["']?\Z"""
)
# Build tools put these into the page that every visitor gets.
_PUBLIC_NAME = r"(?i)public|publishable|(?:^|\s)(?:VITE|REACT_APP|VUE_APP|GATSBY)_"
_ENCRYPTED_OR_HASHED = r"encrypted:|ENC[(\[]|\$2[aby]\$|\$argon2|\$\d\$|[\w+-]+://|arn:|vault:"


def is_credential_file(path: str) -> bool:
    """Whether a file of this name holds real credentials, and is not a template for one."""
    name = basename(path).lower()
    return bool(re.fullmatch(_FILE, name)) and not re.search(_TEMPLATE, name)


def is_real_password(before: str, value: str) -> bool:
    """Whether a value in such a file is surely a credential. `before` is its line up to the value."""
    is_named = re.search(_SECRET_NAME, before[-100:]) or re.fullmatch(r"(?:[^:\s]+:){4}", before)
    if not is_named or re.search(_PUBLIC_NAME, before):
        return False
    if is_reference(value) or is_keyboard_run(value) or re.match(_ENCRYPTED_OR_HASHED, value):
        return False
    return not is_mostly_filler(value, _SHORTEST) and looks_random(value, evidence=3)
