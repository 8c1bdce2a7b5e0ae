"""Write reports as JSON, read them back, and merge shards.

A file's figures are counted again from its cases, so that a part cannot pass for the whole.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from judge_hook.config.table import explain
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Outcome
from judge_hook.core.text import decode
from judge_hook.harness.results import WHOLE_RUN, CaseResult, Report, Run, Shard
from judge_hook.harness.summary import build_report


def to_json(report: Report) -> Iterator[str]:
    """Write a report as JSON, in pieces so that it is never in memory twice.

    Each case has one line, which keeps the diff of a baseline readable.
    """
    yield report.model_dump_json(indent=2, exclude={"anchors", "cases"}).removesuffix("\n}")
    for name, results in (("anchors", report.anchors), ("cases", report.cases)):
        yield f',\n  "{name}": ['
        for index, result in enumerate(results):
            separator = "," if index else ""
            yield f"{separator}\n    {result.model_dump_json()}"
        yield "\n  ]"
    yield "\n}\n"


def load_report(path: Path, *, brief: bool = False) -> Report:
    """Read a report and count it again. Raises JudgeError unless it is whole.

    A `brief` one leaves out what the judges wrote, and needs a fraction of the memory.
    """
    stored = _parse(path, brief)
    shard = stored.shard or WHOLE_RUN
    is_whole = (
        1 <= shard.number <= shard.of
        and stored.total_cases > 0
        and _is_complete(stored.cases, stored.total_cases, shard)
        and _is_complete(stored.anchors, stored.total_anchors, shard)
    )
    if not is_whole:
        raise JudgeError(f"{path} does not hold every case of its run exactly once")
    recounted = build_report(stored, stored.cases, stored.anchors, stored.shard)
    return recounted.model_copy(update={"run_id": stored.run_id, "timestamp": stored.timestamp})


def _parse(path: Path, brief: bool) -> Report:
    try:
        values = json.loads(decode(path.read_bytes()), object_hook=partial(_as_outcome, brief=brief))
        return Report.model_validate(values)
    except OSError as error:
        raise JudgeError(f"cannot read {path}: {error.strerror}") from None
    except ValidationError as error:
        if any(problem["loc"] == ("schema_version",) for problem in error.errors()):
            raise JudgeError(f"{path} was written by another version of Judge; run `eval` again") from None
        raise JudgeError(f"{path} is not a whole report of `eval --format json` ({explain(error)})") from None
    except (ValueError, RecursionError) as error:
        raise JudgeError(f"{path} is not a whole report of `eval --format json` ({error})") from None


def _as_outcome(values: dict[str, Any], brief: bool) -> object:
    """Make each outcome a record as soon as it is parsed, so that a file is not in memory twice."""
    if values.get("kind") != "outcome":
        return values
    outcome = Outcome.model_validate(values)
    if brief:
        counted = [round_ for round_ in outcome.rounds if round_.fault or round_.variance is not None]
        without_text = {"reasoning": "", "improvements": []}
        outcome.rounds = [round_.model_copy(update=without_text) for round_ in counted]
    return outcome


def _is_complete(results: Sequence[CaseResult], total: int, shard: Shard) -> bool:
    positions = sorted(result.position for result in results)
    if len({result.case_id for result in results}) != len(results):
        return False
    expected = shard.positions(total)[: len(positions) + 1]  # a file may claim any total
    return positions == list(expected)


def merge(paths: Sequence[Path]) -> Report:
    """Make the report of a whole run from all of its shards. A whole report is itself."""
    if not paths:
        raise JudgeError("there are no reports to merge")
    reports = [load_report(path) for path in paths]
    first = reports[0]
    path_of_shard: dict[int, Path] = {}
    for path, report in zip(paths, reports, strict=True):
        shard = report.shard or WHOLE_RUN
        if _run_of(report) != _run_of(first):
            raise JudgeError(
                f"{path} and {paths[0]} are not parts of one run: their cases or settings differ"
            )
        if shard.number in path_of_shard:
            other = path_of_shard[shard.number]
            raise JudgeError(f"{path} and {other} both hold shard {shard.number}/{shard.of}")
        path_of_shard[shard.number] = path
    if not first.shard:
        return first

    _check_none_is_missing(path_of_shard.keys(), first.shard.of)
    cases = [case for report in reports for case in report.cases]
    anchors = [anchor for report in reports for anchor in report.anchors]
    return build_report(first, cases, anchors)


def _run_of(report: Report) -> list[object]:
    """List what the shards of one run have in common."""
    shard = report.shard or WHOLE_RUN
    return [shard.of, *(getattr(report, name) for name in Run.model_fields)]


def _check_none_is_missing(numbers: Collection[int], shards: int) -> None:
    missing_count = shards - len(numbers)
    if not missing_count:
        return
    first_missing = next(number for number in range(1, shards + 1) if number not in numbers)
    more = f", and {missing_count - 1:,} more" if missing_count > 1 else ""
    raise JudgeError(f"shard {first_missing}/{shards} is missing{more}")
