"""Choose the past commits to judge: those on a branch's line of first parents."""

import re
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from judge_hook.core.change import Commit
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import ChangeCase
from judge_hook.git.diff import diff_trees
from judge_hook.git.repository import Repository
from judge_hook.git.sources import rev_list
from judge_hook.git.task import Task, case_for
from judge_hook.harness.shallow import FETCH_MORE, cut_off_commits

DEFAULT_COUNT = 100
_ANCESTOR = r"(.+)(?:~\d*|\^)"


class Selection(NamedTuple):
    """Which commits the user asked for."""

    revisions: str = "HEAD"
    most: int | None = None
    since: datetime | None = None


class Landed(NamedTuple):
    """A commit, or a merge with all that it brought in."""

    id: str
    parent: str  # the first; empty for a root commit
    time: int  # when it was committed
    author: str
    commits: list[Commit]  # oldest first, so it is the last

    @property
    def title(self) -> str:
        """The subject or, for the merge of a pull request, that pull request's title."""
        subject, _, body = self.commits[-1].message.partition("\n")
        next_line = body.strip().partition("\n")[0].strip()
        is_merge = len(self.commits[-1].parents) > 1 and re.match(r"(?i)(auto )?merge ", subject)
        if is_merge and next_line and not next_line.startswith(("#", "*", "Conflicts:")):
            return next_line
        return subject.strip()

    def case(self, repository: Repository, name: str) -> ChangeCase:
        """Read the change as it was when it landed, with its messages as the task."""
        change = diff_trees(repository, self.parent or repository.empty_tree, self.id, self.commits)
        change.head = self.id
        case = case_for(change, Task(id=name), "")
        case.is_past = True
        return case


class Past(NamedTuple):
    """The commits to judge, and those that came after them. Both are oldest first."""

    chosen: list[Landed]
    later: list[Landed]
    notes: list[str]


class _Listed(NamedTuple):
    commit: Commit
    time: int
    author: str


def read_past(repository: Repository, selection: Selection) -> Past:
    """List the selected commits, and what followed them up to HEAD. Raises JudgeError."""
    cut_off = cut_off_commits(repository)
    ids = _selected_ids(repository, selection, is_shallow=bool(cut_off))
    notes = []
    if ids and ids[-1] in cut_off:  # its diff would be the whole repository
        oldest = ids.pop()
        if not ids:
            raise JudgeError(f"this shallow clone has no commit together with its parent; {FETCH_MORE}")
        notes.append(f"this clone is shallow, so the backtest starts after {oldest[:12]}; {FETCH_MORE}")
    if not ids:
        raise JudgeError(f"{selection.revisions} holds no commits{' since then' if selection.since else ''}")

    tip, start = ids[0], repository.commit_id(f"{ids[-1]}^")
    head = repository.commit_id("HEAD") or tip
    listed = _list_commits(repository, {tip, head}, start)
    line = _first_parents(head, listed)
    if tip not in line:
        line = _first_parents(tip, listed)
    unclaimed = {name: one for name, one in listed.items() if name not in cut_off}
    landed = [_with_merged_commits(listed[name], unclaimed) for name in line]
    return Past(landed[: len(ids)], landed[len(ids) :], notes)


def _selected_ids(repository: Repository, selection: Selection, is_shallow: bool) -> list[str]:
    """List the ids of the selected commits, the newest first."""
    left, dots, right = selection.revisions.replace("...", "..").partition("..")
    if selection.revisions == "HEAD" and not repository.commit_id("HEAD"):
        raise JudgeError("this branch has no commits yet")
    tip = repository.require_commit((right if dots else left) or "HEAD")
    start = _start_of_range(repository, left or "HEAD", is_shallow) if dots else None
    options = ["--first-parent"]
    if selection.since:
        options.append(f"--max-age={max(int(selection.since.timestamp()), 0)}")
    if selection.most or not (dots or selection.since):
        options.append(f"--max-count={selection.most or DEFAULT_COUNT}")
    return rev_list(repository, options, [tip], [start] if start else []).decode().split()


def _start_of_range(repository: Repository, revision: str, is_shallow: bool) -> str | None:
    """Find the commit before a range. `HEAD~500` in a shorter history means all of it."""
    commit = repository.commit_id(revision)
    ancestor = re.fullmatch(_ANCESTOR, revision)
    if commit or (ancestor and repository.commit_id(ancestor[1])):
        return commit
    advice = f"; this clone is shallow, so {FETCH_MORE}" if is_shallow else ""
    raise JudgeError(f"unknown revision {revision!r}{advice}")


def _list_commits(repository: Repository, heads: Collection[str], start: str | None) -> dict[str, _Listed]:
    options = ("--encoding=UTF-8", "--format=%P%n%ct%n%aN%n%B%x00")
    output = rev_list(repository, options, heads, [start] if start else []).decode("utf-8", "replace")
    listed = {}
    for record in output.split("\0\n")[:-1]:
        heading, parents, time, author, message = record.split("\n", 4)
        commit = Commit(heading.removeprefix("commit "), tuple(parents.split()), message.strip())
        listed[commit.id] = _Listed(commit, int(time or 0), author)
    return listed


def _first_parents(tip: str, listed: Mapping[str, _Listed]) -> list[str]:
    """Follow the first parents of a commit as far as they are listed, and return them oldest first."""
    line = []
    while tip in listed:
        line.append(tip)
        tip = next(iter(listed[tip].commit.parents), "")
    return line[::-1]


def _with_merged_commits(own: _Listed, unclaimed: dict[str, _Listed]) -> Landed:
    """Group a commit with the commits that it merged, and remove them all from `unclaimed`.

    The ancestors of earlier commits must have been removed already.
    """
    brought_in: list[Commit] = []
    waiting = [own.commit.id]
    while waiting:
        found = unclaimed.pop(waiting.pop(), None)
        if found:
            brought_in.append(found.commit)
            waiting += reversed(found.commit.parents)
    parent = next(iter(own.commit.parents), "")
    return Landed(own.commit.id, parent, own.time, own.author, brought_in[::-1])
