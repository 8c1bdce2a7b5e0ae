"""Read logs a line at a time. A line that cannot be used is counted, and costs nothing else."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError

from judge_hook.audit.report.entries import (
    UNDATED,
    Decision,
    DecisionLine,
    OutcomeLine,
    Reading,
    RoundLine,
    Run,
)
from judge_hook.audit.report.terraphim import TERRAPHIM, TerraphimLog, terraphim_outcome
from judge_hook.audit.terms.thesaurus import Thesaurus
from judge_hook.core.errors import JudgeError
from judge_hook.core.json_lines import numbered_lines
from judge_hook.core.records import Masked, Outcome, Record

_MAX_EXAMPLES = 5
_NOT_VERDICTS = frozenset({"no_change", "draft"})


class Unread(Record):
    torn: int = Field(default=0, description="Lines that are not JSON")
    unknown: int = Field(default=0, description="Lines that are JSON, but no entry that this version knows")
    examples: list[Masked] = []


def log_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once. A folder stands for the .jsonl files under it."""
    files = []
    for path in paths:
        if not path.exists():
            raise JudgeError(f"there is no log {path}")
        if not (found := sorted(filter(Path.is_file, path.rglob("*.jsonl"))) if path.is_dir() else [path]):
            raise JudgeError(f"there is no .jsonl file under {path}")
        files += found
    return list({file.resolve(): file for file in files}.values())


def _lines_of(path: Path) -> Iterator[tuple[int, str]]:
    """Read a log's lines. An overlong one is cut short, which makes it a torn one."""
    with open(path, "rb") as stream:
        yield from numbered_lines(stream)


class Logs:
    """The runs and decisions of some logs, oldest first. A run that two logs hold is one run."""

    def __init__(
        self, files: Iterable[Path], thesaurus: Callable[[], Thesaurus], since: datetime | None = None
    ) -> None:
        self.files, self.since, self.unread = list(files), since, Unread()
        self.lines = 0
        self._thesaurus = thesaurus
        self._runs: dict[str, Run] = {}
        self._decisions: dict[Decision, None] = {}
        self._loose: dict[str, dict[tuple[int, str], Reading]] = defaultdict(dict)
        self._entry: TypeAdapter[RoundLine | OutcomeLine | DecisionLine] = TypeAdapter(
            Annotated[RoundLine | OutcomeLine | DecisionLine, Field(discriminator="kind")]
        )
        for path in self.files:
            self._read(path)
        by_time = attrgetter("time")
        self.runs = sorted((run for run in self._runs.values() if self.covers(run.time)), key=by_time)
        self.decisions = sorted(self._decisions, key=by_time)
        self.undated = sum(run.time == UNDATED for run in self._runs.values())
        # Rounds whose outcome is torn or missing were still paid for.
        self.loose_rounds = [
            reading
            for run_id, own in self._loose.items()
            if run_id not in self._runs
            for reading in own.values()
        ]

    def covers(self, time: datetime) -> bool:
        return not self.since or time >= self.since

    def _read(self, path: Path) -> None:
        foreign = None
        for number, text in _lines_of(path):
            self.lines += 1
            try:
                self._take(self._entry.validate_json(text), path, number)
            except ValidationError as error:
                problem = error.errors(include_input=False)[0]["type"]
                if problem != "union_tag_not_found":
                    self._skip("torn" if problem == "json_invalid" else "unknown", path, number)
                    continue
                foreign = foreign or TerraphimLog(path, self._thesaurus())
                try:
                    found = foreign.read(text, number)
                except ValueError:
                    self._skip("unknown", path, number)
                else:
                    self._keep(found)

    def _take(self, entry: RoundLine | OutcomeLine | DecisionLine, path: Path, number: int) -> None:
        if isinstance(entry, DecisionLine):
            self._keep(entry.decision())
        elif isinstance(entry, OutcomeLine):
            self._loose.pop(entry.run_id, None)
            if entry.override:
                self._keep(entry.override.decision())
            if _NOT_VERDICTS.isdisjoint(entry.reasons):
                self._keep(entry.run(path, number))
        elif self.covers(entry.timestamp):
            self._loose[entry.run_id][entry.chunk, entry.mode] = entry.reading()

    def _keep(self, found: Run | Decision) -> None:
        if isinstance(found, Decision):
            self._decisions[found] = None
            return
        held = self._runs.setdefault(found.run_id, found)
        if (held.overridden, -len(held.rounds)) > (found.overridden, -len(found.rounds)):
            self._runs[found.run_id] = found  # the fuller copy, with the gate's own verdict

    def _skip(self, why: Literal["torn", "unknown"], path: Path, number: int) -> None:
        setattr(self.unread, why, getattr(self.unread, why) + 1)
        if len(self.unread.examples) < _MAX_EXAMPLES:
            self.unread.examples.append(f"{path}:{number}")

    def outcomes(self, run_ids: Iterable[str]) -> dict[str, Outcome]:
        """These runs in full, read again from their files. A pipe cannot be read twice, so it gives none."""
        wanted: dict[Path, list[Run]] = defaultdict(list)
        for run_id in self._runs.keys() & run_ids:
            wanted[self._runs[run_id].path].append(self._runs[run_id])
        found = {}
        for path in filter(Path.is_file, wanted):
            numbers = {number for run in wanted[path] for number in run.lines}
            texts = {number: text for number, text in _lines_of(path) if number in numbers}
            for run in wanted[path]:
                with suppress(ValueError, KeyError):  # an odd field, or the file was rewritten meanwhile
                    lines = [texts[number] for number in run.lines]
                    found[run.run_id] = (
                        terraphim_outcome(run, lines, self._thesaurus())
                        if run.judges.prompt_version == TERRAPHIM
                        else Outcome.model_validate_json(lines[0])
                    )
        return found
