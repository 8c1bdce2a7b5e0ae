"""The names that a change defines, alters and calls."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from judge_hook.core.change import Change, FileChange
from judge_hook.judges.context.enclosing import outline_of
from judge_hook.judges.context.outline import Definition, Outline, defined_name, family

_TEST_PATH = re.compile(r"(?:^|[/_.-])(?:tests?|testing|specs?|__tests__)[/_.-]|Tests?\.\w+$")
_CONSTRUCTORS = ("__init__", "__new__", "constructor", "initialize", "__construct")
_EVERYWHERE = frozenset(
    """and any all append assert bool catch def dict elif else err error expect float fmt for format func
    function get int isinstance join len let list log main make map match max min new not print println push
    range return self set Some sorted split str string String super switch test this tuple type typeof unwrap
    while with Err None""".split()
)


class Symbols(NamedTuple):
    resigned: list[str]  # removed, or with another signature
    edited: list[str]  # with another body
    called: list[str]  # by the added lines; the most used first


def is_test(path: str) -> bool:
    return bool(_TEST_PATH.search(path))


def symbols_of(change: Change, files: Sequence[FileChange]) -> Symbols:
    code = [file for file in files if family(file.path)]
    resigned = resigned_names(change, code)
    edited = []
    for file in code:
        if file.status != "added" and not is_test(file.path):
            edited += _holders(outline_of(file.path, change.new_text(file)), _touched(file))
    calls = Counter[str]()
    for file in code:
        for name in re.findall(r"(?<![\w$])([A-Za-z_]\w{2,80}+)\(", file.added_text):
            calls[name] += 1 if is_test(file.path) else 10
    return Symbols(
        resigned,
        [name for name in _searchable(edited) if name not in resigned],
        _searchable(name for name, _ in calls.most_common()),
    )


def resigned_names(change: Change, files: Sequence[FileChange]) -> list[str]:
    """Functions and types that callers knew, and that are now gone or take other arguments."""
    names = []
    for file in files:
        is_old_source = file.status != "added" and family(file.path) and not is_test(file.path)
        if not is_old_source or not _may_touch_a_signature(change, file):
            continue
        old = _signatures(outline_of(file.old_path, change.old_text(file)))
        new = _signatures(outline_of(file.path, change.new_text(file)))
        names += [name for name, _ in sorted(old - new)]
    return list(dict.fromkeys(name for name in names if name.isidentifier()))


def _may_touch_a_signature(change: Change, file: FileChange) -> bool:
    if any(defined_name(file.path, line.text) for line in file.removed):
        return True
    if not (outline := outline_of(file.path, change.new_text(file))):
        return False
    for number in _touched(file):
        for holder in outline.around(number)[:1]:
            above = "".join(outline.lines[holder.first - 1 : min(number - 1, holder.first + 40)])
            if above.count("(") > above.count(")") and outline.lines[holder.first - 1].rstrip()[-1:] in "(,":
                return True
    return False


def _signatures(outline: Outline | None) -> set[tuple[str, str]]:
    if not outline:
        return set()
    found = filter(None, map(outline.at, range(1, len(outline.lines) + 1)))
    reachable = (one for one in found if all(outer.is_type for outer in outline.around(one.first)[1:]))
    return {(_public_name(outline, one), outline.signature(one)) for one in reachable}


def _touched(file: FileChange) -> list[int]:
    return sorted({line.number for line in (*file.added, *file.removed)})


def _holders(outline: Outline | None, numbers: list[int]) -> list[str]:
    if not outline:
        return []
    functions = ([one for one in outline.around(number) if not one.is_type] for number in numbers)
    return [_public_name(outline, holders[-1]) for holders in functions if holders]


def _public_name(outline: Outline, definition: Definition) -> str:
    """Callers name a constructor by its class."""
    types = (one.name for one in outline.around(definition.first) if one.is_type)
    return next(types, definition.name) if definition.name in _CONSTRUCTORS else definition.name


def _searchable(names: Iterable[str]) -> list[str]:
    unique = dict.fromkeys(names)
    return [name for name in unique if name.isidentifier() and name not in _EVERYWHERE and name[:2] != "__"]
