"""Finds the commits whose deleted lines a fix puts back, which blame cannot see."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from benchmarks.regressions.history import Commit, History, git

# Short lines, comments and imports come and go without meaning much.
STATEMENT = re.compile(r"(?!#|//|\*|/\*|import |from |\"\"\").{12,}")

Line = tuple[str, str]  # A file's path, and a line of it without indentation.


@dataclass
class Deletions:
    """The source lines that each commit adds, and the commits that delete each line."""

    history: History
    added: dict[str, set[Line]]
    deleted_by: dict[Line, list[Commit]]

    @classmethod
    def read(cls, history: History, max_lines: int) -> "Deletions":
        """Index the commits of at most `max_lines`. Lines that only move are left out."""
        index = cls(history, defaultdict(set), defaultdict(list))
        small = [
            sha for sha, commit in history.commits.items() if commit.sources and commit.size <= max_lines
        ]
        options = ["--stdin", "-p", "-U0", "--no-renames", "--format=%x00%H"]
        for patch in git(history.clone, "diff-tree", *options, stdin="\n".join(small) + "\n").split("\0")[1:]:
            commit = history.commits[patch.partition("\n")[0]]
            added, deleted = _lines(patch, "+", commit), _lines(patch, "-", commit)
            index.added[commit.sha] = added - deleted
            for line in deleted - added:
                index.deleted_by[line].append(commit)
        return index

    def restored_by(self, fix: Commit) -> list[Commit]:
        """The latest earlier commits to delete lines that the fix adds, most lines first."""
        counts: Counter[str] = Counter()
        for line in sorted(self.added[fix.sha]):
            earlier = [commit for commit in self.deleted_by[line] if commit.time <= fix.time]
            counts.update(commit.sha for commit in earlier[:1])
        commits = [self.history.commits[sha] for sha, _ in counts.most_common()]
        return [commit for commit in commits if self.history.precedes(commit, fix)]


def _lines(patch: str, sign: str, commit: Commit) -> set[Line]:
    """The statements that a patch adds to or deletes from source files."""
    found: set[Line] = set()
    sources = commit.sources
    for section in patch.split("\ndiff --git a/")[1:]:
        path = section.partition(" b/")[0]
        if path in sources:
            hunks = section.partition("\n@@")[2].split("\n")
            texts = [line[1:].strip() for line in hunks if line.startswith(sign)]
            found.update((path, text) for text in texts if STATEMENT.fullmatch(text))
    return found
