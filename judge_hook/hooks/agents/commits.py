"""Finds the commits that an agent made during a turn, whether they were pushed, merged or left.

A new commit is the agent's if no remote has it. One that a remote has is the agent's only if a
reflog says that it was made here, since a fetch brings in new commits too.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from judge_hook.git.runner import Git

_MADE_HERE = re.compile(
    r"(?:commit|cherry-pick|revert|am)\b(?!: fast-forward)"
    r"|[^:]*\((?:pick|reword|edit|squash|fixup|merge|continue)\):"
    r"|(?:merge|pull)\b.*: Merge made by"
)
_RECEIVED = re.compile(r"fetch\b|pull\b.*: Fast-forward")


class Reflog(NamedTuple):
    """The commits in the reflogs, split into those made in this clone and those received."""

    made: set[str]
    received: set[str]

    def read(self, git: Git, refs: Sequence[str], since: float) -> None:
        """Add the entries that these refs have gained since that time."""
        if not refs:
            return
        options = ("--walk-reflogs", "--no-show-signature", f"--max-age={int(since)}", "--format=%H %gs")
        entries = git.text("log", *options, "--ignore-missing", "--stdin", "--", stdin=_lines(refs))
        for entry in entries.split("\n"):
            commit, _, action = entry.partition(" ")
            if _MADE_HERE.match(action):
                self.made.add(commit)
            elif _RECEIVED.match(action):
                self.received.add(commit)

    def guess_if_switched_off(self, git: Git, since: float) -> None:
        """Where git keeps no reflog, count the user's own recent commits on remotes as made here."""
        if git.setting("core.logAllRefUpdates").lower() not in ("false", "no", "off", "0"):
            return
        email = git.text("var", "GIT_COMMITTER_IDENT").partition("<")[2].partition(">")[0]
        recent = (f"--max-age={int(since)}", "--fixed-strings", f"--committer=<{email}>")
        self.made.update(git.text("rev-list", *recent, "--remotes").split())


class NewCommits:
    """The agent's new commits. `take` removes them one head at a time, each with its new ancestors."""

    def __init__(
        self, git: Git, heads: Sequence[str], before: Sequence[str], foreign: Sequence[str], reflog: Reflog
    ) -> None:
        """Find the agent's new commits.

        `before` are the commits that refs were at when the turn began, `foreign` other people's heads.
        """
        self._git = git
        unpushed = set(_rev_list(git, heads, [*before, *foreign, *reflog.received], "--remotes"))
        # A commit that was amended or reset away is on no ref any more.
        on_no_remote = _rev_list(git, reflog.made, before, "--remotes", "--tags")
        published = reflog.made.difference(on_no_remote)
        self._parents: dict[str, list[str]] = {}  # children come first
        for line in _rev_list(git, [*heads, *sorted(published)], before, options=["--parents"]):
            commit, *parents = line.split()
            if commit in unpushed or commit in reflog.made:
                self._parents[commit] = parents

    def drop_replays(self, old_tip: str, new_tip: str) -> None:
        """Leave out the commits that a rebase of a branch only copied."""
        options = ["--right-only", "--cherry-mark"]
        for marked in _rev_list(self._git, [f"{old_tip}...{new_tip}"], [], options=options):
            if marked.startswith("="):
                self._parents.pop(marked[1:], None)

    def newest(self) -> str | None:
        """Return a commit that `take` has not removed and that has no remaining child, or None."""
        return next(iter(self._parents), None)

    def take(self, head: str) -> list[str]:
        """Take the commits that lead up to `head`, and return the commits that they build on."""
        line, bases, waiting = set(), set(), [head]
        while waiting:
            commit = waiting.pop()
            if commit not in self._parents:
                bases.add(commit)
            elif commit not in line:
                line.add(commit)
                waiting += self._parents[commit]
        if len(bases) > 1:  # what was merged in may hold earlier commits of the agent's; they wait
            line = set(_rev_list(self._git, [head], bases))
        for commit in line:
            self._parents.pop(commit, None)
        return sorted(bases)


def published_or_trunk(git: Git) -> list[str]:
    """The rev-list arguments for the commits that count as old when the turn's start is unknown.

    These are the remotes' branches or, without a remote, main and master, or else HEAD.
    """
    if git.text("remote"):
        return ["--remotes"]
    # Without a remote all of history is unpushed, and none of it is new.
    trunks = git.text("for-each-ref", "--format=%(objectname)", "refs/heads/main", "refs/heads/master")
    return trunks.split() or ["HEAD"]


def _rev_list(
    git: Git, heads: Iterable[str], known: Iterable[str], *known_groups: str, options: Sequence[str] = ()
) -> list[str]:
    revisions = list(heads)
    if not revisions:
        return []
    revisions += [f"^{commit}" for commit in known]
    arguments = ("--topo-order", "--ignore-missing", *options, "--stdin", "--not", *known_groups, "--")
    return git.text("rev-list", *arguments, stdin=_lines(revisions)).splitlines()


def _lines(words: Iterable[str]) -> str:
    return "".join(f"{word}\n" for word in words)
