"""The steps of `backtest`: choose the commits, state the cost, judge, and find later reverts and fixes."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from judge_hook.core.errors import JudgeError
from judge_hook.core.progress import Progress
from judge_hook.core.text import shorten
from judge_hook.git.repository import Repository
from judge_hook.harness.backtest import verdicts
from judge_hook.harness.backtest.document import render
from judge_hook.harness.backtest.edits import read_edits
from judge_hook.harness.backtest.estimate import describe_cost
from judge_hook.harness.backtest.hindsight import follow_ups, with_possible_fixes
from judge_hook.harness.backtest.history import Landed, Past, Selection, read_past
from judge_hook.harness.backtest.results import Backtest, CommitResult, FollowUp
from judge_hook.harness.batch import Batch
from judge_hook.harness.cases import DeferredCase
from judge_hook.harness.formats import BY_SUFFIX
from judge_hook.harness.plan import Plan
from judge_hook.harness.results import WHOLE_RUN, Report
from judge_hook.harness.running import RunOptions, check_files, judge_plan, load_run_setup
from judge_hook.providers.base import NoModel
from judge_hook.secrets.masking import mask
from judge_hook.setup import Setup, find_repository, store_folder
from judge_hook.store import BACKTEST_LOG
from judge_hook.store.log import Log

_LAST_DATE = 253_402_214_400  # a commit may claim any time, and a date ends with the year 9999


class BacktestOptions(NamedTuple):
    """What `backtest` was asked to do. With reports to `merge`, nothing is judged."""

    running: RunOptions
    selection: Selection
    merge: Sequence[Path]
    outputs: Sequence[Path]


def run_backtest(
    options: BacktestOptions, progress: Progress, may_go_on: Callable[[bool], bool]
) -> Backtest | Batch | None:
    """Make the backtest, and save it. A Batch is returned instead while requests wait.

    Once the cost has been stated, `may_go_on` is told whether models would be called.
    If it says no, the result is None.
    """
    check_files(options.running, options.merge, options.outputs)
    repository = find_repository() if options.merge else Repository()
    if repository and not options.merge:
        backtest = _judge(repository, options, progress, may_go_on)
    else:
        backtest = verdicts.merge(options.merge)
    if not isinstance(backtest, Backtest):
        return backtest
    for path in options.outputs:
        with path.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(render(BY_SUFFIX[path.suffix.lower()], backtest))
    verdicts.keep(backtest, store_folder(repository))
    return backtest


def _judge(
    repository: Repository, options: BacktestOptions, progress: Progress, may_go_on: Callable[[bool], bool]
) -> Backtest | Batch | None:
    running = options.running
    setup = load_run_setup(running, repository, progress)
    Log(setup.store, BACKTEST_LOG).check_writable()
    progress.status("reading the history")
    past = read_past(repository, options.selection)
    edits = read_edits(repository, with_possible_fixes(past))
    notes = [*past.notes, *_notes_on_models(setup, running.is_batch)]

    positions = (running.shard or WHOLE_RUN).positions(len(past.chosen))
    progress.status("")
    for line in (*describe_cost([edits[at] for at in positions], setup.panel, running.is_batch), *notes):
        progress.say(line)
    if not may_go_on(bool(setup.panel.models) and not running.is_batch):
        return None

    cases = [_deferred_case(landed, repository) for landed in past.chosen]
    plan = Plan(cases, setup, running.shard, anchors=[], calibrations=setup.calibrations)
    report = judge_plan(plan, running)
    if isinstance(report, Batch):
        return report
    return _with_hindsight(report, past, follow_ups(past, edits), setup, notes)


def _notes_on_models(setup: Setup, is_batch: bool) -> Sequence[str]:
    """Return notes on each model's calibration status. Raises JudgeError if no model could be asked."""
    panel = setup.panel
    if setup.config.rules_only or (is_batch and panel.models):
        return []
    try:
        names = [panel.model(mode).info.name for mode in panel.models or [panel.first_mode]]
    except NoModel as missing:
        raise JudgeError(str(missing)) from None
    return setup.calibrations.standing(names).notes


def _deferred_case(landed: Landed, repository: Repository) -> DeferredCase:
    name = f"{landed.id[:12]} {shorten(mask(landed.title), 60)}".strip()
    return DeferredCase(case_id=name, source=landed.id, read=partial(landed.case, repository, name))


def _with_hindsight(
    report: Report, past: Past, later: Sequence[list[FollowUp]], setup: Setup, notes: list[str]
) -> Backtest:
    commits = []
    for result in report.cases:
        landed = past.chosen[result.position]
        outcome = verdicts.as_backtested(result.outcome, report)
        commit = CommitResult(
            position=result.position,
            commit=landed.id,
            title=landed.title,
            author=landed.author,
            date=datetime.fromtimestamp(min(landed.time, _LAST_DATE), UTC).date().isoformat(),
            merged_commits=len(landed.commits) - 1,
            blocked=outcome.blocks(setup.config.on_escalate),
            follow_ups=later[result.position],
            outcome=outcome,
        )
        commits.append(commit)
    return Backtest(**report.run_fields(), kind="backtest", shard=report.shard, notes=notes, commits=commits)
