"""Reads a clone's history: which commits look like fixes, and which commits they point at."""

import os
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

CODE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs)$")
TEST = re.compile(
    r"(^|/)(\w*[_-])?(tests?|specs?|testdata)(__)?/|(^|/)tests?(_[^/]*)?\.py$|[._](test|spec)\.\w+$"
)
NOT_SHIPPED = re.compile(r"(^|/)(docs?(_src)?|_?examples?|bench(marks?)?|scripts|tools|dist|\.github)/")
FIX = re.compile(r"\b(fix|bug|regress|revert|restore|crash|broke|panic)", re.I)
REGRESSION = re.compile(
    r"\bregress(ed|ions?)\b(?![\s_-]+(test|cover|case|guard))|\bintroduced (in|by|with)\b|\bbroke\b"
    r"|\bbroken (in|by|since)\b|\brevert|\bcaused by\b|\bused to work",
    re.I,
)


@dataclass(frozen=True)
class Commit:
    """A commit with one parent. `lines` counts the added and deleted lines of each file."""

    sha: str
    time: int
    message: str
    lines: dict[str, int]

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def size(self) -> int:
        return sum(self.lines.values())

    @property
    def tests(self) -> list[str]:
        return [path for path in self.lines if TEST.search(path)]

    @property
    def sources(self) -> list[str]:
        code = [path for path in self.lines if CODE.search(path)]
        return [path for path in code if not TEST.search(path) and not NOT_SHIPPED.search(path)]

    @property
    def source_size(self) -> int:
        return sum(self.lines[path] for path in self.sources)


def git(folder: Path, *arguments: str, stdin: str = "") -> str:
    """Run git in a folder, whatever repository the caller's environment names."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    command = ["git", "-C", str(folder), "-c", "core.quotePath=false", *arguments]
    done = subprocess.run(command, env=environment, input=stdin.encode(), capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


@dataclass
class History:
    """The commits of a clone from a date onwards. The clone is only read."""

    clone: Path
    since: str

    @cached_property
    def commits(self) -> dict[str, Commit]:
        """Commits by id, newest first, leaving out merges and roots."""
        options = ["--min-parents=1", "--max-parents=1", "--no-renames", f"--since={self.since}"]
        log = git(self.clone, "log", *options, "--numstat", "--format=%x00%H%x00%ct%x00%B%x00")
        fields = log.split("\0")[1:]
        commits = {}
        for start in range(0, len(fields), 4):
            sha, time, message, numstat = fields[start : start + 4]
            counts = re.findall(r"^(\d+)\t(\d+)\t(.+)$", numstat, re.M)
            lines = {path: int(added) + int(deleted) for added, deleted, path in counts}
            commits[sha] = Commit(sha, int(time), message.strip(), lines)
        return commits

    def diff(self, commit: Commit, paths: list[str]) -> str:
        """The commit's changes to some files, without context lines."""
        if not paths:
            return ""
        options = ["-U0", "--no-renames", "--no-ext-diff", "--no-color"]
        return git(self.clone, "diff", *options, f"{commit.sha}^", commit.sha, "--", *paths)

    def description(self, fix: Commit) -> str:
        """The message and the added lines, since a changelog or a comment often names the cause."""
        added = re.findall(r"^\+(?!\+\+)(.*)", self.diff(fix, list(fix.lines)), re.M)
        return "\n".join([fix.message, *added])

    def named(self, fix: Commit) -> list[Commit]:
        """Earlier commits that a fix names, by id or by the number of a pull request."""
        text = self.description(fix)
        ids = tuple(re.findall(r"\b[0-9a-f]{7,40}\b", text))
        numbers = set(re.findall(r"(?:#|/pull/|:ticket:`)(\d+)", text))
        found = []
        for commit in self.commits.values():
            own_numbers = re.findall(r"(?:\(#|Fixes: #)(\d+)", commit.message)
            is_named = commit.sha.startswith(ids) or numbers.intersection(own_numbers)
            if is_named and self.precedes(commit, fix):
                found.append(commit)
        return found

    def blamed(self, fix: Commit) -> list[Commit]:
        """The commits that last wrote the lines that a fix changes or adds to, most lines first."""
        counts: Counter[str] = Counter()
        for path in fix.sources:
            diff = self.diff(fix, [path])
            hunks = re.findall(r"^@@ -(\d+)(?:,(\d+))? ", diff, re.M)
            if not hunks or "\n--- /dev/null\n" in diff:
                continue
            ranges = [f"-L{max(int(start), 1)},+{max(int(count or 1), 1)}" for start, count in hunks]
            options = ["-w", "--line-porcelain", f"--since={self.since}", *ranges]
            try:
                blame = git(self.clone, "blame", *options, f"{fix.sha}^", "--", path)
            except subprocess.CalledProcessError:  # The file was empty before the fix.
                continue
            counts.update(re.findall(r"^([0-9a-f]{40}) \d+ \d+", blame, re.M))
        return [self.commits[sha] for sha, _ in counts.most_common() if sha in self.commits]

    def precedes(self, earlier: Commit, later: Commit) -> bool:
        """Whether one commit is a proper ancestor of another."""
        return not git(self.clone, "rev-list", "-1", earlier.sha, f"^{later.sha}^")
