"""Merge markers that a resolution left behind."""

import re
from collections.abc import Iterator

from judge_hook.diffs import Change, FileChange
from judge_hook.records import Finding
from judge_hook.rules.subject import Subject, quoted

NAME = "conflict-marker"
_MARKER = re.compile(r"^(?:<{7}|>{7})(?: .*)?$", re.M)
_PROSE = (".md", ".mdx", ".markdown")


def check(subject: Subject) -> Iterator[Finding]:
    for file in subject.change.files:
        if file.skipped == "excluded" or not _MARKER.search(file.added_text):
            continue
        examples = _fenced_lines(subject.change, file)
        for line in file.added:
            if _MARKER.match(line.text):
                yield Finding(
                    rule=NAME,
                    severity="note" if line.number in examples else "block",
                    path=file.path,
                    line=line.number,
                    quote=quoted(line.text),
                    message="a merge conflict marker is left in the file",
                    fix="finish resolving the conflict, and remove the markers",
                )
                if line.number not in examples:
                    break


def _fenced_lines(change: Change, file: FileChange) -> set[int]:
    """Documentation may show what a conflict looks like."""
    if not (change.is_answer or file.path.lower().endswith(_PROSE)):
        return set()
    fenced, inside = set(), False
    for number, text in enumerate((change.new_text(file) or "").split("\n"), 1):
        inside ^= text.lstrip().startswith(("```", "~~~"))
        if inside:
            fenced.add(number)
    return fenced
