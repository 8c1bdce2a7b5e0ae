"""`verdicts.jsonl`: append-only, one object a line."""

import mmap
import os
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import TypeVar

from pydantic import ValidationError

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Entry, Outcome, Override

_BLOCK = 4096
SomeEntry = TypeVar("SomeEntry", bound=Entry)


class Log:
    def __init__(self, folder: Path, name: str = "verdicts.jsonl") -> None:
        self.path = folder / name

    @contextmanager
    def _opened(self) -> Iterator[FileIO]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileIO(self.path, "a+") as file:
                yield file
        except OSError as error:
            raise JudgeError(f"cannot write the log {self.path}: {error.strerror}") from None

    def check_writable(self) -> None:
        """A full disk still opens the log, so something is written beside it."""
        with self._opened(), TemporaryFile(dir=self.path.parent, buffering=0) as probe:
            probe.write(bytes(_BLOCK))

    def append(self, entries: Sequence[Entry]) -> None:
        """All of the entries or none."""
        data = "".join(entry.model_dump_json() + "\n" for entry in entries).encode()
        with self._opened() as file, _locked(file):
            if size := file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":  # a writer was killed in mid-line
                    data = b"\n" + data
            try:
                while data:
                    data = data[file.write(data) :]
            except BaseException:
                file.truncate(size)
                raise

    def newest(self, kind: type[SomeEntry], holding: str) -> Iterator[SomeEntry]:
        """Entries whose line holds this text, the newest first. Only those lines are parsed."""
        with self._opened() as file:
            with _locked(file):  # a write that fails is taken back, and to map its bytes would be fatal
                end = file.seek(0, os.SEEK_END)
            if not end:
                return
            with mmap.mmap(file.fileno(), end, access=mmap.ACCESS_READ) as data:
                while (found := data.rfind(holding.encode(), 0, end)) >= 0:
                    end, stop = data.rfind(b"\n", 0, found) + 1, data.find(b"\n", found)
                    try:
                        yield kind.model_validate_json(data[end : stop if stop >= 0 else None])
                    except ValidationError:
                        continue  # another kind of entry, or a torn line

    def outcome(self, run_id: str | None = None) -> Outcome | None:
        """The run whose id starts so, or the last one."""
        outcomes = self.newest(Outcome, run_id or '"outcome"')
        return next((outcome for outcome in outcomes if outcome.run_id.startswith(run_id or "")), None)

    def standing(self, head: str) -> Outcome | None:
        """The last outcome for this commit, with a person's verdict if there is one."""
        outcome = next(self.newest(Outcome, f'"head":"{head}"'), None)
        if outcome and (
            decision := self.override(outcome.digest, [one.fingerprint for one in outcome.secret_blocks()])
        ):
            outcome.verdict = decision.verdict
        return outcome

    def override(self, digest: str, secrets: Collection[str]) -> Override | None:
        """The last decision on this change. An accept does not cover secrets that the person never saw."""
        last = next((entry for entry in self.newest(Override, '"override",') if entry.digest == digest), None)
        return last if last and (last.verdict == "reject" or set(secrets) <= set(last.secrets)) else None


@contextmanager
def _locked(file: FileIO) -> Iterator[None]:
    if sys.platform == "win32":
        import msvcrt

        def set_lock(on: bool) -> None:
            file.seek(2**31 - 2)  # Windows locks bar readers, so lock a byte that none reaches
            msvcrt.locking(file.fileno(), msvcrt.LK_LOCK if on else msvcrt.LK_UNLCK, 1)
    else:
        import fcntl

        def set_lock(on: bool) -> None:
            fcntl.flock(file, fcntl.LOCK_EX if on else fcntl.LOCK_UN)

    set_lock(True)
    try:
        yield
    finally:
        set_lock(False)
