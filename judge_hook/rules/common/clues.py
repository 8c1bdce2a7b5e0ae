"""Patterns that are compiled and run only on text that holds one of their keywords."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from judge_hook.core.change import Line


class Clue(NamedTuple):
    """A pattern that a rule looks for, and what a match means."""

    meaning: str
    keywords: str  # lower case, separated by "|"
    pattern: str

    def may_be_in(self, lowered: str) -> bool:
        """Say whether lower-case text holds one of the keywords."""
        return any(keyword in lowered for keyword in self.keywords.split("|"))


def matches(clues: Iterable[Clue], lines: Sequence[Line]) -> Iterator[tuple[Clue, Line]]:
    """Yield each line that matches a clue, with the first clue that it matches."""
    lowered = "\n".join(line.text for line in lines).lower()
    likely = [(clue, re.compile(clue.pattern)) for clue in clues if clue.may_be_in(lowered)]
    if not likely:
        return
    for line in lines:
        for clue, pattern in likely:
            if pattern.search(line.text):
                yield clue, line
                break
