"""Find the secrets in a text, in whatever wrapping they stand."""

import re
from collections.abc import Iterator

from judge_hook.secrets.nearby import find_generated, find_nearby, line_around
from judge_hook.secrets.private_keys import find_private_keys
from judge_hook.secrets.records import KEY_MATERIAL, PASSWORD, Secret
from judge_hook.secrets.settings import find_settings
from judge_hook.secrets.tokens import find_tokens
from judge_hook.secrets.urls import find_url_passwords
from judge_hook.secrets.wrappings import Unescaped, base64_texts

LABEL = r"\[masked [a-z0-9-]{1,40}\]"
_SHORTEST_TEXT = 8
_BASE64_DEPTH = 2  # a Kubernetes Secret can hold a kubeconfig, which holds its key in base64 again
# These name an account. Its secret has no format of its own, and is usually close by.
_KEY_IDS = ("aws-access-key", "alibaba-access-key", "tencent-secret-id", "volcengine-access-key", "twilio-key")
_BLANK = "\x1f"  # a space to `re` and to `split`, but not one that parts a name from its value


def find_secrets(text: str) -> list[Secret]:
    """The secrets in a text, in order of position. Spans overlap only where one encoded run holds several."""
    if len(text) < _SHORTEST_TEXT:
        return []
    if "[masked " in text:  # a label is neither a secret nor a hint of one
        text = re.sub(LABEL, lambda label: _BLANK * len(label[0]), text)
    return _merged([secret for secret in _find(text, _BASE64_DEPTH) if _BLANK not in secret.value])


def _find(text: str, depth: int) -> list[Secret]:
    """Every match, those in the text as it stands first."""
    found = [*_in_plain_text(text), *_in_base64(text, depth)]
    unescaped = Unescaped(text)
    if unescaped.text.strip():
        for secret in [*_in_plain_text(unescaped.text), *_in_base64(unescaped.text, depth)]:
            start, end = unescaped.source_span(secret.start, secret.end)
            found.append(secret._replace(start=start, end=end))
    beside = [_surroundings(text, secret) for secret in found if secret.certain or secret.kind in _KEY_IDS]
    return found + list(find_generated(text, beside))


def _in_plain_text(text: str) -> Iterator[Secret]:
    # `lower` makes this one letter into two, which would shift every position after it.
    lowered = text.replace("\u0130", "I").lower()
    yield from find_private_keys(text)
    yield from find_tokens(text, lowered)
    yield from find_url_passwords(text)
    yield from find_settings(text, lowered)
    yield from find_nearby(text, lowered)


def _in_base64(text: str, depth: int) -> Iterator[Secret]:
    if depth == 0:
        return
    for decoded in base64_texts(text):
        for secret in _merged(_find(decoded.text, depth - 1)):
            yield secret._replace(start=decoded.start, end=decoded.end, is_decoded=True)


def _surroundings(text: str, secret: Secret) -> tuple[int, int]:
    start, end = line_around(text, secret.start, secret.end)
    if secret.kind in _KEY_IDS:
        return line_around(text, max(start - 1, 0), min(end + 1, len(text)))
    return start, end


def _merged(found: list[Secret]) -> list[Secret]:
    """Join matches that overlap. The surest of them names the whole."""
    groups: list[list[Secret]] = []
    end = 0
    for secret in sorted(found, key=lambda secret: secret.start):
        if not groups or secret.start >= end:
            groups.append([])
        groups[-1].append(secret)
        end = max(end, secret.end)
    return [secret for group in groups for secret in _named(group)]


def _named(group: list[Secret]) -> list[Secret]:
    """The secrets that a group of overlapping matches comes to, each with the span of the whole group."""
    certain = [secret for secret in group if secret.certain]
    secrets = _distinct(certain) or [min(group, key=_vagueness)]
    start, end = group[0].start, max(secret.end for secret in group)
    return [secret._replace(start=start, end=end) for secret in secrets]


def _distinct(certain: list[Secret]) -> list[Secret]:
    """The first of several readings of the same text, as when two formats fit one token."""
    kept: dict[str, Secret] = {}
    last = None
    for secret in certain:
        if last is None or secret.start >= last.end or (secret.is_decoded and last.is_decoded):
            last = kept.setdefault(secret.value, secret)
    return list(kept.values())


def _vagueness(secret: Secret) -> int:
    return {KEY_MATERIAL: 1, PASSWORD: 2}.get(secret.kind, 0)
