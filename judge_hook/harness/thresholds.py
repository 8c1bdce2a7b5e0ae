"""Decide whether a run passes.

Only a complete run, whose judges passed the check on the anchors, can pass or fail.

Only a whole run, by judges that the anchors vouch for, can pass or fail.
"""

from collections.abc import Iterator
from typing import NamedTuple

from judge_hook.core.text import plural
from judge_hook.harness.results import Report, RunStatus
from judge_hook.harness.statistics import Share


class Thresholds(NamedTuple):
    """The limits that a run must keep. With none, and no baseline, every case must pass."""

    min_pass_rate: float | None = None
    max_bad_accepted: float | None = None
    max_good_rejected: float | None = None
    max_regressions: int | None = None  # with a baseline, 0 unless given
    max_score_drop: float | None = None


def with_status(report: Report, thresholds: Thresholds) -> Report:
    """Return the report with its status and its problems under these limits."""
    status, problems = _status_and_problems(report, thresholds)
    return report.model_copy(update={"status": status, "problems": problems})


def _status_and_problems(report: Report, thresholds: Thresholds) -> tuple[RunStatus, list[str]]:
    check = report.calibration
    if check and check.status == "failed":
        return "advisory", [f"the judge fails the anchors: {check.summary}"]
    for noun, results in (("case", report.cases), ("anchor", report.anchors)):
        if faults := [result.fault for result in results if result.fault]:
            return "incomplete", [f"{plural(len(faults), noun)} could not be judged: {faults[0]}"]
    if report.shard:
        return "shard", [f"this is shard {report.shard.number} of {report.shard.of}; merge them all"]
    if report.advisory:
        return "advisory", ["no anchors were run"]
    missed = [
        *_missed_pass_rate(report, thresholds),
        *_missed_error_rate(report.bad_accepted, thresholds.max_bad_accepted, "bad", "accepted"),
        *_missed_error_rate(report.good_rejected, thresholds.max_good_rejected, "good", "rejected"),
        *_missed_baseline(report, thresholds),
    ]
    if missed:
        return "failed", missed
    return "passed", []


def _missed_pass_rate(report: Report, thresholds: Thresholds) -> Iterator[str]:
    passed, total = report.passed_count, report.case_count
    least = thresholds.min_pass_rate
    all_must_pass = thresholds == Thresholds() and not report.baseline
    if all_must_pass and passed < total:
        yield f"{total - passed:,} of {plural(total, 'case')} did not pass"
    elif least is not None and passed / total < least:
        yield f"{passed:,} of {plural(total, 'case')} passed, under the least allowed, {least * 100:g}%"


def _missed_error_rate(share: Share | None, most: float | None, label: str, fate: str) -> Iterator[str]:
    if most is None:
        return
    if not share or not share.total:
        yield f"no case is labelled {label}, so the limit on {label} cases {fate} cannot be checked"
    elif share.count / share.total > most:
        yield f"{share.count:,} of {share.total:,} {label} cases were {fate}, over {most * 100:g}%"


def _missed_baseline(report: Report, thresholds: Thresholds) -> Iterator[str]:
    comparison = report.baseline
    if not comparison:
        return
    if comparison.regression_count > (thresholds.max_regressions or 0):
        yield f"{plural(comparison.regression_count, 'regression')} from the baseline"
    most = thresholds.max_score_drop
    if most is None:
        return
    change = comparison.deltas.get("judge_avg_score")
    if change is None:
        yield "the scores of this run and the baseline cannot be compared"
    elif -change > most:
        yield f"the average score fell by {-change:.2f}, more than {most:g}"
