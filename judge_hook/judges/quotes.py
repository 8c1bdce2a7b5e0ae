"""Check a judge's quotes against what it was shown. Locations come from here, not from the model."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from judge_hook.core.change import Line
from judge_hook.core.records import Defect, Requirement
from judge_hook.judges.chunks import Excerpt
from judge_hook.judges.reply import ListedRequirement
from judge_hook.secrets.quoting import safe_quote

_SHORTEST_FRAGMENT = 4  # anything shorter is found by chance, unless it is a whole line
_GUTTER = re.compile(r"^[ \t]*(?:\d+ [+ ]?|[+-])", re.M)


class _Place(NamedTuple):
    path: str
    line: Line  # the first of the quote's lines
    is_changed: bool  # the change touched one of them


def locate(defect: Defect, excerpts: Sequence[Excerpt], task: str) -> Defect:
    """Set a defect's location by finding its quote in the excerpts, or else in the task.

    From then on the quote holds no more of a secret's line than is surely harmless.
    """
    located = _located(defect, excerpts, task)
    return located.model_copy(update={"quote": safe_quote(defect.quote)})


def _located(defect: Defect, excerpts: Sequence[Excerpt], task: str) -> Defect:
    for quote in _readings(defect.quote):
        places = list(_places(quote, excerpts))
        if places:
            return _placed(defect, max(places, key=lambda place: _likelihood(defect, place)))
        if is_in_task(quote, task):
            return defect.model_copy(update={"found_in": "task", "location": "task"})
    return defect


def locate_requirement(listed: ListedRequirement, excerpts: Sequence[Excerpt]) -> Requirement:
    """Set a requirement's file and line by finding the quote that the judge says meets it."""
    located = locate(Defect(quote=listed.quote), excerpts, task="")
    return Requirement(text=listed.text, met=listed.met, path=located.path, line=located.line)


def is_in_task(quote: str, task: str) -> bool:
    """Whether a quote occurs in the task, and is too long to match by chance."""
    words = _squeezed(quote)
    return len(words) >= 2 * _SHORTEST_FRAGMENT and words in _squeezed(task)


def _placed(defect: Defect, place: _Place) -> Defect:
    is_removed = place.line.marker == "-"
    location = f"{place.path}:{place.line.number}"
    found = {
        "found_in": "change" if place.is_changed else "context",
        "path": place.path,
        "line": place.line.number,
        "removed": is_removed,
        "location": f"{location} (a removed line)" if is_removed else location,
    }
    return Defect.model_validate(defect.model_dump() | found)  # validated, so that the path is masked


def _readings(quote: str) -> list[str]:
    """The variants of a quote to search for, with whitespace removed.

    First as given, then without the backticks, line numbers and markers that models copy along.
    """
    bare = quote.strip().strip("`")
    readings = map(_squeezed, [quote, bare, _GUTTER.sub("", bare)])
    return [reading for reading in dict.fromkeys(readings) if reading]


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _places(quote: str, excerpts: Sequence[Excerpt]) -> Iterator[_Place]:
    """Every place of a quote, in the new text and in the old."""
    for excerpt in excerpts:
        for run in excerpt.runs:
            new_lines = [line for line in run if line.marker != "-"]
            old_lines = [line for line in run if line.marker != "+"]
            yield from _places_in(quote, excerpt.path, new_lines)
            yield from _places_in(quote, excerpt.path, old_lines)


def _places_in(quote: str, path: str, lines: Sequence[Line]) -> Iterator[_Place]:
    texts = [_squeezed(line.text) for line in lines]
    joined = "".join(texts)
    if quote not in joined:
        return
    ends = list(accumulate(map(len, texts)))
    for match in re.finditer(re.escape(quote), joined):
        first, last = bisect_right(ends, match.start()), bisect_right(ends, match.end() - 1)
        if len(quote) >= _SHORTEST_FRAGMENT or texts[first] == quote:
            is_changed = any(line.marker != " " for line in lines[first : last + 1])
            yield _Place(path, lines[first], is_changed)


def _likelihood(defect: Defect, place: _Place) -> tuple[bool, ...]:
    """Sort key for choosing among the places where a quote occurs.

    It prefers a changed line, then an added one, then the file and the line that the judge names.
    """
    said = f"{defect.location} {defect.issue}"
    return place.is_changed, place.line.marker == "+", place.path in said, f":{place.line.number}" in said
