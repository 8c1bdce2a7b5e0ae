"""The steps that `eval` and `backtest` share: check the files, set up, and judge live or in a batch."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from judge_hook.core.errors import JudgeError
from judge_hook.core.options import Options
from judge_hook.core.progress import Progress
from judge_hook.git.repository import Repository
from judge_hook.harness.batch import Batch, finished_batch, run_batch
from judge_hook.harness.plan import Plan
from judge_hook.harness.pools import DEFAULT_CONCURRENCY
from judge_hook.harness.replies import import_replies
from judge_hook.harness.results import Report, Shard
from judge_hook.harness.run import run_live
from judge_hook.setup import Setup, setup_from


class RunOptions(NamedTuple):
    """The options that `eval` and `backtest` share: judges, shard, rate limits and batch files."""

    judging: Options
    shard: Shard | None
    concurrency: int | None
    per_minute: float | None
    export_requests: Path | None
    import_replies: Sequence[str]
    runs_code: bool

    @property
    def is_batch(self) -> bool:
        """Whether requests go to a file, and no model is called."""
        return bool(self.export_requests or self.import_replies)


def check_files(options: RunOptions, inputs: Sequence[str | Path | None], outputs: Sequence[Path]) -> None:
    """See that each output can be written and overwrites no input, before a model is paid."""
    taken = {Path(path).resolve() for path in (*inputs, *options.import_replies) if path}
    for path in [*outputs, options.export_requests]:
        if path is None:
            continue
        if path.resolve() in taken:
            raise JudgeError(f"{path} is named twice, and would be overwritten")
        if path.is_dir() or not path.parent.is_dir():
            raise JudgeError(f"cannot write {path}: it must be a file in a folder that exists")
        taken.add(path.resolve())


def load_run_setup(options: RunOptions, repository: Repository | None, progress: Progress) -> Setup:
    """Load the set-up of a measurement, which runs the cases' code only if that was asked for."""
    setup = setup_from(options.judging, repository, progress)
    if options.runs_code and not setup.run_config:
        raise JudgeError(f"--run needs a [run] table in the default branch's {setup.config_path}")
    setup.runs_cases = options.runs_code
    return setup


def judge_plan(plan: Plan, options: RunOptions) -> Report | Batch:
    """Carry out a plan. A Batch is returned while requests wait."""
    progress = plan.setup.progress
    for path in options.import_replies:
        new, known, unanswered = import_replies(path, plan.setup)
        progress.say(f"{path}: {new:,} new, {known:,} known already, {unanswered:,} not run by the engine")
    if options.is_batch:
        batch = run_batch(plan, options.export_requests)
        return batch.report or batch
    if report := finished_batch(plan):
        progress.say("a batch has just finished this run, so this is its report; --no-cache asks anew")
        return report
    return run_live(plan, options.concurrency or DEFAULT_CONCURRENCY, options.per_minute)
