"""The steps of the `eval` command: judge or merge, compare, and save."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from judge_hook.core.errors import JudgeError
from judge_hook.core.progress import Progress
from judge_hook.harness.baseline import compare, load_baseline
from judge_hook.harness.batch import Batch
from judge_hook.harness.cases import CaseFile
from judge_hook.harness.formats import BY_SUFFIX, render
from judge_hook.harness.plan import Plan
from judge_hook.harness.results import Report
from judge_hook.harness.running import RunOptions, check_files, judge_plan, load_run_setup
from judge_hook.harness.stored import merge
from judge_hook.harness.thresholds import Thresholds, with_status
from judge_hook.setup import find_repository


class EvalOptions(NamedTuple):
    """What `eval` was asked to do. There are either `cases` or reports to `merge`."""

    running: RunOptions
    cases: str
    merge: Sequence[Path]
    repositories: str | None
    baseline: Path | None
    thresholds: Thresholds
    outputs: Sequence[Path]


def run_eval(options: EvalOptions, progress: Progress) -> Report | Batch:
    """Make the report and save it. A Batch is returned instead while requests wait."""
    check_files(options.running, [options.cases, options.baseline, *options.merge], options.outputs)
    baseline = load_baseline(options.baseline) if options.baseline else None
    report = merge(options.merge) if options.merge else _judge(options, progress)
    if isinstance(report, Batch):
        return report
    if baseline:
        report = compare(report, baseline)
    report = with_status(report, options.thresholds)
    for path in options.outputs:
        _save(report, path, progress)
    return report


def _judge(options: EvalOptions, progress: Progress) -> Report | Batch:
    setup = load_run_setup(options.running, find_repository(), progress)
    progress.status("reading the cases")
    plan = Plan(CaseFile(options.cases, options.repositories), setup, options.running.shard)
    return judge_plan(plan, options.running)


def _save(report: Report, path: Path, progress: Progress) -> None:
    """Write the report to a file. An incomplete or advisory one goes beside a baseline, never over it."""
    format_name = BY_SUFFIX[path.suffix.lower()]
    if report.status in ("incomplete", "advisory") and format_name == "json" and _is_baseline(path):
        beside = path.with_suffix(f".{report.status}.json")
        progress.say(f"{path} is kept; this {report.status} run is in {beside}")
        path = beside
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(render(format_name, report))


def _is_baseline(path: Path) -> bool:
    try:
        load_baseline(path)
    except JudgeError:
        return False
    return True
