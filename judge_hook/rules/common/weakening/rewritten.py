"""Find expected values and snapshots that were rewritten though no code changed."""

import re
from collections.abc import Iterator, Sequence

from judge_hook.core.change import FileChange, Line
from judge_hook.core.languages import PROSE, is_test, language_of
from judge_hook.rules.common.subject import Edit, Source
from judge_hook.rules.common.weakening.signs import ASSERTION, Weakening, holds_tests, lines_with

_LITERAL = r""""(?:[^"\\]|\\.)*+"|-?\b\d[\d.]*+|\b(?:[Tt]rue|[Ff]alse|None|null|nil)\b"""
_EXPECTED = r"(?i)\b(?:want|expected)\w*+\s*+:?[=:]"
_SNAPSHOTS = (".snap", ".golden", ".ambr", ".approved.txt")
_MESSAGE = "an expected value is rewritten, though no code changed"


def changes_code(files: Sequence[FileChange]) -> bool:
    """Say whether any of these files changes more than tests, snapshots and prose."""
    return any(_is_code(file) for file in files)


def find(source: Source) -> Iterator[Weakening]:
    """Yield the rewritten values of one file."""
    if source.path.endswith(_SNAPSHOTS):
        replacements = (edit for edit in source.edits if edit.removed and edit.added)
        yield from (Weakening(_MESSAGE, edit.added[0]) for edit in replacements)
    elif holds_tests(source.file):
        for edit in source.edits:
            yield from (Weakening(_MESSAGE, line) for line in _with_other_values(edit))


def _is_code(file: FileChange) -> bool:
    if is_test(file.path) or language_of(file.path) in PROSE or file.path.endswith(_SNAPSHOTS):
        return False
    if not holds_tests(file):
        return True
    changed = file.added + file.removed  # Rust keeps tests beside the code, so there the lines decide
    return len(lines_with(ASSERTION, changed)) < len(changed)


def _with_other_values(edit: Edit) -> Iterator[Line]:
    """Yield the expectations that differ from a removed line only in their literals."""
    old_values = dict(map(_form_and_values, edit.removed))
    if not old_values:
        return
    for line in edit.added:
        form, values = _form_and_values(line)
        if old_values.get(form, values) == values:
            continue
        if lines_with(ASSERTION, [line]) or re.search(_EXPECTED, form):
            yield line


def _form_and_values(line: Line) -> tuple[str, list[str]]:
    text = line.text.strip()[:500].replace("'", '"')
    return re.sub(_LITERAL, "_", text), re.findall(_LITERAL, text)
