"""The log, `verdicts.jsonl`: append-only, with one JSON object a line."""

import mmap
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple, TypeVar

from pydantic import ValidationError

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Entry, Outcome, Override
from judge_hook.store.log_index import Content, LogIndex

_BLOCK = 4096
_MAX_DECIDED_RUNS = 200
_OUTCOME = '"kind":"outcome"'
SomeEntry = TypeVar("SomeEntry", bound=Entry)


class DecidedRun(NamedTuple):
    """A person's decision, with the outcome on which they decided."""

    decision: Override
    outcome: Outcome


class Log:
    """A log file. Readers use its index or search its bytes, and parse only the lines that they need."""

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
            yield from _parse_lines(content, kind, (start for start, _ in _lines_back(content, holding)))

    def lines(self, holding: str) -> Iterator[bytes]:
        """Yield the unparsed lines that hold this text, the newest first."""
        with self._content() as content:
            for _, line in _lines_back(content, holding):
                yield line

    def lines_at(self, heads: Collection[str]) -> Iterator[bytes]:
        """Yield the unparsed outcomes that may end at one of these commits, the newest first."""
        with self._indexed() as (content, index):
            for start in index.outcomes_at(heads):
                end = content.find(b"\n", start)
                yield content[start : end if end >= 0 else None]

    def outcomes(self) -> Iterator[Outcome]:
        """Yield every outcome, the newest first."""
        return self.newest(Outcome, _OUTCOME)

    def outcome(self, run_id: str | None = None) -> Outcome | None:
        """Return the outcome of the run whose id starts with `run_id`, or of the last run."""
        outcomes = self.newest(Outcome, run_id) if run_id else self.outcomes()
        return next((outcome for outcome in outcomes if outcome.run_id.startswith(run_id or "")), None)

    def outcomes_for(self, heads: Iterable[str]) -> list[Outcome]:
        """Return the outcomes of the changes that end at one of these commits, the newest first."""
        wanted = set(heads)
        with self._indexed() as (content, index):
            outcomes = _parse_lines(content, Outcome, index.outcomes_at(wanted))
            return [outcome for outcome in outcomes if outcome.head in wanted]

    @contextmanager
    def searched(self) -> Iterator["LogSearch"]:
        """Open the log for several questions about a change's history."""
        with self._indexed() as (content, index):
            yield LogSearch(content, index)

    def decided_runs(self) -> list[DecidedRun]:
        """Return the latest decisions with their outcomes, the newest first."""
        runs = []
        with self._indexed() as (content, index):
            for listed in index.decisions()[:_MAX_DECIDED_RUNS]:
                for decision in _parse_lines(content, Override, [listed.start]):
                    outcomes = LogSearch(content, index).outcomes_of_diff(decision.digest)
                    outcome = next((one for one in outcomes if one.run_id == decision.run_id), None)
                    runs += [DecidedRun(decision, outcome)] if outcome else []
        return runs

    @contextmanager
    def _indexed(self) -> Iterator[tuple[Content, LogIndex]]:
        with self._content() as content:
            yield content, LogIndex(self.path.with_suffix(".index"), content)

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


class LogSearch:
    """Answers questions about the log as it was when it was opened. Every answer has the newest first."""

    def __init__(self, content: Content, index: LogIndex) -> None:
        self._content = content
        self._index = index

    def override(self, digest: str, secrets: Collection[str] = ()) -> Override | None:
        """Return the decision on a diff. An accept covers only the secrets that the person saw."""
        starts = [listed.start for listed in self._index.decisions() if listed.digest == digest]
        for decision in _parse_lines(self._content, Override, starts):
            if decision.verdict == "reject" or set(secrets) <= set(decision.secrets):
                return decision
        return None

    def decisions_about(self, paths: Set[str]) -> list[Override]:
        """Return the latest decisions that have a waiver for one of these files."""
        starts = [listed.start for listed in self._index.decisions() if not paths.isdisjoint(listed.paths)]
        return list(_parse_lines(self._content, Override, starts[:_MAX_DECIDED_RUNS]))

    def outcomes_of_diff(self, digest: str) -> Iterator[Outcome]:
        """Yield the outcomes of this diff."""
        outcomes = _parse_lines(self._content, Outcome, self._index.outcomes("digest", digest))
        return (outcome for outcome in outcomes if outcome.digest == digest)

    def outcomes_on_branch(self, branch: str) -> Iterator[Outcome]:
        """Yield the outcomes of the changes on this branch."""
        outcomes = _parse_lines(self._content, Outcome, self._index.outcomes("branch", branch))
        return (one for one in outcomes if one.provenance and one.provenance.branch == branch)


def _parse_lines(content: Content, kind: type[SomeEntry], starts: Iterable[int]) -> Iterator[SomeEntry]:
    """Yield the entries on the lines that start at these bytes. Other kinds and torn lines are skipped."""
    for start in starts:
        end = content.find(b"\n", start)
        try:
            entry = kind.model_validate_json(content[start : end if end >= 0 else None])
        except ValidationError:
            continue
        yield entry


def _lines_back(content: Content, text: str) -> Iterator[tuple[int, bytes]]:
    """Yield `(offset, line)` for each line that holds the text, the last line first."""
    wanted, end = text.encode(), len(content)
    while end:
        found = content.rfind(wanted, 0, end)
        if found < 0:
            return
        line_end = content.find(b"\n", found)
        end = content.rfind(b"\n", 0, found) + 1
        yield end, content[end : line_end if line_end >= 0 else None]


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
