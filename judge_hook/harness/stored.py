"""Reports as files. What a file claims is counted again from its cases, so that a part is never the whole."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from judge_hook.config.table import explain
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Outcome
from judge_hook.core.text import decode
from judge_hook.harness.results import CaseResult, Report, Run, Shard
from judge_hook.harness.summary import build_report

_WHOLE = Shard(1, 1)


def to_json(report: Report) -> Iterator[str]:
    """One document, in pieces, with a line for each case: it is never in memory twice, and diffs well."""
    yield report.model_dump_json(indent=2, exclude={"anchors", "cases"}).removesuffix("\n}")
    for name, results in (("anchors", report.anchors), ("cases", report.cases)):
        yield f',\n  "{name}": ['
        for index, result in enumerate(results):
            yield f"{',' if index else ''}\n    {result.model_dump_json()}"
        yield "\n  ]"
    yield "\n}\n"


def load_report(path: Path, *, brief: bool = False) -> Report:
    """A `brief` one has the same figures in a fraction of the memory: it lacks what the judges wrote."""

    def as_parsed(values: dict[str, Any]) -> object:
        """So that a large file is never a tree of dictionaries as well as a report."""
        if values.get("kind") != "outcome":
            return values
        outcome = Outcome.model_validate(values)
        if brief:
            telling = (one for one in outcome.rounds if one.fault or one.variance is not None)
            outcome.rounds = [one.model_copy(update={"reasoning": "", "improvements": []}) for one in telling]
        return outcome

    try:
        stored = Report.model_validate(json.loads(decode(path.read_bytes()), object_hook=as_parsed))
    except OSError as error:
        raise JudgeError(f"cannot read {path}: {error.strerror}") from None
    except ValidationError as error:
        if any(problem["loc"] == ("schema_version",) for problem in error.errors()):
            raise JudgeError(f"{path} was written by another version of Judge; run `eval` again") from None
        raise JudgeError(f"{path} is not a whole report of `eval --format json` ({explain(error)})") from None
    except (ValueError, RecursionError) as error:
        raise JudgeError(f"{path} is not a whole report of `eval --format json` ({error})") from None
    shard = stored.shard or _WHOLE
    if not (
        1 <= shard.number <= shard.of
        and stored.total_cases > 0
        and _is_complete(stored.cases, stored.total_cases, shard)
        and _is_complete(stored.anchors, stored.total_anchors, shard)
    ):
        raise JudgeError(f"{path} does not hold every case of its run exactly once")
    recounted = build_report(stored, stored.cases, stored.anchors, stored.shard)
    return recounted.model_copy(update={"run_id": stored.run_id, "timestamp": stored.timestamp})


def _is_complete(results: Sequence[CaseResult], total: int, shard: Shard) -> bool:
    expected = range(shard.number - 1, total, shard.of)
    positions = sorted(result.position for result in results)
    distinct = {result.case_id for result in results}
    return len(distinct) == len(positions) and positions == list(expected[: len(positions) + 1])


def merge(paths: Sequence[Path]) -> Report:
    """The report of a whole run, from all of its shards. A whole report alone is itself."""
    parts: dict[int, tuple[Path, Report]] = {}
    first: Report | None = None
    for path in paths:
        report = load_report(path)
        first, shard = first or report, report.shard or _WHOLE
        if shard.of != (first.shard or _WHOLE).of or _run_of(report) != _run_of(first):
            raise JudgeError(
                f"{path} and {paths[0]} are not parts of one run: their cases or settings differ"
            )
        if shard.number in parts:
            raise JudgeError(f"{path} and {parts[shard.number][0]} both hold shard {shard.number}/{shard.of}")
        parts[shard.number] = path, report
    if not first:
        raise JudgeError("there are no reports to merge")
    if not first.shard:
        return first
    if absent := first.shard.of - len(parts):
        missing = next(number for number in range(1, first.shard.of + 1) if number not in parts)
        more = f", and {absent - 1:,} more" if absent > 1 else ""
        raise JudgeError(f"shard {missing}/{first.shard.of} is missing{more}")
    reports = [report for _, report in parts.values()]
    cases = [case for report in reports for case in report.cases]
    return build_report(first, cases, [anchor for report in reports for anchor in report.anchors])


def _run_of(report: Report) -> list[object]:
    return [getattr(report, name) for name in Run.model_fields]
