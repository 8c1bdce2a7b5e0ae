"""Ask git which files differ, without their text."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from judge_hook.core.change import SUBMODULE_MODE, FileChange, Status

# Plumbing, which no setting of the user's can make hide a file.
DIFF_TREE = tuple("diff-tree -r -M --no-ext-diff --no-textconv --no-color --ignore-submodules=none".split())
RAW_DIFF = (*DIFF_TREE, "--raw", "-z", "--no-abbrev")
_STATUS_BY_LETTER: dict[str, Status] = {"A": "added", "D": "deleted", "R": "renamed"}


class RawEntry(NamedTuple):
    """One changed file, with no hunks."""

    commit: str | None
    file: FileChange
    earlier_blobs: list[str]  # one for each parent; "" where it lacks the file


def raw_entries(output: bytes) -> Iterator[RawEntry]:
    """Read the output of `RAW_DIFF`, for one pair of trees or for a list of commits."""
    fields = iter(os.fsdecode(output).split("\0")[:-1])
    commit = None
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        *columns, letters = field.lstrip(":").split()
        sides = len(columns) // 2
        modes = [_unless_zero(mode) for mode in columns[:sides]]
        blobs = [
            "" if mode == SUBMODULE_MODE else _unless_zero(blob)
            for mode, blob in zip(modes, columns[sides:], strict=True)
        ]
        old_path = next(fields)
        path = next(fields) if letters[0] in "RC" and sides == 2 else old_path
        file = FileChange(path, old_path, _STATUS_BY_LETTER.get(letters[0], "modified"))
        file.old_mode, file.new_mode = modes[0], modes[-1]
        file.old_blob, file.new_blob = blobs[0], blobs[-1]
        yield RawEntry(commit, file, blobs[:-1])


def _unless_zero(value: str) -> str:
    return value if value.strip("0") else ""
