"""A run against live models."""

import shutil
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from judge_hook.core.records import Case
from judge_hook.harness.anchors import Anchor
from judge_hook.harness.pacing import Pace, PacedCaller
from judge_hook.harness.plan import Plan
from judge_hook.harness.results import Report, Shard
from judge_hook.harness.suspects import Suspects
from judge_hook.judges.panel import Panel
from judge_hook.providers.base import NoModel, Provider
from judge_hook.providers.calling import Caller
from judge_hook.setup import Setup
from judge_hook.store.cache import Cache, cache_key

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
    panel, stop = plan.setup.panel, threading.Event()
    folder = plan.setup.store / "unfinished" / cache_key(plan.run.fingerprint, plan.shard)[:16]
    for other in folder.parent.glob("*"):
        if not is_recent(other):
            shutil.rmtree(other, ignore_errors=True)
    if folder.exists():
        panel.progress.say("resuming an unfinished run")
    callers = paced_callers(panel, concurrency, per_minute, stop)
    kept = Cache(folder)
    suspects = Suspects(plan.setup.store, plan.run.models, folder)
    panels = (
        panel.using(suspects.noting_cache() if panel.cache else kept, callers),
        panel.using(kept, callers),
    )
    width = useful_width(panels[0], concurrency)
    report = plan.carry_out(*panels, width, stop)
    status = report.calibration and report.calibration.status
    if status == "failed":
        suspects.hold()
    elif status == "passed" and panel.cache and suspects.forget():
        panel.progress.say("the judge passes the anchors again; asking anew what it answered while it failed")
        report = plan.carry_out(*panels, width, stop)
    if report.status != "incomplete":
        shutil.rmtree(folder, ignore_errors=True)
    return report


def useful_width(panel: Panel, concurrency: int) -> int:
    """More cases than the first judge takes at once would only queue, and none would finish for long."""
    try:
        return min(concurrency, panel.caller(panel.first_mode).provider.concurrency)
    except NoModel:
        return 1


def is_recent(path: Path) -> bool:
    with suppress(OSError):
        return time.time() - path.stat().st_mtime < RESUMABLE_SECONDS
    return False


def paced_callers(
    panel: Panel, concurrency: int, per_minute: float | None, stop: threading.Event
) -> Callable[[str], Caller]:
    """One caller for each model. Panels made by `using` share a lock, so none is made twice."""

    @cache
    def caller(model: str) -> Caller:
        provider = panel.connect(model)
        if provider.concurrency == Provider.concurrency:  # a provider's own, lower limit stands
            provider.concurrency = concurrency
        return PacedCaller(provider, Pace(concurrency, per_minute, stop), panel.progress)

    return caller
