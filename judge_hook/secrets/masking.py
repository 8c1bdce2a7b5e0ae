"""Mask secrets before text is sent, shown or stored."""

from judge_hook.core.text import encodable
from judge_hook.secrets.finding import find_secrets
from judge_hook.secrets.records import Secret

_MOST_PASSES = 4


def mask(text: str) -> str:
    """The text with each secret replaced by its kind. Lines keep their numbers."""
    text = encodable(text).replace("\0", "")  # NULs would hide a token in UTF-16
    # A label can lay bare a token that was glued to the one that it replaces.
    for _ in range(_MOST_PASSES):
        secrets = find_secrets(text)
        if not secrets:
            break
        text = _labelled(text, secrets)
    return text


def label(kind: str) -> str:
    """The placeholder that replaces a secret of this kind in masked text."""
    return f"[masked {kind}]"


def _labelled(text: str, secrets: list[Secret]) -> str:
    pieces, position = [], 0
    for secret in secrets:
        if secret.start < position:
            continue
        lines = text.count("\n", secret.start, secret.end) + 1
        pieces += [text[position : secret.start], "\n".join([label(secret.kind)] * lines)]
        position = secret.end
    return "".join([*pieces, text[position:]])
