"""Keep a backtest's verdicts where people can mark them, and join its shards."""

from collections.abc import Sequence
from pathlib import Path

from judge_hook.core.hashing import hash_of
from judge_hook.core.records import Outcome
from judge_hook.harness.backtest.results import Backtest
from judge_hook.harness.results import Run
from judge_hook.harness.stored import check_positions, check_shards, read_saved
from judge_hook.store import BACKTEST_LOG
from judge_hook.store.log import Log


def as_backtested(outcome: Outcome, run: Run) -> Outcome:
    """Take an outcome out of shadow mode, and give it an id that is the same each time.

    So a mark still belongs to its verdict after a backtest is resumed, merged or repeated.
    """
    judges = (run.models, run.judge_prompt_version, run.rubric_version)
    points = [one.id for one in outcome.findings] + [one.id for one in outcome.defects()]
    run_id = hash_of(outcome.head, judges, outcome.verdict, outcome.reasons, points)[:12]
    rounds = [round_.model_copy(update={"run_id": run_id}) for round_ in outcome.rounds]
    return outcome.model_copy(update={"run_id": run_id, "rounds": rounds, "shadow": False})


def keep(backtest: Backtest, store: Path) -> None:
    """Add the new verdicts to the log of backtests, which the gate never reads."""
    log = Log(store, BACKTEST_LOG)
    known = {outcome.run_id for outcome in log.outcomes()}
    judged = [result.outcome for result in backtest.commits if result.fate != "not_judged"]
    log.append([outcome for outcome in judged if outcome.run_id not in known])


def merge(paths: Sequence[Path]) -> Backtest:
    """Merge the saved shards of a backtest. A single unsharded file is accepted too. Raises JudgeError."""
    parts = [read_saved(path, Backtest, "backtest") for path in paths]
    for path, part in zip(paths, parts, strict=True):
        check_positions(path, [result.position for result in part.commits], part.total_cases, part.shard)
    check_shards(paths, [(part, part.shard) for part in parts])
    commits = sorted((result for part in parts for result in part.commits), key=lambda one: one.position)
    return parts[0].model_copy(update={"shard": None, "commits": commits})
