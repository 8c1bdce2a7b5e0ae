"""Git, set up so that no setting, attribute or replacement can hide content from it."""

import hashlib
import os
import re
import subprocess
import threading
import weakref
from collections.abc import Container, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple, cast

from judge_hook.core.change import MAX_FILE_BYTES, Hit
from judge_hook.core.errors import JudgeError
from judge_hook.store.files import remove_tree

OLDEST_GIT = "2.31"  # for settings in the environment, which keep tokens and hooks in check
_ENVIRONMENT = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_DIFF_OPTS": "", "GIT_LITERAL_PATHSPECS": "0"}
_GREP = ("grep", "--no-color", "--no-column", "--no-recurse-submodules", "--text", "-z")
# A partial clone would fetch each searched file on its own. Older gits know only the second variable.
_NO_DOWNLOADS = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_MAX_HIT_BYTES = 2**21
_DEFAULT_BRANCHES = ("HEAD", "main", "master", "trunk", "develop")


class NotARepository(JudgeError):
    pass


class GitObject(NamedTuple):
    id: str
    type: str
    data: bytes  # cut one byte past MAX_FILE_BYTES


class Repository:
    def __init__(self, folder: str | Path = ".") -> None:
        try:
            from git import Git  # not Repo, which fails on SHA-256 and reftable repositories
        except ImportError:
            raise NotARepository("git was not found on PATH") from None
        folder = Path(folder).resolve()
        self._git = Git(folder)
        self._git.update_environment(**_ENVIRONMENT)
        self._reader: subprocess.Popen[bytes] | None = None
        self._scratch: Path | None = None
        self._lock = threading.Lock()
        try:
            wanted = ("--show-object-format", "--git-common-dir", "--show-cdup")
            facts = self.text("rev-parse", "--path-format=absolute", *wanted)
        except JudgeError as error:
            if "not a git repository" in str(error):
                raise NotARepository(f"{folder} is not in a git repository") from None
            raise
        algorithm, common, up, *_ = [*facts.split("\n"), ""]
        if algorithm.startswith("--"):  # git repeats an option that it does not know
            raise JudgeError(f"Judge needs git {OLDEST_GIT} or later, and this is {self.text('version')}")
        self.empty_tree = hashlib.new(algorithm, b"tree 0\0").hexdigest()
        self.common_dir = Path(common).resolve()
        self.root = (folder / up).resolve()
        self._git = Git(self.root)
        self._git.update_environment(**_ENVIRONMENT)

    def _start(
        self, arguments: Sequence[str], environment: dict[str, str] | None = None
    ) -> subprocess.Popen[bytes]:
        command = ["git", "-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", *arguments]
        handle = self._git.execute(command, istream=subprocess.PIPE, as_process=True, env=environment)
        process, handle.proc = handle.proc, None  # or the handle would end it when dropped
        return cast("subprocess.Popen[bytes]", process)

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        ok: Container[int] = (0,),
        environment: dict[str, str] | None = None,
        limit: int | None = None,
    ) -> bytes:
        """Git's output. With a `limit`, no more than one byte past it is read."""
        with self._start(arguments, environment) as process:
            head = b""
            if limit and len(head := cast("IO[bytes]", process.stdout).read(limit + 1)) > limit:
                process.kill()
                return head
            output, errors = process.communicate(stdin)
        complaint = re.search(rb"^(?:fatal|error): (.*)", errors, re.M)
        if process.returncode not in ok or complaint:
            cause = os.fsdecode(complaint[1] if complaint else errors.strip()) or f"exit {process.returncode}"
            raise JudgeError(f"git {arguments[0]} failed: {cause}")
        return head + output

    def text(self, *arguments: str, ok: Container[int] = (0,)) -> str:
        return os.fsdecode(self.run(*arguments, ok=ok)).rstrip("\n")

    def setting(self, name: str) -> str:
        return self.text("config", "--get", name, ok=(0, 1))

    def object(self, name: str) -> GitObject | None:
        """Any object by any name that git knows. One process serves all calls."""
        if "\n" in name or name.endswith("\r"):
            name = self.text("rev-parse", "--quiet", "--verify", name, ok=(0, 1))
        with self._lock:
            if not self._reader:
                self._reader = self._start(["cat-file", "--batch"])
                self._stop_reader = weakref.finalize(self, _stop, self._reader)
            requests, replies = cast("tuple[IO[bytes], IO[bytes]]", (self._reader.stdin, self._reader.stdout))
            requests.write(os.fsencode(name) + b"\n")
            requests.flush()
            header = replies.readline()
            if header.endswith((b" missing\n", b" ambiguous\n", b" submodule\n")):
                return None
            if not header:
                cause = os.fsdecode(self._reader.communicate()[1]).strip().removeprefix("fatal: ")
                self._reader = None
                raise JudgeError(f"git could not read {name}: {cause}")
            object_id, object_type, size = header.decode().split()
            data = replies.read(wanted := min(int(size), MAX_FILE_BYTES + 1))
            if len(data) < wanted or int(size) > wanted or not replies.read(1):
                self._stop_reader()  # sooner than wait for the rest of a huge file
                self._reader = None
            if len(data) < wanted:
                raise JudgeError(f"git could not read {name}: the object is cut short")
            return GitObject(object_id, object_type, data)

    def blob(self, blob_id: str) -> bytes:
        if not (found := self.object(blob_id)):
            raise JudgeError(f"git could not read object {blob_id}")
        return found.data

    def commit_id(self, revision: str) -> str | None:
        found = self.object(revision)
        if found and found.type == "tag":
            found = self.object(f"{found.id}^{{}}")
        return found.id if found and found.type == "commit" else None

    def require_commit(self, revision: str) -> str:
        if not (commit := self.commit_id(revision)):
            raise JudgeError(f"unknown revision {revision!r}")
        return commit

    @cached_property
    def branch(self) -> str:
        return self.text("symbolic-ref", "--quiet", "--short", "HEAD", ok=(0, 1)) or "HEAD"

    def default_branch(self, remote: str) -> str | None:
        """The ref of the remote's default branch, as last fetched."""
        refs = (f"refs/remotes/{remote}/{name}" for name in _DEFAULT_BRANCHES)
        return next((ref for ref in refs if self.object(ref)), None)

    def use_scratch(self) -> Path:
        """A temporary folder. From now on new objects go there, and not into the repository."""
        import tempfile

        if self._scratch:
            return self._scratch
        folder = self._scratch = Path(tempfile.mkdtemp(prefix="judge-"))
        weakref.finalize(self, remove_tree, folder)
        (folder / "objects/info").mkdir(parents=True)
        objects = self.root / self.text("rev-parse", "--git-path", "objects")
        (folder / "objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
        self._git.update_environment(GIT_OBJECT_DIRECTORY=str(folder / "objects"))
        with self._lock:
            if self._reader:
                self._stop_reader()
                self._reader = None
        return folder


def _stop(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()


class GitTree:
    """The files of one commit or tree."""

    def __init__(self, repository: Repository, revision: str) -> None:
        self.repository, self.revision = repository, revision

    def read(self, path: str) -> bytes | None:
        if path.startswith(("./", "../")):  # git would read these from the work tree's root, or die
            return None
        found = self.repository.object(f"{self.revision}:{path}")
        return found.data if found and found.type == "blob" else None

    def paths(self) -> list[str]:
        return self._paths

    @cached_property
    def _paths(self) -> list[str]:
        return self.repository.text("ls-tree", "-r", "-z", "--name-only", self.revision).split("\0")[:-1]

    def grep(self, words: Iterable[str], globs: Sequence[str] = ()) -> list[str]:
        if not (patterns := "\n".join(words)):
            return []
        command = (*_GREP, "-l", "-w", "-F", "-f", "-", self.revision, "--", *globs)
        found = self.repository.run(*command, stdin=patterns.encode(), ok=(0, 1), environment=_NO_DOWNLOADS)
        return [name[len(self.revision) + 1 :] for name in os.fsdecode(found).split("\0")[:-1]]

    def find(self, names: Sequence[str], globs: Sequence[str]) -> list[Hit]:
        def grep(*patterns: str) -> bytes:
            command = (*_GREP, "-n", *patterns, self.revision, "--", *globs)
            return self.repository.run(*command, ok=(0, 1), limit=_MAX_HIT_BYTES, environment=_NO_DOWNLOADS)

        try:
            output = grep("-P", "-e", rf"\b(?:{'|'.join(names)})\b")
        except JudgeError:  # a git without PCRE, which scans once for each name
            output = grep("-w", "-F", *(f"-e{name}" for name in names))
        found = re.findall(rb"([^\0]+)\0(\d+)\0([^\n]*)\n", output[: output.rfind(b"\n") + 1])
        start = len(self.revision) + 1
        return [
            Hit(os.fsdecode(path[start:]), int(line), text[:500].decode("utf-8", "replace"))
            for path, line, text in found
        ]
