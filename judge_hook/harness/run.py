"""Judge a set of cases with live models."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace

from judge_hook.core.records import Case
from judge_hook.harness.anchors import Anchor
from judge_hook.harness.plan import Plan
from judge_hook.harness.pools import DEFAULT_CONCURRENCY, cases_at_once, paced_pool
from judge_hook.harness.results import Report, Shard
from judge_hook.setup import Setup

_RUN_AT_ONCE = 2  # test suites that compete for the processor run out of time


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
    """Carry out a plan, going on from where an unfinished run of it stopped."""
    setup, state = plan.setup, plan.state
    state.remove_expired()
    if state.was_started:
        setup.progress.say("resuming an unfinished run")

    stop = threading.Event()
    pool = paced_pool(setup, concurrency, per_minute, stop)
    for_anchors = pool.cached_in(state.temporary_replies())
    for_cases = pool.cached_in(state.lasting_replies()) if setup.cache else for_anchors
    width = cases_at_once(replace(setup.panel, pool=pool), concurrency)
    if setup.runs_cases:
        width = min(width, _RUN_AT_ONCE)
    elif plan.has_deferred_cases:
        width *= 2  # the next case is read while the model is busy with this one
    report = plan.carry_out(for_cases, for_anchors, width, stop)

    anchors_status = report.calibration.status if report.calibration else None
    if anchors_status == "failed":
        state.mark_replies_advisory()
    elif anchors_status == "passed" and setup.cache and state.forget_advisory_replies():
        setup.progress.say("the judge passes the anchors again; asking anew what it answered while it failed")
        report = plan.carry_out(for_cases, for_anchors, width, stop)
    if report.status != "incomplete":
        state.finish()
    return report
