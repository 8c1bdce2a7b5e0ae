"""Read whole logs, a line at a time. A line that cannot be used is counted and skipped."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from judge_hook.audit.report.entries import (
    NOT_VERDICTS,
    UNDATED,
    CountedRound,
    Decision,
    DecisionLine,
    OutcomeLine,
    RoundLine,
    Run,
)
from judge_hook.audit.report.terraphim import TERRAPHIM, TerraphimLog, terraphim_outcome
from judge_hook.audit.terms.thesaurus import Thesaurus
from judge_hook.core.json_lines import numbered_lines
from judge_hook.core.records import Masked, Outcome, Record

_MAX_EXAMPLES = 5
# pydantic's names for why a line was refused.
_NOT_JSON = "json_invalid"
_HAS_NO_KIND = "union_tag_not_found"

Line = RoundLine | OutcomeLine | DecisionLine


class Unread(Record):
    """The lines that a report could not use."""

    torn: int = Field(default=0, description="Lines that are not JSON")
    unknown: int = Field(default=0, description="Lines that are JSON, but no entry that this version knows")
    examples: list[Masked] = []


class Logs:
    """The runs and decisions of some logs, oldest first. A run that two logs hold is one run.

    `thesaurus` is called only if a log is Terraphim's.
    """

    def __init__(
        self, files: Iterable[Path], thesaurus: Callable[[], Thesaurus], since: datetime | None = None
    ) -> None:
        self.files = list(files)
        self.since = since
        self.unread = Unread()
        self.lines = 0
        self._thesaurus = thesaurus
        self._parser: TypeAdapter[Line] = TypeAdapter(Annotated[Line, Field(discriminator="kind")])
        self._runs: dict[str, Run] = {}
        self._decisions: dict[Decision, None] = {}  # a set that keeps its order
        self._terraphim_logs: dict[Path, TerraphimLog] = {}
        # By run, and then by chunk and judge.
        self._rounds_awaiting_outcome: dict[str, dict[tuple[int, str], CountedRound]] = defaultdict(dict)

        for path in self.files:
            for number, text in _lines_of(path):
                self._read_line(text, path, number)

        covered = [run for run in self._runs.values() if self.covers(run.time)]
        self.runs = sorted(covered, key=lambda run: run.time)
        self.decisions = sorted(self._decisions, key=lambda decision: decision.time)
        self.undated = sum(1 for run in self._runs.values() if run.time == UNDATED)

    def covers(self, time: datetime) -> bool:
        """Whether this time is at or after `since`. With no `since`, every time is."""
        return not self.since or time >= self.since

    def rounds_without_outcome(self) -> list[CountedRound]:
        """Return the rounds whose run has a truncated or missing outcome line. They still count as cost."""
        rounds: list[CountedRound] = []
        for run_id, of_run in self._rounds_awaiting_outcome.items():
            if run_id not in self._runs:
                rounds += of_run.values()
        return rounds

    def outcomes(self, run_ids: Iterable[str]) -> dict[str, Outcome]:
        """Read these runs again from their files, in full. A pipe cannot be read twice, so it gives none."""
        runs_by_file: dict[Path, list[Run]] = defaultdict(list)
        for run_id in self._runs.keys() & run_ids:
            run = self._runs[run_id]
            runs_by_file[run.path].append(run)

        outcomes = {}
        for path in filter(Path.is_file, runs_by_file):
            wanted = {number for run in runs_by_file[path] for number in run.lines}
            texts = {number: text for number, text in _lines_of(path) if number in wanted}
            for run in runs_by_file[path]:
                with suppress(ValueError, KeyError):  # an odd field, or the file was rewritten meanwhile
                    outcomes[run.run_id] = self._in_full(run, [texts[number] for number in run.lines])
        return outcomes

    def _in_full(self, run: Run, texts: list[str]) -> Outcome:
        if run.judges.prompt_version == TERRAPHIM:
            return terraphim_outcome(run, texts, self._thesaurus())
        return Outcome.model_validate_json(texts[0])

    def _read_line(self, text: str, path: Path, number: int) -> None:
        self.lines += 1
        try:
            line = self._parser.validate_json(text)
        except ValidationError as error:
            problem = error.errors(include_input=False)[0]["type"]
            if problem == _HAS_NO_KIND:
                self._read_terraphim_line(text, path, number)
            else:
                self._skip(path, number, is_torn=problem == _NOT_JSON)
            return

        if isinstance(line, DecisionLine):
            self._add_decision(line.decision())
        elif isinstance(line, OutcomeLine):
            self._add_outcome(line, path, number)
        elif self.covers(line.timestamp):
            self._rounds_awaiting_outcome[line.run_id][line.chunk, line.mode] = line.counted()

    def _read_terraphim_line(self, text: str, path: Path, number: int) -> None:
        if path not in self._terraphim_logs:
            self._terraphim_logs[path] = TerraphimLog(path, self._thesaurus())
        try:
            found = self._terraphim_logs[path].read(text, number)
        except ValueError:
            self._skip(path, number, is_torn=False)
            return
        if isinstance(found, Decision):
            self._add_decision(found)
        else:
            self._add_run(found)

    def _add_outcome(self, line: OutcomeLine, path: Path, number: int) -> None:
        self._rounds_awaiting_outcome.pop(line.run_id, None)
        if line.override:
            self._add_decision(line.override.decision())
        if NOT_VERDICTS.isdisjoint(line.reasons):
            self._add_run(line.run(path, number))

    def _add_decision(self, decision: Decision) -> None:
        self._decisions[decision] = None

    def _add_run(self, run: Run) -> None:
        known = self._runs.get(run.run_id)
        if not known or _is_better_copy(run, known):
            self._runs[run.run_id] = run

    def _skip(self, path: Path, number: int, is_torn: bool) -> None:
        if is_torn:
            self.unread.torn += 1
        else:
            self.unread.unknown += 1
        if len(self.unread.examples) < _MAX_EXAMPLES:
            self.unread.examples.append(f"{path}:{number}")


def _is_better_copy(run: Run, other: Run) -> bool:
    """Whether `run` should replace `other`, another copy of the same run.

    The copy with Judge's own verdict beats an overridden one, and then the one with more rounds wins.
    """
    if run.overridden != other.overridden:
        return other.overridden
    return len(run.rounds) > len(other.rounds)


def _lines_of(path: Path) -> Iterator[tuple[int, str]]:
    """Yield a log's lines with their numbers. An overlong line is cut short, so it will not parse."""
    with open(path, "rb") as stream:
        yield from numbered_lines(stream)
