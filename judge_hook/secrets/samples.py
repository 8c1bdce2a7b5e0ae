"""Recognise placeholders and vendors' published samples, which have a token's format but open nothing."""

import re
from itertools import pairwise

from judge_hook.secrets.fingerprints import digest

# Each is long enough that a random token all but never holds it. The last row: vendors' own samples.
_FILLER = (
    r"(?i)(?:example)++|placeholder|redacted|changeme|your[_-]?(?:api|key|token|secret)|x{7,}|(.)\1{7,}+"
    r"|0?12345678(?:90?)?|01234567|abcdefgh(?:ijklmnop(?:qrstuvwxyz)?)?"
    r"|16C7e42F292c6912|Eby8vdM02xNOcqFl|C2y6yDjf5/R.ob0N|AAHdqTcvCH1vGWJx"
)
_WORDS = r"[\w-]{2,13}[_-](?:(?:[a-z]{1,12}+[_-]){3,}+[a-z]{1,12}|(?:[A-Z]{1,12}+[_-]){3,}+[A-Z]{1,12})"
# Digests of the sample keys that Google publishes in Firebase's Android SDK.
_PUBLISHED = """
0b476bdf9acf2123 2037abcaffb2b777 27a9a42931dff7eb 37f8f09bdf12c2f2 3a8b61d0f636b007
3f370c9dd8225c63 49f777db995e8260 4c98242dcadc8b29 8731261cb72d8626 a19f89ab3555eac1
a6c814bc555ae62c dc0fcf046c61640c e4a5542bb7fd7b67 ea9bb1082cf95663 eb540d2b6ee2a0a4
""".split()


def is_sample(value: str, shortest: int) -> bool:
    """Whether a value is a placeholder or a published sample, if real ones have `shortest` characters."""
    has_few_characters = len(set(value[len(value) // 3 :])) < 4
    if has_few_characters or _runs_through_the_alphabet(value) or is_mostly_filler(value, shortest):
        return True
    return bool(re.fullmatch(_WORDS, value)) or digest(value) in _PUBLISHED


def _runs_through_the_alphabet(value: str) -> bool:
    """Whether a value is largely consecutive characters, such as `abc123def456`, as few random tokens are."""
    steps = sum(ord(following) - ord(character) == 1 for character, following in pairwise(value))
    return steps >= max(len(value) * 0.45, 14)


def is_keyboard_run(password: str) -> bool:
    """Whether a password runs along the keyboard, as made-up ones do."""
    return bool(re.search("(?i)asdf|qwer|zxcv|1qaz|12345", password))


def is_mostly_filler(value: str, shortest: int) -> bool:
    """Whether a value is shorter than `shortest` once filler such as "example" is taken out.

    A real token with "example" stuck on is still real.
    """
    # Filler may take a real neighbour or two along, so three characters stand in for it.
    return len(re.sub(_FILLER, "...", value)) < shortest
