"""A run against live models."""

import shutil
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from judge_hook.core.hashing import hash_of
from judge_hook.core.progress import Progress
from judge_hook.core.records import Case
from judge_hook.harness.anchors import Anchor
from judge_hook.harness.plan import Plan
from judge_hook.harness.results import Report, Shard
from judge_hook.harness.suspects import Suspects
from judge_hook.judges.panel import Panel
from judge_hook.providers.base import NoModel
from judge_hook.providers.deadline import Deadline
from judge_hook.providers.live import Live
from judge_hook.providers.model import Model
from judge_hook.providers.paced import CircuitBreaker, Pace, Paced
from judge_hook.providers.pool import ModelPool
from judge_hook.providers.retrying import Retrying
from judge_hook.setup import Setup
from judge_hook.store.cache import Cache

DEFAULT_CONCURRENCY = 8
RESUMABLE_SECONDS = 24 * 3600  # older answers to the anchors say little about today's model


def evaluate(
    cases: Iterable[Case],
    setup: Setup,
    *,
    concurrency: int = DEFAULT_CONCURRENCY,
    per_minute: float | None = None,
    shard: Shard | None = None,
    anchors: Sequence[Anchor] | None = None,
) -> Report:
    """Judge the cases, with the anchors mixed in. Nothing is written to the verdict log."""
    return run_live(Plan(cases, setup, shard, anchors), concurrency, per_minute)


def run_live(plan: Plan, concurrency: int, per_minute: float | None) -> Report:
    """Replies that no cache may keep are kept until the run is whole, so that it can resume."""
    setup, stop = plan.setup, threading.Event()
    folder = plan.setup.store / "unfinished" / hash_of(plan.run.fingerprint, plan.shard)[:16]
    for other in folder.parent.glob("*"):
        if not is_recent(other):
            shutil.rmtree(other, ignore_errors=True)
    if folder.exists():
        setup.progress.say("resuming an unfinished run")
    pool = paced_pool(setup, concurrency, per_minute, stop)
    kept = Cache(folder)
    suspects = Suspects(plan.setup.store, plan.run.models, folder)
    pools = (pool.cached_in(suspects.noting_cache() if setup.cache else kept), pool.cached_in(kept))
    width = useful_width(replace(setup.panel, pool=pool), concurrency)
    report = plan.carry_out(*pools, width, stop)
    status = report.calibration and report.calibration.status
    if status == "failed":
        suspects.hold()
    elif status == "passed" and setup.cache and suspects.forget():
        setup.progress.say("the judge passes the anchors again; asking anew what it answered while it failed")
        report = plan.carry_out(*pools, width, stop)
    if report.status != "incomplete":
        shutil.rmtree(folder, ignore_errors=True)
    return report


def useful_width(panel: Panel, concurrency: int) -> int:
    """More cases than the first judge takes at once would only queue, and none would finish for long."""
    try:
        return min(concurrency, panel.model(panel.first_mode).info.capacity.concurrency or concurrency)
    except NoModel:
        return 1


def is_recent(path: Path) -> bool:
    with suppress(OSError):
        return time.time() - path.stat().st_mtime < RESUMABLE_SECONDS
    return False


def paced_pool(setup: Setup, concurrency: int, per_minute: float | None, stop: threading.Event) -> ModelPool:
    """Make the models for a long run, which waits out rate limits and has no deadline."""
    deadline, progress = Deadline(), _WithoutStatus(setup.progress)

    def build(name: str) -> Model:
        live = Live(setup.connect(name), deadline, progress, concurrency)
        paced = Paced(live, Pace(concurrency, per_minute, stop))
        return CircuitBreaker(Retrying(paced, deadline))

    return ModelPool(build)


class _WithoutStatus(Progress):
    """The status line belongs to the run, not to each request."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def say(self, text: str) -> None:
        self._progress.say(text)
