"""The functions and types that a change removes, or gives another signature."""

from collections.abc import Sequence

from judge_hook.core.change import Change, FileChange
from judge_hook.core.languages import is_test
from judge_hook.judges.context.enclosing import outline_of
from judge_hook.judges.context.outline import LONGEST_SIGNATURE, Definition, Outline, defined_name, family

_CONSTRUCTORS = ("__init__", "__new__", "constructor", "initialize", "__construct")


def changed_signatures(change: Change, files: Sequence[FileChange]) -> list[str]:
    """List the functions and types in these files that were removed or whose signature changed."""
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
    """Whether the edits to a file may change a signature.

    A quick check, which spares most changes the outlining of two whole files.
    """
    if any(defined_name(file.path, line.text) for line in file.removed):
        return True
    outline = outline_of(file.path, change.new_text(file))
    if not outline:
        return False
    touched = {line.number for line in (*file.added, *file.removed)}
    return any(_is_among_parameters(outline, number) for number in touched)


def _is_among_parameters(outline: Outline, number: int) -> bool:
    holders = outline.around(number)
    if not holders:
        return False
    first = holders[0].first
    above = "".join(outline.lines[first - 1 : min(number - 1, first + LONGEST_SIGNATURE)])
    goes_on = outline.lines[first - 1].rstrip().endswith(("(", ","))
    return goes_on and above.count("(") > above.count(")")


def _signatures(outline: Outline | None) -> set[tuple[str, str]]:
    """The name and signature of each definition that is not local to a function."""
    if not outline:
        return set()
    signatures = set()
    for number in range(1, len(outline.lines) + 1):
        definition = outline.at(number)
        if definition and all(outer.is_type for outer in outline.around(number)[1:]):
            signatures.add((_public_name(outline, definition), outline.signature(definition)))
    return signatures


def _public_name(outline: Outline, definition: Definition) -> str:
    """The name by which callers refer to a definition. For a constructor that is its class's name."""
    if definition.name not in _CONSTRUCTORS:
        return definition.name
    types = (one.name for one in outline.around(definition.first) if one.is_type)
    return next(types, definition.name)
