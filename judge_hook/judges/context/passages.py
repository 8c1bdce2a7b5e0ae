"""Choose the passages of long guidance that bear most on a change, wherever in the files they stand."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from judge_hook.secrets.masking import mask

_MAX_FILE_CHARS = 1_000_000
_LONGEST_PASSAGE = 800
_GAP = "..."
_START = r"\s*(?:#|[-*+] |\d+[.)] |\|)"  # of a heading, an item of a list or a row of a table
_RULE = (
    r"(?i)\b(?:must|never|always|shall|should|do not|don't|avoid|forbid\w*|prohibit\w*|require[sd]?"
    r"|not allowed|only|no|prefer|use)\b|必须|禁止|不要|不得|不能|务必"
)
_WORD = r"[A-Z]?[a-z]{3,}|[A-Z]{3,}|[^\W\d_a-zA-Z]{2}"
_STEM_CHARS = 5
_RULE_WEIGHT = 1.0  # as much as a word that only this passage shares with the change


class _Passage(NamedTuple):
    path: str
    heading: str
    text: str


def most_relevant(texts: Mapping[str, str], work: str, max_chars: int) -> tuple[dict[str, str], list[str]]:
    """Trim the texts to the passages most relevant to `work`, within `max_chars`.

    Returns what is kept of each text, in its own order, and the paths of those that were cut.
    """
    # Masked before it is cut, since half a key is not recognised.
    passages = [one for path, text in texts.items() for one in _passages(path, mask(text[:_MAX_FILE_CHARS]))]
    chosen = _choose(passages, work, max_chars)
    lines: dict[str, list[str]] = {path: [] for path in texts}
    cut = [path for path, text in texts.items() if len(text) > _MAX_FILE_CHARS]
    shown_under = None
    for index, passage in enumerate(passages):
        own = lines[passage.path]
        if index not in chosen:
            cut.append(passage.path)
            own += [] if own[-1:] == [_GAP] else [_GAP]
            continue
        if passage.heading and shown_under != (passage.path, passage.heading):
            own.append(passage.heading)
        shown_under = (passage.path, passage.heading)
        own.append(passage.text)
    kept = {path: "\n".join(own) for path, own in lines.items() if own not in ([], [_GAP])}
    return kept, list(dict.fromkeys(cut))


def _choose(passages: list[_Passage], work: str, max_chars: int) -> set[int]:
    """Return the indexes of the most relevant passages that fit in `max_chars`.

    Those that share rare words with the change, and those that state a rule, come first.
    """
    of_work = _stems(work)
    shared = [_stems(f"{one.heading} {one.text}") & of_work for one in passages]
    uses = Counter(stem for stems in shared for stem in stems)

    def relevance(index: int) -> float:
        is_rule = re.search(_RULE, passages[index].text)
        return sum(1 / uses[stem] for stem in sorted(shared[index])) + (_RULE_WEIGHT if is_rule else 0)

    chosen, headings, room = set(), set(), max_chars
    for index in sorted(range(len(passages)), key=relevance, reverse=True):
        path, heading, text = passages[index]
        size = len(text) + len(_GAP) + 2
        if (path, heading) not in headings:
            size += len(heading) + 1
        if size <= room:
            room -= size
            chosen.add(index)
            headings.add((path, heading))
    return chosen


def _stems(text: str) -> set[str]:
    return {word.lower()[:_STEM_CHARS].removesuffix("s") for word in set(re.findall(_WORD, text))}


def _passages(path: str, text: str) -> Iterator[_Passage]:
    heading = ""
    for block in _blocks(text):
        if block.startswith("#"):
            heading = block[:_LONGEST_PASSAGE]
            continue
        pieces = [block] if len(block) <= _LONGEST_PASSAGE else re.split(r"(?<=[.!?。])\s+|\n", block)
        yield from (_Passage(path, heading, piece) for piece in pieces if piece.strip())


def _blocks(text: str) -> Iterator[str]:
    """Yield each heading, paragraph and item of a list. A fenced example stays in one piece."""
    block: list[str] = []
    in_fence = False
    for line in text.split("\n"):
        follows_heading = bool(block) and block[0].startswith("#")
        if block and not in_fence and (follows_heading or not line.strip() or re.match(_START, line)):
            yield "\n".join(block)
            block = []
        if line.lstrip().startswith(("```", "~~~")):
            in_fence = not in_fence
        if line.strip():
            block.append(line)
    if block:
        yield "\n".join(block)
