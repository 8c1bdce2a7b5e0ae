"""What the rules will parse, so that no file takes much time or over 300 MB of memory."""

import re
from itertools import islice

GRAMMARS = frozenset(
    "python javascript typescript tsx go rust java c_sharp ruby php kotlin bash yaml".split()
)
MAX_PARSED = 2**20  # characters
MAX_JSON = 16 * 2**20
# A syntax tree takes up to 600 bytes a token in tree-sitter, and up to 900 in Python.
MAX_GRAMMAR_TOKENS = 350_000
MAX_PYTHON_TOKENS = 200_000
MAX_MARKDOWN_TOKENS = 150_000
_MAX_JSON_VALUES = 1_000_000
_TOKEN = r""""[^"\n{]{0,200}+"|'[^'\n{]{0,200}+'|\w++|\S|\n"""


class PastLimit(Exception):
    """A file is beyond what a rule will read. The message says how."""


def parsable(text: str, limit: int = MAX_PARSED) -> str:
    """Return the text, or raise PastLimit if it is longer than the limit."""
    if len(text) > limit:
        raise PastLimit(f"it is larger than {limit >> 20} MB")
    return text


def parsable_json(text: str, limit: int = MAX_JSON) -> str:
    """Return the text, or raise PastLimit if it is too long or holds too many arrays and strings."""
    if parsable(text, limit).count("[") + text.count('"') // 2 > _MAX_JSON_VALUES:
        raise PastLimit(f"it holds over {_MAX_JSON_VALUES:,} arrays and strings")
    return text


def has_more_tokens(text: str, limit: int) -> bool:
    """Say whether the text holds more words, short strings, signs and line breaks than the limit."""
    if len(text) <= limit:
        return False
    return any(islice(re.finditer(_TOKEN, text), limit, None))
