"""Find secrets in text, and mask them before text is sent or stored."""

import re
from typing import NamedTuple

from judge_hook.core.text import encodable
from judge_hook.secrets.shapes import SHAPES, Shape

_SHORTEST_SECRET = 8
_KEYWORDS = [(keyword, index) for index, shape in enumerate(SHAPES) for keyword in shape.keywords]
# Each is long enough that a random token all but never holds it. The last row: vendors' own samples.
_FILLER = (
    r"(?i)example|placeholder|redacted|changeme|your[_-]?(?:api|key|token|secret)|x{7,}|(.)\1{7,}+"
    r"|0?12345678(?:90?)?|01234567|abcdefgh(?:ijklmnop(?:qrstuvwxyz)?)?"
    r"|16C7e42F292c6912|Eby8vdM02xNOcqFl|C2y6yDjf5/R.ob0N|AAHdqTcvCH1vGWJx"
)
_WORDS = r"[\w-]{2,13}[_-](?:(?:[a-z]{1,12}+[_-]){3,}+[a-z]{1,12}|(?:[A-Z]{1,12}+[_-]){3,}+[A-Z]{1,12})"
_MADE_UP_PASSWORD = r"(?i)pass|pwd|p(?:%40|4)ss|secret|token|test|dummy|sample|hunter2|s3cr|[{}<>]"
_VARIABLE = r"\$\{.*|\$[A-Z_]+|\$[a-z_]+|\$\(.*|[#%]?[{<\[].*|%s|%\(\w+\)s|%\w+%|\*+"
_PRIVATE_HOST = (
    r"(?i)(?:[\w-]*+|127\.[\d.]++|0\.0\.0\.0|[\w.-]*\.(?:local|localhost|test|invalid)|host\.docker\.internal"
    r"|(?:[\w.-]*[.-])?(?:example|foo|bar|(?:my|your|some)?-?(?:host|domain|server|company))"
    r"(?:\.[a-z]{2,3})?)(?![\w.-])"
)


class Secret(NamedTuple):
    kind: str
    start: int
    value: str
    certain: bool


def find_secrets(text: str) -> list[Secret]:
    """Secrets in order of position. Those that overlap are joined into one."""
    if len(text) < _SHORTEST_SECRET:
        return []
    lowered = text.lower()
    found = []
    for index in {index: None for keyword, index in _KEYWORDS if keyword in lowered}:
        shape = SHAPES[index]
        for match in re.finditer(shape.pattern, text):
            start, end = match.span(match.lastgroup or 0)
            value = text[start:end]
            if shape.kind == "url-password" and re.fullmatch(_VARIABLE, value):
                continue
            if shape.may_be_a_name and _reads_as_code(value):
                continue
            certain = shape.certain and not _is_made_up(shape, value, text[end : end + 100])
            found.append(Secret(shape.kind, start, value, certain))
    secrets: list[Secret] = []
    for secret in sorted(found, key=lambda secret: (secret.start, not secret.certain)):
        if not secrets or secret.start >= (end := secrets[-1].start + len(secrets[-1].value)):
            secrets.append(secret)
            continue
        last = secrets[-1]
        namer = secret if secret.certain and not last.certain else last
        secrets[-1] = namer._replace(start=last.start, value=last.value + secret.value[end - secret.start :])
    return secrets


def _reads_as_code(value: str) -> bool:
    """Names, paths and numbers are made of words. Random text changes case or kind every few letters."""
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    if len(pieces) <= 2 * len(re.findall(r"[_./*+-]+", value)) + 1:
        return True
    words = [piece for piece in pieces if piece.isalpha()]
    odd = [
        word for word in words if len(word) == 1 or (len(word) > 2 and not re.search("[aeiouyAEIOUY]", word))
    ]
    if value.isupper() or len(odd) > 1 or len(pieces) - len(words) > 2 or re.search(r"\d[a-z]", value):
        return False
    return sum(map(len, words)) >= 2.5 * len(words)


def _is_made_up(shape: Shape, value: str, following: str) -> bool:
    """Filler counts only by what it displaces: a real token with "example" stuck on is still real."""
    if len(re.sub(_FILLER, "...", value)) < shape.shortest:  # filler may take a real neighbour or two along
        return True
    if shape.kind == "private-key":
        return len(value) < 200 and following.startswith(("...", "\u2026"))
    if shape.kind == "url-password":
        is_mixed = sum(bool(re.search(kind, value)) for kind in ("[a-z]", "[A-Z]", r"\d")) > 1
        return not is_mixed or bool(
            re.search(_MADE_UP_PASSWORD, value) or re.match(_PRIVATE_HOST, following[1:])
        )
    return len(set(value[len(value) // 3 :])) < 4 or bool(re.fullmatch(_WORDS, value))


def mask(text: str) -> str:
    """The text with each secret replaced by its kind. Lines keep their numbers."""
    text = encodable(text).replace("\0", "")  # NULs would hide a token in UTF-16
    pieces, position = [], 0
    for secret in find_secrets(text):
        labels = [f"[masked {secret.kind}]"] * (secret.value.count("\n") + 1)
        pieces += [text[position : secret.start], "\n".join(labels)]
        position = secret.start + len(secret.value)
    return "".join([*pieces, text[position:]])
