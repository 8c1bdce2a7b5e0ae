"""Write reports as JSON, read them back, and merge shards.

A file's figures are counted again from its cases, so that a part cannot pass for the whole.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from judge_hook.config.table import explain
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Outcome, Record
from judge_hook.core.text import decode
from judge_hook.harness.results import WHOLE_RUN, Report, Run, Shard
from judge_hook.harness.summary import build_report

SomeRun = TypeVar("SomeRun", bound=Run)


def to_json(report: Report) -> Iterator[str]:
    """Write a report as JSON."""
    return in_pieces(report, {"anchors": report.anchors, "cases": report.cases})


def in_pieces(report: Record, lists: Mapping[str, Sequence[Record]]) -> Iterator[str]:
    """Write a record as JSON, in pieces so that its long lists are never in memory twice.

    Each of their entries has one line, which keeps the diff of a baseline readable.
    """
    yield report.model_dump_json(indent=2, exclude=set(lists)).removesuffix("\n}")
    for name, results in lists.items():
        yield f',\n  "{name}": ['
        for index, result in enumerate(results):
            separator = "," if index else ""
            yield f"{separator}\n    {result.model_dump_json()}"
        yield "\n  ]"
    yield "\n}\n"


def load_report(path: Path, *, brief: bool = False) -> Report:
    """Read a saved report and recompute its figures. Raises JudgeError unless it is complete.

    A `brief` one leaves out what the judges wrote, and needs a fraction of the memory.
    """
    stored = read_saved(path, Report, "eval", brief)
    for results, total in ((stored.cases, stored.total_cases), (stored.anchors, stored.total_anchors)):
        positions = {result.case_id: result.position for result in results}
        if len(positions) != len(results) or stored.total_cases <= 0:
            raise _not_whole(path)
        check_positions(path, list(positions.values()), total, stored.shard)
    recounted = build_report(stored, stored.cases, stored.anchors, stored.shard)
    return recounted.model_copy(update={"run_id": stored.run_id, "timestamp": stored.timestamp})


def read_saved(path: Path, kind: type[SomeRun], command: str, brief: bool = False) -> SomeRun:
    """Read what `command --format json` wrote. Raises JudgeError."""
    not_a_report = f"{path} is not a whole report of `{command} --format json`"
    try:
        values = json.loads(decode(path.read_bytes()), object_hook=partial(_as_outcome, brief=brief))
        return kind.model_validate(values)
    except OSError as error:
        raise JudgeError(f"cannot read {path}: {error.strerror}") from None
    except ValidationError as error:
        if any(problem["loc"] == ("schema_version",) for problem in error.errors()):
            raise JudgeError(
                f"{path} was written by another version of Judge; run `{command}` again"
            ) from None
        raise JudgeError(f"{not_a_report} ({explain(error)})") from None
    except (ValueError, RecursionError) as error:
        raise JudgeError(f"{not_a_report} ({error})") from None


def _as_outcome(values: dict[str, Any], brief: bool) -> object:
    """Convert a parsed JSON object to an Outcome if it is one, and return any other unchanged.

    This is done during parsing, so that a file is not in memory twice.
    """
    if values.get("kind") != "outcome":
        return values
    outcome = Outcome.model_validate(values)
    if brief:
        counted = [round_ for round_ in outcome.rounds if round_.fault or round_.variance is not None]
        without_text = {"reasoning": "", "improvements": []}
        outcome.rounds = [round_.model_copy(update=without_text) for round_ in counted]
    return outcome


def check_positions(path: Path, positions: Sequence[int], total: int, shard: Shard | None) -> None:
    """Raise JudgeError unless these are the positions of all of a shard's cases."""
    shard = shard or WHOLE_RUN
    if not 1 <= shard.number <= shard.of:
        raise _not_whole(path)
    expected = shard.positions(total)[: len(positions) + 1]  # a file may claim any total
    if sorted(positions) != list(expected):
        raise _not_whole(path)


def _not_whole(path: Path) -> JudgeError:
    return JudgeError(f"{path} does not hold every case of its run exactly once")


def merge(paths: Sequence[Path]) -> Report:
    """Merge the saved shards of a run into one report. A single unsharded report is accepted too."""
    if not paths:
        raise JudgeError("there are no reports to merge")
    reports = [load_report(path) for path in paths]
    check_shards(paths, [(report, report.shard) for report in reports])
    if not reports[0].shard:
        return reports[0]
    cases = [case for report in reports for case in report.cases]
    anchors = [anchor for report in reports for anchor in report.anchors]
    return build_report(reports[0], cases, anchors)


def check_shards(paths: Sequence[Path], parts: Sequence[tuple[Run, Shard | None]]) -> None:
    """Raise JudgeError unless these files hold each shard of one run once."""
    first, first_shard = parts[0][0], parts[0][1] or WHOLE_RUN
    path_of_shard: dict[int, Path] = {}
    for path, (run, given) in zip(paths, parts, strict=True):
        shard = given or WHOLE_RUN
        if shard.of != first_shard.of or run.run_fields() != first.run_fields():
            raise JudgeError(
                f"{path} and {paths[0]} are not parts of one run: their cases or settings differ"
            )
        if shard.number in path_of_shard:
            other = path_of_shard[shard.number]
            raise JudgeError(f"{path} and {other} both hold shard {shard.number}/{shard.of}")
        path_of_shard[shard.number] = path
    _check_none_is_missing(path_of_shard.keys(), first_shard.of)


def _check_none_is_missing(numbers: Collection[int], shards: int) -> None:
    missing_count = shards - len(numbers)
    if not missing_count:
        return
    first_missing = next(number for number in range(1, shards + 1) if number not in numbers)
    more = f", and {missing_count - 1:,} more" if missing_count > 1 else ""
    raise JudgeError(f"shard {first_missing}/{shards} is missing{more}")
