"""Reads the state of a work tree, and writes it as a git tree without touching the repository.

This module loads only the standard library, since most of an agent's stops bring no change.
"""

import os
import re
import shutil
import stat
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from judge_hook.core.hashing import hash_of
from judge_hook.core.threads import Job
from judge_hook.git.runner import Git, NotARepository

MAX_COPIED_BYTES = 8 * 2**20  # of one uncommitted file, unless the caller allows more
_STATUS = (
    *("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"),
    *("--untracked-files=no", "--ignore-submodules=dirty"),
)
# An entry of that output starts with its kind: changed, unmerged or untracked.
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


class Status(NamedTuple):
    """How a work tree differs from HEAD. It is cheap to get, since no file's content is copied."""

    head: str  # empty before the first commit
    branch: str
    signature: str  # differs if anything does
    changed: list[str]  # every path that differs from HEAD; the lists below are of unstaged ones
    deleted: list[str]
    edited: list[str]
    oversized: dict[str, str]  # edited, but too large to copy; each with its size and times
    hidden: list[str]  # the changed paths that are marked assume-unchanged or skip-worktree


class Snapshot(NamedTuple):
    """A work tree at one moment."""

    head: str
    branch: str
    tree: str  # with edits and new files
    oversized: dict[str, str]


class WorkTree(NamedTuple):
    """The main work tree of a repository, or a linked one."""

    root: Path
    common_dir: Path
    index_file: Path
    objects: Path

    @classmethod
    def find(cls, folder: str | Path) -> "WorkTree | None":
        """The work tree that holds this folder, or None if it is in no repository."""
        paths = ("--show-toplevel", "--git-common-dir", "--git-path", "index", "--git-path", "objects")
        try:
            found = Git(folder).text("rev-parse", *paths)
        except NotARepository:
            return None
        return cls(*(Path(folder, line).resolve() for line in found.split("\n")))

    @property
    def git(self) -> Git:
        """Runs git in this work tree."""
        return Git(self.root)

    def status(self, largest_file: int | None = None, with_hidden: bool = True) -> Status:
        """List the edits and new files. Ignored files and nested repositories are left out."""
        # In a large repository, checking the tracked files and finding the others take about as long.
        tracked = Job(lambda: self.git.text(*_STATUS))
        listing = self.git.text("ls-files", "-v", "-z", "--cached", "--others", "--exclude-standard")
        unusual = re.findall(r"\0([?hSs]) ([^\0]*)", f"\0{listing}")
        marked = self._marked_paths(unusual) if with_hidden else set()
        output = tracked.result()
        if marked:
            output = self._status_without_marks(marked)
        records = list(filter(None, output.split("\0")))
        records += [f"? {path}" for tag, path in unusual if tag == "?"]
        headers = dict(record[2:].split(" ", 1) for record in records if record.startswith("#"))
        changed, deleted, edited, stamps = [], [], [], []
        oversized = {}
        for record in records:
            if record.startswith("#") or record.endswith("/"):
                continue
            path = record.split(" ", _FIELDS_BEFORE_PATH[record[0]])[-1]
            size, stamp = _size_and_stamp(self.root / path)
            changed.append(path)
            stamps.append(f"{record} {stamp}")
            unstaged = record[3] if record[0] == "1" else "M"
            if unstaged == ".":  # the index has it, or rightly lacks it
                continue
            if unstaged == "D":
                deleted.append(path)
            elif size > (largest_file or MAX_COPIED_BYTES):
                oversized[path] = stamp
            else:
                edited.append(path)
        head = headers["branch.oid"].removeprefix("(initial)")
        branch = headers["branch.head"]
        signature = hash_of(head, branch, stamps)
        hidden = [path for path in changed if path in marked]
        return Status(head, branch, signature, changed, deleted, edited, oversized, hidden)

    def _marked_paths(self, tagged: list[tuple[str, str]]) -> set[str]:
        """The files whose edits git was told to overlook, but not those that a sparse checkout leaves out."""
        marked = set()
        for tag, path in tagged:
            is_assumed_unchanged, is_skipped = tag == "h", tag in ("S", "s")
            if is_assumed_unchanged or (is_skipped and os.path.lexists(f"{self.root}/{path}")):
                marked.add(path)
        return marked

    def _status_without_marks(self, marked: set[str]) -> str:
        """Ask git for the status with a copy of the index, in which these files have no marks."""
        from tempfile import TemporaryDirectory

        with TemporaryDirectory() as folder:
            index = Path(folder, "index")
            shutil.copy2(self.index_file, index)
            git = Git(self.root, {"GIT_INDEX_FILE": str(index)})
            _clear_marks(git, marked)
            return git.text(*_STATUS)

    def snapshot(self, status: Status, store: Path) -> Snapshot:
        """Record the work tree as `status` found it. New objects go into the folder `store`."""
        if status.head and not status.changed:
            tree = f"{status.head}^{{tree}}"
        else:
            tree = self.write_tree(store, status)
        return Snapshot(status.head, status.branch, tree, status.oversized)

    def write_tree(self, store: Path, edits: Status | None = None) -> str:
        """Write the index, with any `edits`, as a tree in `store`. It works on a copy of the index."""
        (store / "info").mkdir(parents=True, exist_ok=True)
        (store / "info/alternates").write_bytes(os.fsencode(self.objects) + b"\n")
        index = store.with_name(f"index-{os.getpid()}")
        git = Git(self.root, {"GIT_INDEX_FILE": str(index), "GIT_OBJECT_DIRECTORY": str(store)})
        try:
            if self.index_file.exists():
                # The copy keeps the file's time, by which git knows which entries to doubt.
                shutil.copy2(self.index_file, index)
            if edits:
                _clear_marks(git, edits.hidden)
                _update_index(git, "--force-remove", edits.deleted)
                _update_index(git, "--remove", edits.edited)
            return git.text("write-tree")
        finally:
            index.unlink(missing_ok=True)


def _clear_marks(git: Git, paths: Collection[str]) -> None:
    if not paths:
        return
    names = "".join(f"{path}\0" for path in paths)
    for option in ("--no-assume-unchanged", "--no-skip-worktree"):  # git takes one at a time
        git.text("update-index", "--no-split-index", option, "-z", "--stdin", stdin=names)


def _update_index(git: Git, removal: str, paths: list[str]) -> None:
    if paths:
        options = (removal, "--add", "--replace", "--no-split-index", "-z", "--stdin")
        git.text("update-index", *options, stdin="".join(f"{path}\0" for path in paths))


def _size_and_stamp(path: Path) -> tuple[int, str]:
    """A file's size, and a text that changes whenever the file does."""
    try:
        facts = path.lstat()
    except OSError:
        return 0, "gone"
    size = facts.st_size if stat.S_ISREG(facts.st_mode) else 0
    return size, f"{size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
