"""A change of several chunks in one view: the lines through which its parts meet."""

import re
from collections.abc import Sequence

from judge_hook.core.change import Line
from judge_hook.judges.chunks import Chunk, Excerpt, size_of
from judge_hook.judges.context.outline import defined_name, family

_IMPORT = re.compile(r"\s*(?:import|from \S+ import|use|using|require|#include|export)\b")
_WORD = re.compile(r"[^\W\d]\w{3,}")
_LONGEST_LINE = 300
_OPENING_LINES = 3


def overview(excerpts: Sequence[Excerpt], task: str, max_chars: int) -> Chunk:
    """Definitions first, then their uses in other files, imports, each file's opening, the task's words."""
    changed = [[line for run in one.runs for line in run if _is_telling(line)] for one in excerpts]
    definitions = [_definitions(one.path, lines) for one, lines in zip(excerpts, changed, strict=True)]
    names = {name for defined in definitions for name in defined.values()}
    asked = set(_WORD.findall(task.lower()))
    ranked = []
    for file, (lines, defined) in enumerate(zip(changed, definitions, strict=True)):
        foreign = names - set(defined.values())
        seen = [0] * 6
        for position, line in enumerate(lines):
            words = _WORD.findall(line.text)
            tests = (
                position in defined,
                not foreign.isdisjoint(words),
                _IMPORT.match(line.text),
                position < _OPENING_LINES,
                not asked.isdisjoint(map(str.lower, words)),
                True,
            )
            kind = next(index for index, passed in enumerate(tests) if passed)
            seen[kind] += 1
            # Each further line of one kind in one file counts less, so that no file crowds out the rest.
            ranked.append((seen[kind] * 2**kind, file, position))
    kept: dict[int, list[int]] = {}
    room = max_chars
    for _, file, position in sorted(ranked):
        room -= size_of([changed[file][position]]) + (0 if file in kept else len(excerpts[file].title))
        if room < 0:
            break
        kept.setdefault(file, []).append(position)
    return [
        excerpts[file]._replace(runs=_runs([changed[file][position] for position in sorted(kept[file])]))
        for file in sorted(kept)
    ]


def _is_telling(line: Line) -> bool:
    return line.marker != " " and 3 < len(line.text.strip()) <= _LONGEST_LINE


def _definitions(path: str, lines: list[Line]) -> dict[int, str]:
    named = (defined_name(path, line.text) for line in lines) if family(path) else ()
    return {position: found[0] for position, found in enumerate(named) if found}


def _runs(lines: list[Line]) -> list[list[Line]]:
    runs: list[list[Line]] = []
    for line in lines:
        if not runs or line.number > runs[-1][-1].number + 1:
            runs.append([])
        runs[-1].append(line)
    return runs
