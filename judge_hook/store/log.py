"""The log, `verdicts.jsonl`: append-only, with one JSON object a line."""

import mmap
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import FileIO
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple, TypeVar

from pydantic import ValidationError

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Entry, Outcome, Override

_BLOCK = 4096
_MAX_DECIDED_RUNS = 200
_DECISION = '"kind":"override"'
_OUTCOME = '"kind":"outcome"'
SomeEntry = TypeVar("SomeEntry", bound=Entry)
Content = mmap.mmap | bytes


class DecidedRun(NamedTuple):
    """A person's decision, with the outcome on which they decided."""

    decision: Override
    outcome: Outcome


class Log:
    """A log file. Readers search its bytes from the end, and parse only the lines that they need."""

    def __init__(self, folder: Path, name: str = "verdicts.jsonl") -> None:
        self.path = folder / name

    def check_writable(self) -> None:
        """Raise JudgeError if nothing could be logged. A full disk still opens a file, so this writes one."""
        with self._opened(), TemporaryFile(dir=self.path.parent, buffering=0) as probe:
            probe.write(bytes(_BLOCK))

    def append(self, entries: Sequence[Entry]) -> None:
        """Write all of the entries or none."""
        data = "".join(entry.model_dump_json() + "\n" for entry in entries).encode()
        with self._opened() as file, _locked(file):
            size = file.seek(0, os.SEEK_END)
            if size:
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
        """Yield the entries of one kind whose line holds this text, the newest first."""
        with self._content() as content:
            for _, entry in _search_back(content, kind, holding, len(content)):
                yield entry

    def lines(self, holding: str) -> Iterator[bytes]:
        """Yield the unparsed lines that hold this text, the newest first."""
        with self._content() as content:
            for _, line in _lines_back(content, holding, len(content)):
                yield line

    def outcomes(self) -> Iterator[Outcome]:
        """Yield every outcome, the newest first."""
        return self.newest(Outcome, _OUTCOME)

    def outcome(self, run_id: str | None = None) -> Outcome | None:
        """Return the outcome of the run whose id starts with `run_id`, or of the last run."""
        outcomes = self.newest(Outcome, run_id) if run_id else self.outcomes()
        return next((outcome for outcome in outcomes if outcome.run_id.startswith(run_id or "")), None)

    def outcomes_for(self, heads: Iterable[str]) -> list[Outcome]:
        """Return the outcomes of the changes that end at one of these commits, the newest first."""
        wanted = {head.encode() for head in heads}
        outcomes = []
        with self._content() as content:
            places = [
                found.start() for found in re.finditer(rb'"head":"(\w+)"', content) if found[1] in wanted
            ]
            for place in reversed(places):
                outcomes.append(_parse_line(content, Outcome, _line_start(content, place)))
        return list(filter(None, outcomes))

    def override(self, digest: str, secrets: Collection[str]) -> Override | None:
        """Return the decision on a diff. An accept covers only the secrets that the person saw."""
        for decision in self.newest(Override, _DECISION):
            covers_secrets = decision.verdict == "reject" or set(secrets) <= set(decision.secrets)
            if decision.digest == digest and covers_secrets:
                return decision
        return None

    def decided_runs(self) -> list[DecidedRun]:
        """Return the latest decisions with their outcomes, the newest first."""
        runs = []
        with self._content() as content:
            decisions = _search_back(content, Override, _DECISION, len(content))
            for place, decision in islice(decisions, _MAX_DECIDED_RUNS):
                for _, outcome in _search_back(content, Outcome, decision.run_id, place):
                    if outcome.run_id == decision.run_id:
                        runs.append(DecidedRun(decision, outcome))
                        break
        return runs

    @contextmanager
    def _opened(self) -> Iterator[FileIO]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileIO(self.path, "a+") as file:
                yield file
        except OSError as error:
            raise JudgeError(f"cannot write the log {self.path}: {error.strerror}") from None

    @contextmanager
    def _content(self) -> Iterator[Content]:
        """The log's bytes as they are now. Later writers are not held up."""
        if not self.path.exists():
            yield b""
            return
        with FileIO(self.path) as file:
            with _locked(file):  # a write that fails is taken back, and to map its bytes would be fatal
                size = file.seek(0, os.SEEK_END)
            if not size:
                yield b""
                return
            with mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ) as content:
                yield content


def _search_back(
    content: Content, kind: type[SomeEntry], text: str, end: int
) -> Iterator[tuple[int, SomeEntry]]:
    """Yield each entry before `end` whose line holds the text, with the place where its line starts."""
    for start, _ in _lines_back(content, text, end):
        entry = _parse_line(content, kind, start)
        if entry:
            yield start, entry


def _lines_back(content: Content, text: str, end: int) -> Iterator[tuple[int, bytes]]:
    """Yield each line before `end` that holds the text, after the place where it starts."""
    wanted = text.encode()
    while end:
        found = content.rfind(wanted, 0, end)
        if found < 0:
            return
        line_end = content.find(b"\n", found)
        end = _line_start(content, found)
        yield end, content[end : line_end if line_end >= 0 else None]


def _line_start(content: Content, place: int) -> int:
    return content.rfind(b"\n", 0, place) + 1


def _parse_line(content: Content, kind: type[SomeEntry], start: int) -> SomeEntry | None:
    """Return None for another kind of entry, or for a torn line."""
    end = content.find(b"\n", start)
    try:
        return kind.model_validate_json(content[start : end if end >= 0 else None])
    except ValidationError:
        return None


@contextmanager
def _locked(file: FileIO) -> Iterator[None]:
    """Hold the file's lock, which every reader and writer of the log takes."""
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
