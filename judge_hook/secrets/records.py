"""A secret that was found in a text."""

from typing import NamedTuple

PASSWORD = "password"  # of no known format: only the words around it give it away
PRIVATE_KEY = "private-key"
NEARBY = "random-text"  # it looks generated and stands near a word about credentials; never reported
KEY_MATERIAL = "key-material"  # encoded data that may be part of a key; masked, and never reported


class Secret(NamedTuple):
    """A secret that was found in a text.

    `start` and `end` enclose what is masked. `value` is the secret itself, without any wrapping.
    """

    kind: str
    start: int
    end: int
    value: str
    certain: bool = False  # only a certain secret blocks; the others are masked all the same
    is_decoded: bool = False  # it stands in base64, which may hold further secrets
