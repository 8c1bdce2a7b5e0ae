"""A git repository: its objects, its refs and the files of its commits."""

import hashlib
import os
import re
import subprocess
import threading
import weakref
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple, cast

from judge_hook.core.change import MAX_FILE_BYTES, Hit
from judge_hook.core.errors import JudgeError
from judge_hook.core.threads import run_all
from judge_hook.git.runner import Environment, Git
from judge_hook.git.runner import NotARepository as NotARepository
from judge_hook.store.files import remove_tree

OLDEST_GIT = "2.31"  # for settings in the environment, which keep tokens and hooks in check
_GREP = ("grep", "--no-color", "--no-column", "--no-recurse-submodules", "--text", "-z")
# A partial clone would fetch each searched file on its own. Older gits know only the second variable.
_NO_DOWNLOADS = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# Git's threads wait for each other to read objects, so two processes search a tree, each about half of it.
# The seventh character from a path's end, which is seldom in its suffix, decides. Both read shorter paths.
_HALVES = (":(exclude)*[acegikmoqsuwy02468]??????", ":(exclude)*[!acegikmoqsuwy02468]??????")
_MAX_HIT_BYTES = 2**21
_MAX_HIT_LINE_BYTES = 500
_NO_OBJECT = (b" missing\n", b" ambiguous\n", b" submodule\n")


class GitObject(NamedTuple):
    """A commit, tree, blob or tag."""

    id: str
    type: str
    data: bytes  # cut one byte past MAX_FILE_BYTES


class Repository(Git):
    """The repository that holds a folder. Commands run in its root."""

    _options = ("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}")  # git diffs no file above this

    def __init__(self, folder: str | Path = ".", environment: Environment | None = None) -> None:
        super().__init__(Path(folder).resolve(), environment)
        self._reader: _ObjectReader | None = None
        self._scratch: Path | None = None
        self._lock = threading.Lock()
        wanted = ("--show-object-format", "--git-common-dir", "--git-dir", "--show-cdup")
        facts = self.text("rev-parse", "--path-format=absolute", *wanted)
        if facts.startswith("--"):  # git repeats an option that it does not know
            raise JudgeError(f"Judge needs git {OLDEST_GIT} or later, and this is {self.text('version')}")
        self.object_format, common_dir, git_dir, up, *_ = [*facts.split("\n"), ""]
        self.empty_tree = hashlib.new(self.object_format, b"tree 0\0").hexdigest()
        self.common_dir = Path(common_dir).resolve()
        self.git_dir = Path(git_dir).resolve()
        self.root = self.folder = (self.folder / up).resolve()

    @property
    def store(self) -> Path:
        """The folder of Judge's log and cache, which all worktrees share."""
        return self.common_dir / "judge"

    @property
    def worktree_name(self) -> str:
        """Git's name for this linked worktree, or an empty string in the main one."""
        return "" if self.git_dir == self.common_dir else self.git_dir.name

    @cached_property
    def branch(self) -> str:
        """The name of the branch that is checked out, or "HEAD" if there is none."""
        return self.text("symbolic-ref", "--quiet", "--short", "HEAD", ok=(0, 1)) or "HEAD"

    def object(self, name: str) -> GitObject | None:
        """Read an object by any name that git knows. One process serves all calls."""
        if "\n" in name or name.endswith("\r"):
            name = self.text("rev-parse", "--quiet", "--verify", name, ok=(0, 1))
        with self._lock:
            if not self._reader or not self._reader.stop.alive:
                self._reader = _ObjectReader(self)
            return self._reader.read(name)

    def blob(self, blob_id: str) -> bytes:
        """Return the content of an object that must exist."""
        found = self.object(blob_id)
        if not found:
            raise JudgeError(f"git could not read object {blob_id}")
        return found.data

    def commit_id(self, revision: str) -> str | None:
        """Return the commit that a revision names, through tags, or None if it names none."""
        found = self.object(revision)
        if found and found.type == "tag":
            found = self.object(f"{found.id}^{{}}")
        return found.id if found and found.type == "commit" else None

    def require_commit(self, revision: str) -> str:
        """Return the commit that a revision names, or raise JudgeError."""
        commit = self.commit_id(revision)
        if not commit:
            raise JudgeError(f"unknown revision {revision!r}")
        return commit

    def commits_among(self, ids: Iterable[str]) -> set[str]:
        """Return the commits that these ids name in this clone. A partial clone fetches no missing ones."""
        listed = "".join(f"{one}\n" for one in ids)
        options = ("--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
        return set(self.text("rev-list", *options, stdin=listed).split()) if listed else set()

    def use_scratch(self) -> Path:
        """Return a temporary folder. From now on new objects go there, and not into the repository."""
        import tempfile

        if self._scratch:
            return self._scratch
        folder = self._scratch = Path(tempfile.mkdtemp(prefix="judge-"))
        weakref.finalize(self, remove_tree, folder)
        (folder / "objects/info").mkdir(parents=True)
        objects = self.root / self.text("rev-parse", "--git-path", "objects")
        (folder / "objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
        self.environment["GIT_OBJECT_DIRECTORY"] = str(folder / "objects")
        with self._lock:
            if self._reader:
                self._reader.stop()
        return folder


class _ObjectReader:
    """A running `git cat-file --batch`. Once it has been stopped, `stop.alive` is false."""

    def __init__(self, git: Git) -> None:
        self._process = git.start(["cat-file", "--batch"])
        self._requests = cast("IO[bytes]", self._process.stdin)
        self._replies = cast("IO[bytes]", self._process.stdout)
        self.stop = weakref.finalize(self, _kill, self._process)

    def read(self, name: str) -> GitObject | None:
        self._requests.write(os.fsencode(name) + b"\n")
        self._requests.flush()
        header = self._replies.readline()
        if header.endswith(_NO_OBJECT):
            return None
        if not header:
            errors = os.fsdecode(self._process.communicate()[1])
            self.stop()
            raise JudgeError(f"git could not read {name}: {errors.strip().removeprefix('fatal: ')}")
        object_id, object_type, size = header.decode().split()
        wanted = min(int(size), MAX_FILE_BYTES + 1)
        data = self._replies.read(wanted)
        if len(data) < wanted:
            self.stop()
            raise JudgeError(f"git could not read {name}: the object is cut short")
        if int(size) > wanted or not self._replies.read(1):
            self.stop()  # sooner than wait for the rest of a huge file
        return GitObject(object_id, object_type, data)


def _kill(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()


class GitTree:
    """The files of one commit or tree."""

    def __init__(self, repository: Repository, revision: str) -> None:
        self.repository = repository
        self.revision = revision

    def read(self, path: str) -> bytes | None:
        """Return a file's content, or None if there is no such file."""
        if path.startswith(("./", "../")):  # git would read these from the work tree's root, or die
            return None
        found = self.repository.object(f"{self.revision}:{path}")
        return found.data if found and found.type == "blob" else None

    def paths(self) -> list[str]:
        """Return the path of every file."""
        return self._paths

    @cached_property
    def _paths(self) -> list[str]:
        listing = self.repository.text("ls-tree", "-r", "-z", "--name-only", self.revision)
        return listing.split("\0")[:-1]

    def grep(self, words: Iterable[str], globs: Sequence[str] = (), whole: bool = True) -> list[str]:
        """Return the files, among `globs` if given, that hold any of these words.

        With `whole` only whole words match, and otherwise any substring.
        """
        patterns = "\n".join(words)
        if not patterns:
            return []
        matching = ["-w", "-F"] if whole else ["-F"]
        threads = max((os.cpu_count() or 1) // len(_HALVES), 1)
        command = (*_GREP, f"--threads={threads}", "-l", *matching, "-f", "-", self.revision, "--", *globs)

        def search(half: str) -> str:
            return self.repository.text(*command, half, stdin=patterns, ok=(0, 1), environment=_NO_DOWNLOADS)

        names = "".join(run_all(search, _HALVES)).split("\0")[:-1]
        return sorted(set(map(self._path_in, names)))

    def places_of(self, words: Iterable[str]) -> set[tuple[str, str]]:
        """Return a path and a word for each of these words that a file holds, also inside a longer one."""
        patterns = "\n".join(words)
        if not patterns:
            return set()
        command = (*_GREP, "--no-line-number", "-o", "-F", "-f", "-", self.revision)
        found = self.repository.text(*command, stdin=patterns, ok=(0, 1), environment=_NO_DOWNLOADS)
        return {(self._path_in(name), word) for name, word in re.findall(r"([^\0]+)\0(.*)\n?", found)}

    def find(self, names: Sequence[str], globs: Sequence[str]) -> list[Hit]:
        """Return the lines that hold any of these identifiers. Very many hits are cut off."""
        patterns = [f"-e{name}" for name in names]
        command = (*_GREP, "-n", "-w", "-F", *patterns, self.revision, "--", *globs)
        output = self.repository.run(*command, ok=(0, 1), limit=_MAX_HIT_BYTES, environment=_NO_DOWNLOADS)
        whole_lines = output[: output.rfind(b"\n") + 1]
        hits = []
        for name, line, text in re.findall(rb"([^\0]+)\0(\d+)\0([^\n]*)\n", whole_lines):
            shown = text[:_MAX_HIT_LINE_BYTES].decode("utf-8", "replace")
            hits.append(Hit(self._path_in(os.fsdecode(name)), int(line), shown))
        return hits

    def _path_in(self, name: str) -> str:
        return name.removeprefix(f"{self.revision}:")
