"""The steps of the `eval` command: judge or merge, compare, and save."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from judge_hook.core.errors import JudgeError
from judge_hook.core.options import Options
from judge_hook.core.progress import Progress
from judge_hook.harness.baseline import compare, load_baseline
from judge_hook.harness.batch import Batch, finished_batch, run_batch
from judge_hook.harness.cases import CaseFile
from judge_hook.harness.formats import BY_SUFFIX, render
from judge_hook.harness.plan import Plan
from judge_hook.harness.pools import DEFAULT_CONCURRENCY
from judge_hook.harness.replies import import_replies
from judge_hook.harness.results import Report, Shard
from judge_hook.harness.run import run_live
from judge_hook.harness.stored import merge
from judge_hook.harness.thresholds import Thresholds, with_status
from judge_hook.setup import find_repository, setup_from


class EvalOptions(NamedTuple):
    """What `eval` was asked to do. There are either `cases` or reports to `merge`."""

    judging: Options
    cases: str
    merge: Sequence[Path]
    repositories: str | None
    shard: Shard | None
    concurrency: int | None
    per_minute: float | None
    export_requests: Path | None
    import_replies: Sequence[str]
    baseline: Path | None
    thresholds: Thresholds
    outputs: Sequence[Path]
    run: bool = False


def run_eval(options: EvalOptions, progress: Progress) -> Report | Batch:
    """Make the report and save it. A Batch is returned instead while requests wait."""
    _check_files(options)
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


def _check_files(options: EvalOptions) -> None:
    """See that each output can be written and overwrites no input, before a model is paid."""
    inputs = [options.cases, options.baseline, *options.merge, *options.import_replies]
    taken = {Path(path).resolve() for path in inputs if path}
    for path in [*options.outputs, options.export_requests]:
        if path is None:
            continue
        if path.resolve() in taken:
            raise JudgeError(f"{path} is named twice, and would be overwritten")
        if path.is_dir() or not path.parent.is_dir():
            raise JudgeError(f"cannot write {path}: it must be a file in a folder that exists")
        taken.add(path.resolve())


def _judge(options: EvalOptions, progress: Progress) -> Report | Batch:
    setup = setup_from(options.judging, find_repository(), progress)
    if options.run and not setup.run_config:
        raise JudgeError(f"--run-cases needs a [run] table in the default branch's {setup.config_path}")
    setup.runs_cases = options.run
    progress.status("reading the cases")
    plan = Plan(CaseFile(options.cases, options.repositories), setup, options.shard)
    for path in options.import_replies:
        new, known, unanswered = import_replies(path, setup)
        progress.say(f"{path}: {new:,} new, {known:,} known already, {unanswered:,} not run by the engine")
    if options.export_requests or options.import_replies:
        batch = run_batch(plan, options.export_requests)
        return batch.report or batch
    if report := finished_batch(plan):
        progress.say("a batch has just finished this run, so this is its report; --no-cache asks anew")
        return report
    return run_live(plan, options.concurrency or DEFAULT_CONCURRENCY, options.per_minute)


def _save(report: Report, path: Path, progress: Progress) -> None:
    """Write the report. One that could not be a baseline never replaces one that can."""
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
