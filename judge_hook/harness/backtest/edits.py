"""Read which lines each of many commits changed, in one pass and without keeping their text."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, NamedTuple, cast

from judge_hook.core.errors import JudgeError
from judge_hook.core.threads import Job
from judge_hook.git.raw_diff import DIFF_TREE
from judge_hook.git.repository import Repository
from judge_hook.harness.backtest.history import Landed

# A line whose spacing alone has changed still belongs to the commit that wrote it.
_DIFF = (*DIFF_TREE, "--stdin", "--always", "--root", "-p", "-U0", "--ignore-all-space")
_HUNK = rb"@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@"
_COMMIT = rb"[0-9a-f]{40,64}\n"


class Span(NamedTuple):
    """One diff hunk: where it starts in the old file, and how many lines it removes and adds."""

    start: int  # from 0
    removed: int
    added: int


@dataclass
class FileEdit:
    """What one commit did to one file. A path is empty on the side where the file is missing."""

    old_path: str = ""
    path: str = ""
    spans: list[Span] = field(default_factory=list)
    size: int = 0  # the bytes of the changed lines


def read_edits(repository: Repository, commits: Sequence[Landed]) -> list[list[FileEdit]]:
    """List each commit's edits against its first parent. Raises JudgeError."""
    pairs = "".join(f"{one.id} {one.parent}".strip() + "\n" for one in commits).encode()
    with repository.start(_DIFF) as process:

        def send() -> None:
            with cast("IO[bytes]", process.stdin) as stdin:
                stdin.write(pairs)

        Job(send)
        errors = Job(cast("IO[bytes]", process.stderr).read)
        edits = list(_parse(cast("IO[bytes]", process.stdout)))
        complaint = os.fsdecode(errors.result()).strip()
    if process.returncode or len(edits) != len(commits):
        raise JudgeError(f"git could not read the history: {complaint}")
    return edits


def _parse(lines: Iterable[bytes]) -> Iterator[list[FileEdit]]:
    """Parse git's patch output into a list of file edits for each commit.

    Each list is yielded empty, as soon as its commit's id is read, and is filled afterwards.
    """
    files: list[FileEdit] = []
    file = FileEdit()
    for line in lines:
        if file.spans and line.startswith((b"+", b"-")):
            file.size += len(line)
        elif line.startswith(b"diff --git "):
            file = FileEdit()
            files.append(file)
        elif hunk := re.match(_HUNK, line):
            first, removed, added = (int(number) for number in hunk.groups(b"1"))
            file.spans.append(Span(first - 1 if removed else first, removed, added))
        elif re.fullmatch(_COMMIT, line):
            files = []
            yield files
        else:
            _read_header(os.fsdecode(line), file)


def _read_header(line: str, file: FileEdit) -> None:
    """Set the file's old or new path from a diff header line.

    Git's escapes stay in the path, since it only has to be the same each time.
    """
    header = re.match(r'(--- "?a/|\+\+\+ "?b/|rename from "?|rename to "?)(.*?)"?\t?$', line)
    if not header:
        return
    if header[1].startswith(("---", "rename from")):
        file.old_path = header[2]
    else:
        file.path = header[2]
