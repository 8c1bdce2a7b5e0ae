"""Find in the source the test that a runner has named."""

import re
from posixpath import splitext
from typing import NamedTuple

from judge_hook.core.change import Change, split_lines
from judge_hook.core.languages import is_test
from judge_hook.core.text import decode
from judge_hook.evidence.runners.report import Failure
from judge_hook.git.repository import GitTree


class Place(NamedTuple):
    """Where a test is written, as far as that is known."""

    path: str | None = None
    line: int | None = None


def place_of(failure: Failure, tree: GitTree) -> Place:
    """Look a test up by its file, which the runner may give from a folder below the root, and by its name."""
    file = failure.file.removeprefix("./")
    paths = [path for path in tree.paths() if file and _is_named(path, file)]
    if failure.name and (len(paths) != 1 or file.endswith(".rs")):  # cargo names only a crate's first file
        holding = tree.grep([failure.name], whole=False)
        paths = [path for path in paths if path in holding] or [path for path in holding if is_test(path)]
    if file in paths:
        paths = [file]
    if len(paths) != 1:
        return Place()
    lines = split_lines(decode(tree.read(paths[0]) or b""))
    numbers = (number for number, line in enumerate(lines, 1) if failure.name and failure.name in line)
    return Place(paths[0], next(numbers, None))


def is_written_by(change: Change, failure: Failure) -> bool:
    """Say whether the change adds this test's name to a file that did not hold it."""
    name = rf"(?<!\w){re.escape(failure.name)}(?!\w)"
    return bool(failure.name) and any(
        re.search(name, file.added_text) and not re.search(name, change.old_text(file) or "")
        for file in change.files
        if failure.name in file.added_text
    )


def _is_named(path: str, file: str) -> bool:
    """Whether `path` ends in the file name that a runner reported, which for a class has no suffix."""
    return any(f"/{name}".endswith(f"/{file}") for name in (path, splitext(path)[0]))
