"""The state of a work tree, read with plain git calls: importing GitPython takes longer than all of them."""

import hashlib
import os
import shutil
import stat
import subprocess
from pathlib import Path
from typing import NamedTuple

from judge_hook.core.errors import JudgeError

MAX_CHANGED_FILES = 5000
MAX_FILE_BYTES = 8 * 2**20
_MAX_BRANCHES = 200
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


class Status(NamedTuple):
    """Cheap: no file's content is copied."""

    head: str  # empty before the first commit
    branch: str
    signature: str  # differs if anything does
    clean: bool
    deleted: list[str]
    edited: list[str]  # the files that differ from the index
    oversized: dict[str, str]  # the others that do, each with its size and time


class Snapshot(NamedTuple):
    head: str
    branch: str
    tree: str  # with edits and new files
    oversized: dict[str, str]
    tips: list[str]  # of the local branches


class WorkTree(NamedTuple):
    root: Path
    common_dir: Path
    index_file: Path
    objects: Path

    @classmethod
    def find(cls, folder: str) -> "WorkTree | None":
        paths = ("--show-toplevel", "--git-common-dir", "--git-path", "index", "--git-path", "objects")
        try:
            found = _git(folder, "rev-parse", *paths)
        except JudgeError as error:
            if "not a git repository" in str(error):
                return None
            raise
        return cls(*(Path(folder, line).resolve() for line in found.split("\n")))

    def status(self) -> Status:
        options = ("--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all")
        output = _git(self.root, "status", "--porcelain=v2", "-z", "--ignore-submodules=dirty", *options)
        headers, deleted, edited, oversized, marks = {}, [], [], {}, []
        for entry in filter(None, output.split("\0")):
            if entry[0] == "#":
                name, _, value = entry[2:].partition(" ")
                headers[name] = value
                continue
            if (path := entry.split(" ", _FIELDS_BEFORE_PATH[entry[0]])[-1]).endswith("/"):
                continue  # another repository, such as an agent's own work tree
            size, mark = _measure(self.root / path)
            marks.append(f"{entry} {mark}")
            if entry[0] == "1" and entry[3] == ".":
                continue  # the index has it, or rightly lacks it
            if entry[0] == "1" and entry[3] == "D":
                deleted.append(path)
            elif size > MAX_FILE_BYTES:
                oversized[path] = mark
            else:
                edited.append(path)
        head, branch = headers["branch.oid"].removeprefix("(initial)"), headers["branch.head"]
        signature = hashlib.sha256(ascii([head, branch, marks]).encode()).hexdigest()
        return Status(head, branch, signature, not marks, deleted, edited, oversized)

    def known(self, start: Snapshot | None) -> list[str]:
        """The commits that are not the agent's new work, as arguments of rev-list."""
        if start:
            return ["--ignore-missing", "--remotes", *filter(None, [start.head]), *start.tips]
        if _git(self.root, "remote"):
            return ["--remotes"]
        # Without a remote all of history is unpushed, and none of it is new.
        trunks = ("refs/heads/main", "refs/heads/master")
        return _git(self.root, "for-each-ref", "--format=%(objectname)", *trunks).split() or ["HEAD"]

    def has_commits_beyond(self, known: list[str]) -> bool:
        return bool(_git(self.root, "rev-list", "--max-count=1", "HEAD", "--not", *known, "--"))

    def snapshot(self, status: Status, store: Path) -> Snapshot:
        """New objects go into `store`. The repository's index and objects are not touched."""
        if len(status.edited) > MAX_CHANGED_FILES:
            raise JudgeError(
                f"more than {MAX_CHANGED_FILES:,} files are edited or new; "
                "list those that do not belong in the repository in .gitignore"
            )
        newest = ("--sort=-committerdate", f"--count={_MAX_BRANCHES}", "--format=%(objectname)")
        tips = _git(self.root, "for-each-ref", *newest, "refs/heads").split()
        tree = f"{status.head}^{{tree}}" if status.clean and status.head else self._write_tree(status, store)
        return Snapshot(status.head, status.branch, tree, status.oversized, tips)

    def _write_tree(self, status: Status, store: Path) -> str:
        (store / "info").mkdir(parents=True, exist_ok=True)
        (store / "info/alternates").write_bytes(os.fsencode(self.objects) + b"\n")
        index = store.with_name(f"index-{os.getpid()}")
        environment = {"GIT_INDEX_FILE": str(index), "GIT_OBJECT_DIRECTORY": str(store)}
        try:
            if self.index_file.exists():
                shutil.copy2(
                    self.index_file, index
                )  # with its time, by which git knows which entries to doubt
            for action, paths in (("--force-remove", status.deleted), ("--remove", status.edited)):
                if listed := os.fsencode("".join(f"{path}\0" for path in paths)):
                    options = (action, "--add", "--replace", "--no-split-index", "-z", "--stdin")
                    _git(self.root, "update-index", *options, stdin=listed, environment=environment)
            return _git(self.root, "write-tree", environment=environment)
        finally:
            index.unlink(missing_ok=True)


def _measure(path: Path) -> tuple[int, str]:
    try:
        facts = path.lstat()
    except OSError:
        return 0, "gone"
    size = facts.st_size if stat.S_ISREG(facts.st_mode) else 0
    return size, f"{size} {facts.st_mtime_ns} {facts.st_ctime_ns}"


def _git(
    folder: str | Path, *arguments: str, stdin: bytes = b"", environment: dict[str, str] | None = None
) -> str:
    settings = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_REPLACE_OBJECTS": "1", "LC_ALL": "C"}
    done = subprocess.run(
        ["git", *arguments],
        cwd=folder,
        input=stdin,
        capture_output=True,
        env=os.environ | settings | (environment or {}),
    )
    if done.returncode:
        cause = os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
        raise JudgeError(f"git {arguments[0]} failed: {cause}")
    return os.fsdecode(done.stdout).rstrip("\n")
