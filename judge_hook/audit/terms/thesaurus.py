"""Term files in Terraphim's format, and the matcher: whole words, the longest match first."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from judge_hook.core.bundled import bundled
from judge_hook.core.text import decode

# Spaces and hyphens only separate words. Other punctuation is a token, so that no phrase spans a full stop.
_TOKEN = re.compile(r"\w+|[^\w\s-]")


class Term:
    """A word or phrase, with the concept and the topic that it stands for."""

    __slots__ = ("concept", "text", "topic")

    def __init__(self, text: str, concept: str, topic: str = "") -> None:
        self.text = text
        self.concept = concept
        self.topic = topic

    @property
    def label(self) -> str:
        """The term's name in the log: `concept:topic`, or just the concept."""
        return f"{self.concept}:{self.topic}" if self.topic else self.concept


class Match(NamedTuple):
    """A term, and where it stands in a text."""

    term: Term
    start: int
    end: int


def parse_terms(concept: str, data: bytes) -> Iterator[Term]:
    """Yield the terms on a term file's `synonyms::` lines. A `##` heading above them is their topic."""
    topic = ""
    for line in decode(data).splitlines():
        if line.startswith("## "):
            topic = line.strip("# \t").lower()
        key, found, listed = line.partition("::")
        if not found or key.strip("-* \t").lower() != "synonyms":
            continue
        for entry in listed.replace("，", ",").replace("、", ",").split(","):
            if entry.strip():
                yield Term(entry.strip(), concept, topic)


def built_in_terms() -> Iterator[Term]:
    """Yield the terms of the files in `kg/`."""
    for path in sorted(bundled("kg").iterdir()):
        if path.suffix == ".md":
            yield from parse_terms(path.stem, path.read_bytes())


class Thesaurus:
    """Finds terms in a text. Where two terms have the same words, the later one holds."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._terms = {_words(term.text): term for term in terms}
        self._terms.pop((), None)
        # For each first word, the number of words in the longest term that starts with it.
        self._longest = {words[0]: len(words) for words in sorted(self._terms, key=len)}

    def __iter__(self) -> Iterator[Term]:
        return iter(self._terms.values())

    def lookup(self, name: str) -> Term | None:
        """Return the term that matches the whole of `name`, which may be spelled LIKE_THIS."""
        return self._terms.get(_words(name)) or self._terms.get(_words(name.replace("_", " ")))

    def find(self, text: str) -> Iterator[Match]:
        """Yield the terms in a text, from left to right and without overlaps."""
        tokens = list(_tokens(text))
        words = tuple(_folded(token) for token, _ in tokens)
        at = 0
        while at < len(words):
            phrase = self._longest_phrase(words, at)
            if phrase:
                _, start = tokens[at]
                last_token, last_start = tokens[at + len(phrase) - 1]
                yield Match(self._terms[phrase], start, last_start + len(last_token))
            at += len(phrase) or 1

    def _longest_phrase(self, words: tuple[str, ...], at: int) -> tuple[str, ...]:
        """The words of the longest term that starts at this word; empty if none does."""
        for size in range(self._longest.get(words[at], 0), 0, -1):
            if words[at : at + size] in self._terms:
                return words[at : at + size]
        return ()


def _words(text: str) -> tuple[str, ...]:
    """Split a term into the words by which it is matched."""
    # The first two cases give what the third would. They keep the loading of the terms off a push's clock.
    if text.isascii():
        return tuple(_TOKEN.findall(text.lower()))
    if _is_unspaced(min(text)) and _is_unspaced(max(text)):
        return tuple(text)
    return tuple(_folded(token) for token, _ in _tokens(text))


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    """Yield each word or mark of punctuation, with the place where it starts."""
    for match in _TOKEN.finditer(text):
        start = match.start()
        if match[0].isascii():
            yield match[0], start
            continue
        for unspaced, characters in groupby(match[0], _is_unspaced):
            run = "".join(characters)
            tokens = list(run) if unspaced else [run]
            for token in tokens:
                yield token, start
                start += len(token)


def _is_unspaced(character: str) -> bool:
    """Whether a character is Chinese or Japanese.

    These languages put no spaces between words, so each character counts as a word.
    """
    return "\u3040" <= character <= "\u9fff"


def _folded(token: str) -> str:
    return "'" if token == "\u2019" else token.casefold()
