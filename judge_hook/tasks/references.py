"""Find the ticket ids in a text, and tell a task from a mere pointer to one."""

import re

from judge_hook.git.task import is_vague

_ID = r"(?<![A-Za-z0-9])[A-Za-z][A-Za-z0-9]{1,19}-[0-9]{1,9}(?![A-Za-z0-9]|\.[0-9])"
_URL = r"\b(?:https?://|www\.)\S+"
_POINTING_WORDS = frozenset(
    """at close closes do implement implements issue look on please resolve resolves see this
    ticket work""".split()
)
_LONGEST_POINTER = 2000


def ids_in(text: str) -> list[str]:
    """List the words that have the form of a ticket's id, such as SHOP-12, in capitals."""
    if "-" not in text:
        return []
    return list(dict.fromkeys(found.upper() for found in re.findall(_ID, text)))


def is_only_a_link(text: str) -> bool:
    """Whether a text holds an address and says nothing else, as "implement https://..." does."""
    if len(text) > _LONGEST_POINTER or ("://" not in text and "www." not in text):
        return False
    rest, links = re.subn(_URL, " ", text)
    return bool(links) and is_vague(_without_pointing_words(rest))


def is_only_an_id(text: str) -> bool:
    """Whether a text holds a ticket's id and says nothing else, as "do SHOP-12" does."""
    if len(text) > _LONGEST_POINTER or not any(one in text for one in ids_in(text)):
        return False
    return not _without_pointing_words(re.sub(_ID, " ", text))


def _without_pointing_words(text: str) -> str:
    return " ".join(word for word in re.findall(r"\w+", text.lower()) if word not in _POINTING_WORDS)
