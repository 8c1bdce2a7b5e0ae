"""Find private keys, whole or in part."""

import re
from collections.abc import Iterator

from judge_hook.secrets.randomness import looks_random
from judge_hook.secrets.records import KEY_MATERIAL, PRIVATE_KEY, Secret
from judge_hook.secrets.samples import is_mostly_filler

_SHORTEST_KEY = 60
_BASE64 = "[A-Za-z0-9+/]"
_HEADER = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_GAP = r"""(?:[\s"',+#>]|\\{1,2}[nr])"""
# A key as it stands in a file or a string. Its end may be missing, as in a hunk.
_PLAIN = (
    rf"{_HEADER}(?:{_GAP}|[A-Za-z-]{{4,12}}: [^\n\\]{{1,80}}+){{1,200}}+"
    rf"({_BASE64}{{40}}(?:{_GAP}{{0,80}}+[A-Za-z0-9+/=]{{1,8000}}+){{0,400}}+)"
)
# A key with anything between its lines: comment marks, `echo`, HTML, the prefixes of a log.
_FENCED = (
    r"----[ -]BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?[ -]----"
    r"((?:[^-]++|-(?!---)){1,4000}+)----[ -]END [A-Z0-9 ]{0,20}PRIVATE KEY"
)
_PUTTY = rf"Private-Lines: \d+\s+((?:{_BASE64}{{40,64}}+=?\s+)(?:[A-Za-z0-9+/=]{{4,64}}+\s+){{0,100}}+)"
# The first bytes of an RSA key in PKCS #8, for keys that are stored without a header.
_BARE_MARK = "IBADANBgkqhkiG9w0BAQEFAASC"
_BARE = rf"(MII{_BASE64}{{3}}{_BARE_MARK}[A-Za-z0-9+/=]{{400,8000}}+)"
# Lines of a key's width, between whatever marks a comment or a string.
_KEY_LINE = rf"(?:{_BASE64}{{70}}|{_BASE64}{{64}})"
_LINE_START = r"[^\w\n]{0,40}?"
_LINE_END = r"(?:\\[rn]| \+|[^\w\n+/=]){0,12}+$"
_KEY_LINES = (
    rf"(?m)^{_LINE_START}({_KEY_LINE}(?:{_LINE_END}\n{_LINE_START}{_KEY_LINE}(?={_LINE_END})){{0,400}}+"
    rf"(?:{_LINE_END}\n{_LINE_START}[A-Za-z0-9+/=]{{4,70}}+(?={_LINE_END}))?+){_LINE_END}"
)
_PUBLIC_HEADER = r"-----BEGIN [A-Z0-9 ]{0,20}(?:CERTIFICATE|PUBLIC KEY)[A-Z ]{0,10}-----\W*(?:n\W*)?\Z"


def find_private_keys(text: str, long_words: str) -> Iterator[Secret]:
    """The keys in a text, and lines that could be the middle of one. Matches may overlap."""
    if "PRIVATE KEY" in text:
        yield from _keys(_PLAIN, text)
        yield from _fenced_keys(text)
    if "Private-Lines: " in text:
        yield from _keys(_PUTTY, text)
    if _BARE_MARK in text:
        yield from _keys(_BARE, text)
    if len(long_words) >= 64 and re.search(f"{_BASE64}{{64}}", long_words):
        yield from _key_material(text)


def _keys(pattern: str, text: str) -> Iterator[Secret]:
    for match in re.finditer(pattern, text):
        value, following = match[1], text[match.end() : match.end() + 20].lstrip()
        is_cut_short = len(value) < 200 and following.startswith(("...", "\u2026"))
        certain = not is_cut_short and not is_mostly_filler(value, _SHORTEST_KEY)
        yield Secret(PRIVATE_KEY, *match.span(1), value, certain)


def _fenced_keys(text: str) -> Iterator[Secret]:
    for match in re.finditer(_FENCED, text):
        body = match[1]
        lines = [line for line in re.finditer(f"{_BASE64}{{40,}}+", body) if looks_random(line[0])]
        value = "".join(line[0] for line in lines)
        # Code that names both fences has little else that looks like a key between them.
        if not lines or len(value) < len("".join(body.split())) / 3:
            continue
        is_cut_short = len(value) < 200 and ("..." in body or "\u2026" in body)
        certain = not is_cut_short and not is_mostly_filler(value, _SHORTEST_KEY)
        # Escapes can break up the first and last lines, so all that is between the fences is masked.
        inner = re.search(r"(?s)[A-Za-z0-9].*[A-Za-z0-9=]", body)
        start, end = inner.span() if inner else (0, len(body))
        yield Secret(PRIVATE_KEY, match.start(1) + start, match.start(1) + end, value, certain)


def _key_material(text: str) -> Iterator[Secret]:
    """Lines from the middle of a key, which a hunk or a quote can show without the header."""
    for match in re.finditer(_KEY_LINES, text):
        is_mixed = re.search("[g-z]", match[1]) and re.search("[G-Z]", match[1])
        is_random = any(map(looks_random, match[1].split()))
        is_public = re.search(_PUBLIC_HEADER, text[max(match.start() - 80, 0) : match.start()])
        if is_mixed and is_random and not is_public:
            yield Secret(KEY_MATERIAL, *match.span(1), match[1])
