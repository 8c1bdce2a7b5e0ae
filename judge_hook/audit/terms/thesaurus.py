"""Term files in Terraphim's format, and the matcher: whole words, the longest match first."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from judge_hook.core.bundled import bundled
from judge_hook.core.text import decode

# Spaces and hyphens only part words. Other punctuation is a token, so that no phrase spans a full stop.
_TOKEN = re.compile(r"\w+|[^\w\s-]")


class Term:
    __slots__ = ("concept", "text", "topic")

    def __init__(self, text: str, concept: str, topic: str = "") -> None:
        self.text, self.concept, self.topic = text, concept, topic

    @property
    def label(self) -> str:
        """How the log names it."""
        return f"{self.concept}:{self.topic}" if self.topic else self.concept


def parse_terms(concept: str, data: bytes) -> Iterator[Term]:
    """The entries of the `synonyms::` lines. A `##` heading above them is their topic."""
    topic = ""
    for line in decode(data).splitlines():
        if line.startswith("## "):
            topic = line.strip("# \t").lower()
        key, found, listed = line.partition("::")
        if found and key.strip("-* \t").lower() == "synonyms":
            for entry in listed.replace("，", ",").replace("、", ",").split(","):
                if text := entry.strip():
                    yield Term(text, concept, topic)


def built_in_terms() -> Iterator[Term]:
    for path in sorted(bundled("kg").iterdir()):
        if path.suffix == ".md":
            yield from parse_terms(path.stem, path.read_bytes())


class Thesaurus:
    """Where two terms have the same words, the later one holds."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._terms = {words: term for term in terms if (words := _words(term.text))}
        self._longest = {words[0]: len(words) for words in sorted(self._terms, key=len)}

    def __iter__(self) -> Iterator[Term]:
        return iter(self._terms.values())

    def lookup(self, name: str) -> Term | None:
        """The term that is all of this name, which may be spelled LIKE_THIS."""
        return self._terms.get(_words(name)) or self._terms.get(_words(name.replace("_", " ")))

    def find(self, text: str) -> Iterator[tuple[Term, int, int]]:
        """Each match with its start and end, from left to right and without overlaps."""
        tokens = list(_tokens(text))
        words = tuple(_folded(token) for token, _ in tokens)
        at = 0
        while at < len(words):
            for size in range(min(self._longest.get(words[at], 0), len(words) - at), 0, -1):
                if term := self._terms.get(words[at : at + size]):
                    last, start = tokens[at + size - 1]
                    yield term, tokens[at][1], start + len(last)
                    at += size - 1
                    break
            at += 1


def _words(text: str) -> tuple[str, ...]:
    # The first two cases give what the third would. They keep the loading of the terms off a push's clock.
    if text.isascii():
        return tuple(_TOKEN.findall(text.lower()))
    if _is_unspaced(min(text)) and _is_unspaced(max(text)):
        return tuple(text)
    return tuple(_folded(token) for token, _ in _tokens(text))


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    for match in _TOKEN.finditer(text):
        start = match.start()
        if match[0].isascii():
            yield match[0], start
            continue
        for unspaced, characters in groupby(match[0], _is_unspaced):
            for token in characters if unspaced else ["".join(characters)]:
                yield token, start
                start += len(token)


def _is_unspaced(character: str) -> bool:
    """Chinese and Japanese put no spaces between words, so each character counts as one."""
    return "\u3040" <= character <= "\u9fff"


def _folded(token: str) -> str:
    return "'" if token == "\u2019" else token.casefold()
