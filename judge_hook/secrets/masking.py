"""Mask secrets before text is sent, shown or stored."""

import re
from functools import lru_cache

from judge_hook.core.text import encodable
from judge_hook.secrets.finding import LABEL, find_secrets
from judge_hook.secrets.records import Secret

_MOST_PASSES = 4
_MAX_REMEMBERED_CHARS = 8000


def mask(text: str, only_certain: bool = False) -> str:
    """The text with each secret replaced by its kind. Lines keep their numbers."""
    masked = _masked_once if len(text) <= _MAX_REMEMBERED_CHARS else _masked
    return masked(text, only_certain)


def _masked(text: str, only_certain: bool) -> str:
    text = encodable(text).replace("\0", "")  # NULs would hide a token in UTF-16
    # A label can lay bare a token that was glued to the one that it replaces.
    for _ in range(_MOST_PASSES):
        secrets = [secret for secret in find_secrets(text) if secret.certain or not only_certain]
        if not secrets:
            break
        text = _labelled(text, secrets)
    return text


# Paths, prompts and a reply's keys are masked again for each record, turn and case that holds them.
_masked_once = lru_cache(maxsize=512)(_masked)


def mask_script(script: str) -> str:
    """Mask a judge's script, which must still do what it did. Only certain secrets are replaced.

    A judge reads masked text, so what merely looks like a password in its script is a dummy.
    """
    return mask(script, only_certain=True)


def has_label(text: str) -> bool:
    """Whether something in the text has been masked."""
    return bool(re.search(LABEL, text))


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
