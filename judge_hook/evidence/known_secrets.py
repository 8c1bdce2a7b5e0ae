"""Mask the repository's own secrets where a script or a test prints them with nothing around them.

`print(settings.DB_PASSWORD)` gives a bare word. Only the file that it came from says what it is.
"""

import re
from collections import Counter
from collections.abc import Sequence

from judge_hook.core.errors import JudgeError
from judge_hook.core.text import decode
from judge_hook.git.repository import GitTree
from judge_hook.secrets.finding import find_secrets
from judge_hook.secrets.masking import label
from judge_hook.secrets.randomness import looks_random
from judge_hook.secrets.records import PASSWORD

_SHORTEST = 8
_MAX_WORDS = 400
_MAX_FILES = 30
_MAX_FILE_BYTES = 2**20
_SEARCHED_CHARS = 2500  # at each end of an output: a little more than is ever shown
_WITHHELD = "[withheld, since git could not check it for the repository's secrets]"


class KnownSecrets:
    """The secrets in some trees, which are looked for only once an output may hold one."""

    def __init__(self, trees: Sequence[GitTree]) -> None:
        self._trees = trees
        self._searched: set[str] = set()
        self._values: set[str] = set()

    def mask(self, output: str) -> str:
        """Mask each value that is masked in a file of the trees. Of a long output, show only the ends."""
        ends = f"{output[:_SEARCHED_CHARS]}\n{output[-_SEARCHED_CHARS:]}"
        words = [word for word in _possible_secrets(ends) if word not in self._searched]
        try:
            for tree in self._trees:
                self._values.update(_secrets_near(words, tree))
        except JudgeError:
            return _WITHHELD
        self._searched.update(words)
        for value in sorted(self._values, key=len, reverse=True):
            output = output.replace(value, label(PASSWORD))
        return output


def _secrets_near(words: Sequence[str], tree: GitTree) -> set[str]:
    """Collect the secrets of the files that hold these words.

    Files with rare words come first, or a word such as `sha256` would crowd out the one that matters.
    """
    places = tree.places_of(words)
    files_with = Counter(word for _, word in places)
    by_rarity = sorted(places, key=lambda place: (files_with[place[1]], place))
    values: set[str] = set()
    for path in list(dict.fromkeys(path for path, _ in by_rarity))[:_MAX_FILES]:
        data = tree.read(path) or b""
        if len(data) <= _MAX_FILE_BYTES:
            values.update(secret.value for secret in find_secrets(decode(data)))
    return {value for value in values if len(value) >= _SHORTEST}


def _possible_secrets(output: str) -> list[str]:
    """List the words that could be a password or a part of one, the longest first."""
    text = re.sub(r"\b0x[0-9a-f]{8,16}\b", " ", output)  # addresses are new in every run
    words = re.findall(r"""[^\s"'`]{8,200}""", text) + re.findall(r"[A-Za-z\d]{6,200}", text)
    possible = {word for word in words if looks_random(word) or re.search(r"[A-Za-z][\W_]?\d", word)}
    return sorted(possible, key=lambda word: (-len(word), word))[:_MAX_WORDS]
