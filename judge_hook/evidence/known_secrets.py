"""Mask the repository's own secrets where a script prints them with nothing around them.

`print(settings.DB_PASSWORD)` gives a bare word. Only the file that it came from says what it is.
"""

import re

from judge_hook.core.change import Tree
from judge_hook.core.text import decode
from judge_hook.secrets.finding import find_secrets
from judge_hook.secrets.masking import label
from judge_hook.secrets.randomness import looks_random
from judge_hook.secrets.records import PASSWORD

_SHORTEST = 8
_MAX_WORDS = 200
_MAX_FILES = 30
_MAX_FILE_BYTES = 2**20


def mask_known(output: str, tree: Tree) -> str:
    """Mask each value in the output that is masked in a file of the tree."""
    words = _possible_secrets(output)
    values: set[str] = set()
    for path in tree.grep(words, whole=False)[:_MAX_FILES]:
        data = tree.read(path) or b""
        if len(data) <= _MAX_FILE_BYTES:
            values.update(secret.value for secret in find_secrets(decode(data)))
    for value in sorted(values, key=len, reverse=True):
        if len(value) >= _SHORTEST:
            output = output.replace(value, label(PASSWORD))
    return output


def _possible_secrets(output: str) -> list[str]:
    """List the words that could be a password or a part of one, the longest first."""
    words = re.findall(r"""[^\s"'`]{8,200}""", output) + re.findall(r"[A-Za-z\d]{6,200}", output)
    possible = {word for word in words if looks_random(word) or re.search(r"[A-Za-z][\W_]?\d", word)}
    return sorted(possible, key=lambda word: (-len(word), word))[:_MAX_WORDS]
