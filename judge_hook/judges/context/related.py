"""Code that a change does not touch but depends on, or that depends on it: ranked, and within a budget."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from judge_hook.core.change import Change, FileChange, Hit, Line, Tree
from judge_hook.core.text import decode, printable
from judge_hook.judges.chunks import Chunk, Excerpt, masked_lines, size_of
from judge_hook.judges.context.enclosing import outline_of
from judge_hook.judges.context.outline import Outline, defined_name
from judge_hook.judges.context.search import closeness, search
from judge_hook.judges.context.symbols import is_test, resigned_names, symbols_of

_MAX_NAMES = 30  # of each kind
_MAX_PER_NAME = 4
_MAX_SNIPPETS = 60
_MAX_LINES = 50
_AROUND_A_USE = 4
_COMMENT = re.compile(r"\s*(?:#(?!\[)|//|/?\*|--)")


class Wanted(NamedTuple):
    hit: Hit
    role: str
    whole: bool  # the whole function around the hit, or a few lines


def has_untouched_callers(change: Change, chunk: Chunk) -> bool:
    """Did a signature change while some caller did not? Also true where the search cannot rule it out."""
    files = _files_of(change, chunk)
    if not change.after or not (names := resigned_names(change, files)):
        return False
    found = search(change.after, names[:_MAX_NAMES], [file.path for file in files])
    untouched = _untouched(change, found.hits)
    return not found.complete or len(names) > _MAX_NAMES or any(_uses(untouched, name) for name in names)


def related_code(change: Change, chunk: Chunk, max_chars: int) -> list[Excerpt]:
    if not change.after or max_chars <= 0:
        return []
    files = _files_of(change, chunk)
    resigned, edited, called = (names[:_MAX_NAMES] for names in symbols_of(change, files))
    near = [file.path for file in files]
    hits = _untouched(change, search(change.after, sorted({*resigned, *edited, *called}), near).hits)
    hits.sort(key=lambda hit: -closeness(hit.path, near))
    wanted = chain(
        _in_turn([_callers(hits, name, "still uses") for name in resigned]),
        _in_turn([_definitions(hits, name) for name in called]),
        _in_turn(
            [_callers([hit for hit in hits if not is_test(hit.path)], name, "calls") for name in edited]
        ),
        _in_turn([_tests(hits, name) for name in (*resigned, *edited)]),
    )
    shown = {(part.path, line.number) for part in chunk for run in part.runs for line in run}
    return list(_excerpts(change.after, wanted, shown, max_chars))


def _files_of(change: Change, chunk: Chunk) -> list[FileChange]:
    paths = {excerpt.path for excerpt in chunk}
    return [file for file in change.judged if file.path in paths]


def _untouched(change: Change, hits: Sequence[Hit]) -> list[Hit]:
    paths = {hit.path for hit in hits}
    added = {(file.path, line.number) for file in change.files if file.path in paths for line in file.added}
    return [hit for hit in hits if (hit.path, hit.line) not in added and not _COMMENT.match(hit.text)]


def _defines(hit: Hit, name: str) -> bool:
    return (defined_name(hit.path, hit.text) or [None])[0] == name


def _uses(hits: Sequence[Hit], name: str) -> list[Hit]:
    """Calls before other mentions."""
    word = re.compile(rf"(?<![\w$]){name}\b")
    uses = [hit for hit in hits if name in hit.text and word.search(hit.text)][:200]
    return sorted(
        (hit for hit in uses if not _defines(hit, name)), key=lambda hit: f"{name}(" not in hit.text
    )


def _callers(hits: Sequence[Hit], name: str, verb: str) -> list[Wanted]:
    return [Wanted(hit, f"{verb} {name}", False) for hit in _uses(hits, name)[:_MAX_PER_NAME]]


def _tests(hits: Sequence[Hit], name: str) -> list[Wanted]:
    return [
        Wanted(hit, f"tests {name}", True) for hit in _uses([h for h in hits if is_test(h.path)], name)[:2]
    ]


def _definitions(hits: Sequence[Hit], name: str) -> list[Wanted]:
    found = [hit for hit in [hit for hit in hits if name in hit.text][:500] if _defines(hit, name)]
    found = [hit for hit in found if not is_test(hit.path)] or found
    # A name with many definitions says nothing about which one is called.
    return [Wanted(hit, f"defines {name}", True) for hit in found[:2]] if len(found) <= _MAX_PER_NAME else []


def _in_turn(groups: list[list[Wanted]]) -> Iterator[Wanted]:
    """The best of each group, then the second best of each."""
    return (wanted for rank in zip_longest(*groups) for wanted in rank if wanted)


def _excerpts(
    tree: Tree, wanted: Iterator[Wanted], shown: set[tuple[str, int]], room: int
) -> Iterator[Excerpt]:
    outlines: dict[str, Outline | None] = {}
    for _, (hit, role, whole) in zip(range(_MAX_SNIPPETS), wanted, strict=False):
        if (hit.path, hit.line) in shown:
            continue
        if hit.path not in outlines:
            outlines[hit.path] = outline_of(hit.path, decode(tree.read(hit.path) or b""))
        if not (outline := outlines[hit.path]):
            continue
        numbers = [number for number in _numbers(outline, hit.line, whole) if (hit.path, number) not in shown]
        lines = [Line(" ", number, outline.lines[number - 1]) for number in numbers]
        if lines and (size := size_of(lines) + len(hit.path) + len(role)) <= room:
            room -= size
            shown.update((hit.path, line.number) for line in lines)
            yield Excerpt(hit.path, printable(f"{hit.path} ({role})"), [masked_lines(lines)])


def _numbers(outline: Outline, number: int, whole: bool) -> range:
    holder = next(iter(outline.around(number)), None)
    if whole and holder and number < holder.first + _MAX_LINES:
        return range(holder.first, min(holder.last + 1, holder.first + _MAX_LINES))
    return range(max(number - _AROUND_A_USE, 1), min(number + _AROUND_A_USE, len(outline.lines)) + 1)
