"""Find secrets in text, and mask them before text is sent or stored."""

import re
from typing import NamedTuple

from judge_hook.text import encodable
from judge_hook.token_shapes import SHAPES

_SHORTEST_SECRET = 8
_PLACEHOLDER = re.compile(r"example|placeholder|your[_-]|redacted|xxxxxx", re.I)


class Secret(NamedTuple):
    kind: str
    start: int
    value: str
    certain: bool


def find_secrets(text: str) -> list[Secret]:
    """Secrets in order of position. Where two shapes overlap, the first to start wins."""
    if len(text) < _SHORTEST_SECRET:
        return []
    lowered = text.lower()
    found = []
    for shape in SHAPES:
        if any(keyword in lowered for keyword in shape.keywords):
            for match in re.finditer(shape.pattern, text):
                group = match.lastgroup or 0
                certain = shape.certain and not _is_placeholder(match[group])
                found.append(Secret(shape.kind, match.start(group), match[group], certain))
    secrets: list[Secret] = []
    for secret in sorted(found, key=lambda secret: (secret.start, not secret.certain)):
        if not secrets or secret.start >= secrets[-1].start + len(secrets[-1].value):
            secrets.append(secret)
        elif secret.certain and not secrets[-1].certain:
            secrets[-1] = secrets[-1]._replace(kind=secret.kind, certain=True)
    return secrets


def _is_placeholder(value: str) -> bool:
    return len(set(value[-16:])) < 4 or (len(value) < 200 and bool(_PLACEHOLDER.search(value)))


def mask(text: str) -> str:
    """The text with each secret replaced by its kind. Lines keep their numbers."""
    text = encodable(text).replace("\0", "")  # NULs would hide a token in UTF-16
    pieces, position = [], 0
    for secret in find_secrets(text):
        labels = [f"[masked {secret.kind}]"] * (secret.value.count("\n") + 1)
        pieces += [text[position : secret.start], "\n".join(labels)]
        position = secret.start + len(secret.value)
    return "".join([*pieces, text[position:]])
