"""Find passwords and tokens before the `@` of a URL."""

import re
from collections.abc import Iterator

from judge_hook.secrets.randomness import looks_random
from judge_hook.secrets.records import Secret
from judge_hook.secrets.samples import is_keyboard_run, is_mostly_filler
from judge_hook.secrets.values import is_reference

_KIND = "url-password"
_SHORTEST_REAL = 8
# The user may be an e-mail address.
_USER = r"""://[^\s:/@"']{0,64}+(?:@[\w.-]{1,64}+)?:"""
_WELL_FORMED = rf"""{_USER}([^\s/@"']{{3,128}}+)@"""
# People paste passwords without encoding their symbols. The last `@` then starts the host.
_UNENCODED = rf"{_USER}(?!\d{{1,5}}/[a-z@])((?:(?!://)\S){{6,128}})@(?=[\w\[$<{{])"
_TOKEN_AS_USER = r"://([\w.~-]{20,200}+):?@"
_GO_MYSQL = r"""(?<![^\s"'`=])[\w.-]{1,64}+:(\S{6,128}?)@tcp\("""
_ORACLE = r"(?:jdbc:oracle:\w{3,4}:|sqlplus (?:-\w )?)[\w$#]{1,64}+/(\S{6,128})@"
_MADE_UP = r"(?i)pass|pwd|p(?:%40|4|@)ss|secret|token|test|dummy|sample|hunter2|s3cr|[{}<>]"
_PRIVATE_HOST = (
    r"(?i)(?:[\w-]*+|127\.[\d.]++|0\.0\.0\.0|[\w.-]*\.(?:local|localhost|test|invalid|example)"
    r"|host\.docker\.internal"
    r"|(?:[\w.-]*[.-])?(?:example|foo|bar|(?:my|your|some)?-?(?:host|domain|server|company))"
    r"(?:\.[a-z]{2,3})?)(?![\w.-])"
)


def find_url_passwords(text: str) -> Iterator[Secret]:
    """The credentials in a text's URLs. Matches may overlap."""
    yield from _in_database_addresses(text)
    if "://" not in text or "@" not in text:
        return
    for match in re.finditer(_WELL_FORMED, text):
        if not is_reference(match[1]):
            yield Secret(_KIND, *match.span(1), match[1], _is_real(match))
    for match in re.finditer(_UNENCODED, text):
        is_one_password = "@" in match[1] and not re.search(r"""["',;]\W""", match[1])
        if looks_random(match[1], evidence=-4) or (is_one_password and not is_reference(match[1])):
            certain = looks_random(match[1], evidence=10) and _is_real(match)
            yield Secret(_KIND, *match.span(1), match[1], certain and not is_reference(match[1]))
    for match in re.finditer(_TOKEN_AS_USER, text):
        if looks_random(match[1]):
            yield Secret(_KIND, *match.span(1), match[1])


def _in_database_addresses(text: str) -> Iterator[Secret]:
    """The passwords in Go's addresses for MySQL and in Oracle's, which have no `://`."""
    for hint, pattern in (("@tcp(", _GO_MYSQL), ("jdbc:oracle:", _ORACLE), ("sqlplus ", _ORACLE)):
        for match in re.finditer(pattern, text) if hint in text else ():
            if not is_reference(match[1]):
                yield Secret(_KIND, *match.span(1), match[1])


def _is_real(match: re.Match[str]) -> bool:
    """Whether the password is not a made-up one, and the host could be reached by others."""
    password = match[1]
    kinds_of_character = [kind for kind in ("[a-z]", "[A-Z]", r"\d") if re.search(kind, password)]
    if len(kinds_of_character) < 2 or re.search(_MADE_UP, password) or is_keyboard_run(password):
        return False
    host = match.string[match.end() : match.end() + 100]
    return not is_mostly_filler(password, _SHORTEST_REAL) and not re.match(_PRIVATE_HOST, host)
