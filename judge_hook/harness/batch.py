"""Judge a set of cases through OpenAI's batch format.

Each pass judges every case from the start, as far as the imported replies reach, and
exports the requests at which they stop. No other state links one pass to the next.
"""

import tempfile
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from judge_hook.core.records import Case
from judge_hook.harness.anchors import Anchor
from judge_hook.harness.outbox import Outbox
from judge_hook.harness.plan import Plan
from judge_hook.harness.pools import replay_pool
from judge_hook.harness.results import Report, Shard
from judge_hook.setup import Setup
from judge_hook.store.cache import Cache

_CASES_AT_ONCE = 2  # no model is waited for, so more would not be faster


class Batch(NamedTuple):
    """How far a batch has come."""

    report: Report | None  # once no request waits
    waiting: int
    written: int  # fewer than `waiting` if one file cannot hold them all
    model: str | None  # of the requests written


def export_requests(
    cases: Iterable[Case],
    setup: Setup,
    path: str | Path | None,
    *,
    shard: Shard | None = None,
    anchors: Sequence[Anchor] | None = None,
) -> Batch:
    """Write the requests that have no answer yet, or with no `path` only count them."""
    return run_batch(Plan(cases, setup, shard, anchors), Path(path) if path else None)


def run_batch(plan: Plan, path: Path | None) -> Batch:
    """Judge a plan as far as the imported replies allow, and write the unanswered requests to `path`.

    No model is called.
    """
    setup = plan.setup
    model, written = None, 0
    with tempfile.TemporaryFile() as spool:
        outbox = Outbox(spool)
        for_cases = replay_pool(setup, outbox.add)
        if setup.cache:
            for_cases = for_cases.cached_in(_ReadOnly(setup.cache))
        # Answers to the anchors vouch only for the cases that they came with.
        for_anchors = replay_pool(setup, outbox.add, salt=plan.content_hash)
        report = plan.carry_out(for_cases, for_anchors, _CASES_AT_ONCE, threading.Event())
        if path:
            model = outbox.next_model(list(setup.panel.models.values()))
            written = outbox.write(path, model)
    if outbox.count:
        return Batch(None, outbox.count, written, model)
    if report.status != "incomplete" and report.usage.calls:
        plan.state.note_finished_batch()
    return Batch(report, waiting=0, written=0, model=None)


def finished_batch(plan: Plan) -> Report | None:
    """Return the plan's report if a batch has just finished it, so that it is not paid twice."""
    if plan.setup.cache and plan.state.has_finished_batch:
        return run_batch(plan, None).report
    return None


class _ReadOnly:
    """A view of the cache that ignores writes, since no hook may get its verdict from an imported file."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def get(self, key: str) -> str | None:
        return self._cache.get(key)

    def put(self, key: str, text: str) -> None:
        pass
