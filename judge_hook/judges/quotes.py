"""Check a judge's quotes against what it was shown. Locations come from here, not from the model."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from judge_hook.core.change import Line
from judge_hook.core.records import Defect
from judge_hook.judges.chunks import Excerpt

_SHORTEST_FRAGMENT = 4  # anything shorter is found by chance, unless it is a whole line
_GUTTER = re.compile(r"^[ \t]*(?:\d+ [+ ]?|[+-])", re.M)


def locate(defect: Defect, excerpts: Sequence[Excerpt], task: str) -> Defect:
    for quote in dict.fromkeys(map(_squeezed, _readings(defect.quote))):
        if places := list(_places(quote, excerpts)):
            path, line, changed = max(places, key=lambda place: _likelihood(defect, *place))
            found = {"found_in": "change" if changed else "context", "path": path, "line": line.number}
            removed = line.marker == "-"
            found |= {"removed": removed, "location": f"{path}:{line.number}{' (a removed line)' * removed}"}
            return Defect.model_validate(defect.model_dump() | found)
        if len(quote) >= 2 * _SHORTEST_FRAGMENT and quote in _squeezed(task):
            return defect.model_copy(update={"found_in": "task", "location": "task"})
    return defect


def _readings(quote: str) -> list[str]:
    """As given, then without the backticks, line numbers and markers that models copy along."""
    bare = quote.strip().strip("`")
    return [quote, bare, _GUTTER.sub("", bare)]


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _places(quote: str, excerpts: Sequence[Excerpt]) -> Iterator[tuple[str, Line, bool]]:
    """Each place's path and first line, and whether the change touched any of its lines."""
    for excerpt in excerpts if quote else ():
        for run in excerpt.runs:
            for other_side in "-+":
                lines = [line for line in run if line.marker != other_side]
                texts = [_squeezed(line.text) for line in lines]
                if quote not in (joined := "".join(texts)):
                    continue
                ends = list(accumulate(map(len, texts)))
                for match in re.finditer(re.escape(quote), joined):
                    first, last = bisect_right(ends, match.start()), bisect_right(ends, match.end() - 1)
                    if len(quote) >= _SHORTEST_FRAGMENT or texts[first] == quote:
                        changed = any(line.marker != " " for line in lines[first : last + 1])
                        yield excerpt.path, lines[first], changed


def _likelihood(defect: Defect, path: str, line: Line, changed: bool) -> tuple[bool, ...]:
    said = f"{defect.location} {defect.issue}"
    return changed, line.marker == "+", path in said, f":{line.number}" in said
