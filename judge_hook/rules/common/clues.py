"""Patterns that are compiled and run only on text that holds one of their keywords."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from judge_hook.core.change import Line


class Clue(NamedTuple):
    meaning: str
    keywords: str  # lower case, separated by "|"
    pattern: str

    def may_be_in(self, lowered: str) -> bool:
        return any(map(lowered.__contains__, self.keywords.split("|")))


def matches(clues: Iterable[Clue], lines: Sequence[Line]) -> Iterator[tuple[Clue, Line]]:
    """Each line that shows a clue, with the first that it shows."""
    lowered = "\n".join(line.text for line in lines).lower()
    likely = [(clue, re.compile(clue.pattern).search) for clue in clues if clue.may_be_in(lowered)]
    for line in lines if likely else ():
        for clue, search in likely:
            if search(line.text):
                yield clue, line
                break
