"""Condense a change of several chunks into one overview, of the lines that show how its parts connect."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from judge_hook.core.change import Line
from judge_hook.judges.chunks import Chunk, Excerpt, size_of
from judge_hook.judges.context.outline import defined_name, family

_IMPORT = re.compile(r"\s*(?:import|from \S+ import|use|using|require|#include|export)\b")
_WORD = re.compile(r"[^\W\d]\w{3,}")
_LONGEST_LINE = 300
_OPENING_LINES = 3


class _Kind(IntEnum):
    """The kinds of changed line, ordered by how much they show about how the parts connect."""

    DEFINITION = 0
    USE_OF_ANOTHER_FILES_NAME = 1
    IMPORT = 2
    OPENING = 3
    WORD_OF_THE_TASK = 4
    OTHER = 5


class _Candidate(NamedTuple):
    rank: int  # the lowest is taken first
    file: int
    position: int


def overview(excerpts: Sequence[Excerpt], task: str, max_chars: int) -> Chunk:
    """Choose the changed lines of every file that best show how the parts connect, as many as fit."""
    changed = [[line for run in one.runs for line in run if _is_telling(line)] for one in excerpts]
    kept: dict[int, list[int]] = {}
    room = max_chars
    for _, file, position in sorted(_candidates(excerpts, changed, task)):
        room -= size_of([changed[file][position]])
        if file not in kept:
            room -= len(excerpts[file].title)
        if room < 0:
            break
        kept.setdefault(file, []).append(position)
    chosen = []
    for file in sorted(kept):
        lines = [changed[file][position] for position in sorted(kept[file])]
        chosen.append(excerpts[file]._replace(runs=runs_of(lines)))
    return chosen


def _candidates(excerpts: Sequence[Excerpt], changed: list[list[Line]], task: str) -> Iterator[_Candidate]:
    definitions = [_definitions(one.path, lines) for one, lines in zip(excerpts, changed, strict=True)]
    all_names = {name for defined in definitions for name in defined.values()}
    task_words = set(_WORD.findall(task.lower()))
    for file, (lines, defined) in enumerate(zip(changed, definitions, strict=True)):
        foreign_names = all_names - set(defined.values())
        seen = Counter[_Kind]()
        for position, line in enumerate(lines):
            kind = _Kind.DEFINITION
            if position not in defined:
                kind = _kind_of(line, position, foreign_names, task_words)
            # Each further line of one kind in one file counts less, so that no file crowds out the rest.
            seen[kind] += 1
            yield _Candidate(seen[kind] * 2**kind, file, position)


def _kind_of(line: Line, position: int, foreign_names: set[str], task_words: set[str]) -> _Kind:
    words = _WORD.findall(line.text)
    if not foreign_names.isdisjoint(words):
        return _Kind.USE_OF_ANOTHER_FILES_NAME
    if _IMPORT.match(line.text):
        return _Kind.IMPORT
    if position < _OPENING_LINES:
        return _Kind.OPENING
    return _Kind.OTHER if task_words.isdisjoint(map(str.lower, words)) else _Kind.WORD_OF_THE_TASK


def _is_telling(line: Line) -> bool:
    return line.marker != " " and 3 < len(line.text.strip()) <= _LONGEST_LINE


def _definitions(path: str, lines: list[Line]) -> dict[int, str]:
    """The names that these lines define, by the line's position."""
    if not family(path):
        return {}
    named = [defined_name(path, line.text) for line in lines]
    return {position: found.name for position, found in enumerate(named) if found}


def runs_of(lines: Sequence[Line]) -> list[list[Line]]:
    """Group lines, which are in order, into runs without gaps."""
    runs: list[list[Line]] = []
    for line in lines:
        if not runs or line.number > runs[-1][-1].number + 1:
            runs.append([])
        runs[-1].append(line)
    return runs
