"""Find the secrets in a text, including those that are escaped or encoded in base64."""

import re
from collections.abc import Iterator

from judge_hook.secrets.nearby import find_generated, find_nearby, joined, line_around
from judge_hook.secrets.private_keys import find_private_keys
from judge_hook.secrets.records import KEY_MATERIAL, NEARBY, PASSWORD, Secret
from judge_hook.secrets.settings import find_settings
from judge_hook.secrets.tables import find_columns
from judge_hook.secrets.tokens import find_tokens
from judge_hook.secrets.urls import find_url_passwords
from judge_hook.secrets.wrappings import Unescaped, base64_texts

LABEL = r"\[masked \d?[a-z]{1,14}\d{0,2}(?:-[a-z]{1,14}){0,4}\]"
_SHORTEST_TEXT = 8
_SHORTEST_TOKEN = 20
_BASE64_DEPTH = 2  # a Kubernetes Secret can hold a kubeconfig, which holds its key in base64 again
# These name an account. Its secret has no format of its own, and is usually close by.
_KEY_IDS = (
    "aws-access-key",
    "alibaba-access-key",
    "tencent-secret-id",
    "volcengine-access-key",
    "twilio-key",
)
_BLANK = "\x1f"  # a space to `re` and to `split`, but not one that separates a name from its value


def find_secrets(text: str) -> list[Secret]:
    """The secrets in a text, in order of position. Several may share one span; no others overlap."""
    if len(text) < _SHORTEST_TEXT:
        return []
    if "[masked " not in text:
        return _merged(_find(text, _BASE64_DEPTH))
    # A label is neither a secret, nor part of one, nor a hint of one.
    blanked = re.sub(LABEL, lambda label: _BLANK * len(label[0]), text)
    found = _find(blanked, _BASE64_DEPTH)
    return _merged([secret for secret in found if secret.certain or _BLANK not in secret.value])


def _find(text: str, depth: int) -> list[Secret]:
    """Every match in the text, then in its unescaped form, then random-looking text beside those matches."""
    found = list(_in_text(text, depth))
    unescaped = Unescaped(text)
    if unescaped.text.strip():
        for secret in _in_text(unescaped.text, depth):
            start, end = unescaped.source_span(secret.start, secret.end)
            found.append(secret._replace(start=start, end=end))
    return found + list(_beside(text, [one for one in found if one.certain or one.kind in _KEY_IDS]))


def _in_text(text: str, depth: int) -> Iterator[Secret]:
    """Run every detector on a text and on the base64 that it holds. Escapes are not undone here."""
    # `lower` makes this one letter into two, which would shift every position after it.
    lowered = text.replace("\u0130", "I").lower()
    # A small part of any text, which shows quickly that most patterns need not be compiled or run.
    long_words = " ".join(_long_words(text))
    yield from find_private_keys(text, long_words)
    yield from find_tokens(text, lowered, long_words)
    yield from find_url_passwords(text)
    yield from find_settings(text, lowered)
    yield from find_columns(text, lowered)
    yield from find_nearby(text, lowered)
    for decoded in base64_texts(text, long_words) if depth else ():
        for secret in _merged(_find(decoded.text, depth - 1)):
            yield secret._replace(start=decoded.start, end=decoded.end, is_decoded=True)


def _long_words(text: str) -> set[str]:
    """Collect the words that are long enough to be a token, without holding all the others at once."""
    return {word[0] for word in re.finditer(rf"(?<!\S)\S{{{_SHORTEST_TOKEN},}}", text)}


def _beside(text: str, tokens: list[Secret]) -> Iterator[Secret]:
    """Find other random-looking strings on the same lines as these tokens."""
    pieces, position = [], 0
    for start, end in joined((token.start, token.end) for token in tokens):
        pieces += [text[position:start], _BLANK * (end - start)]
        position = end
    without_tokens = "".join([*pieces, text[position:]])
    return find_generated(without_tokens, (_surroundings(text, token) for token in tokens))


def _surroundings(text: str, secret: Secret) -> tuple[int, int]:
    start, end = line_around(text, secret.start, secret.end)
    if secret.kind in _KEY_IDS:
        return line_around(text, max(start - 1, 0), min(end + 1, len(text)))
    return start, end


def _merged(found: list[Secret]) -> list[Secret]:
    """Join matches that overlap. Each certain secret among them is kept, with the span of them all."""
    merged = []
    for group in _overlapping(found):
        start = min(secret.start for secret in group)
        end = max(secret.end for secret in group)
        certain = _distinct([secret for secret in group if secret.certain])
        for secret in certain or [min(group, key=_vagueness)]:
            merged.append(secret._replace(start=start, end=end))
    return merged


def _overlapping(found: list[Secret]) -> list[list[Secret]]:
    """Groups of matches that overlap, by position. Within a group, they keep the order of `found`."""
    groups: list[list[int]] = []
    end = 0
    for index in sorted(range(len(found)), key=lambda index: found[index].start):
        if not groups or found[index].start >= end:
            groups.append([])
        groups[-1].append(index)
        end = max(end, found[index].end)
    return [[found[index] for index in sorted(group)] for group in groups]


def _distinct(certain: list[Secret]) -> list[Secret]:
    """Drop duplicate matches of the same text, as when two formats fit one token. The first is kept."""
    by_value: dict[str, Secret] = {}
    for readings in _overlapping(certain):
        first = readings[0]
        in_same_run = [secret for secret in readings if first.is_decoded and secret.is_decoded]
        for secret in (first, *in_same_run):
            by_value.setdefault(secret.value, secret)
    return list(by_value.values())


def _vagueness(secret: Secret) -> int:
    return {PASSWORD: 1, KEY_MATERIAL: 2, NEARBY: 3}.get(secret.kind, 0)
