"""Whether a run passes. Only a whole run, by judges that the anchors vouch for, can pass or fail."""

from collections.abc import Iterator
from typing import NamedTuple

from judge_hook.core.text import plural
from judge_hook.harness.results import Report, RunStatus

EXIT_CODES: dict[RunStatus, int] = {"passed": 0, "shard": 0, "failed": 1, "advisory": 2, "incomplete": 2}


class Thresholds(NamedTuple):
    """With none of them, and no baseline, every case must pass."""

    min_pass_rate: float | None = None
    max_bad_accepted: float | None = None
    max_good_rejected: float | None = None
    max_regressions: int | None = None  # with a baseline, 0 unless given
    max_score_drop: float | None = None


def settle(report: Report, thresholds: Thresholds) -> Report:
    status, problems = _standing(report, thresholds)
    return report.model_copy(update={"status": status, "problems": problems})


def _standing(report: Report, thresholds: Thresholds) -> tuple[RunStatus, list[str]]:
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
    missed = [*_missed_rates(report, thresholds), *_missed_baseline(report, thresholds)]
    return "failed" if missed else "passed", missed


def _missed_rates(report: Report, thresholds: Thresholds) -> Iterator[str]:
    passed, total = sum(case.status == "passed" for case in report.cases), report.case_count
    least = thresholds.min_pass_rate
    if thresholds == Thresholds() and not report.baseline and passed < total:
        yield f"{total - passed:,} of {plural(total, 'case')} did not pass"
    elif least is not None and passed / total < least:
        yield f"{passed:,} of {plural(total, 'case')} passed, under the least allowed, {least * 100:g}%"
    for label, fate, share, most in (
        ("bad", "accepted", report.bad_accepted, thresholds.max_bad_accepted),
        ("good", "rejected", report.good_rejected, thresholds.max_good_rejected),
    ):
        if most is None:
            continue
        if not share or not share.total:
            yield f"no case is labelled {label}, so the limit on {label} cases {fate} cannot be checked"
        elif share.count / share.total > most:
            yield f"{share.count:,} of {share.total:,} {label} cases were {fate}, over {most * 100:g}%"


def _missed_baseline(report: Report, thresholds: Thresholds) -> Iterator[str]:
    if not (baseline := report.baseline):
        return
    if baseline.regression_count > (thresholds.max_regressions or 0):
        yield f"{plural(baseline.regression_count, 'regression')} from the baseline"
    if (most := thresholds.max_score_drop) is None:
        return
    if (delta := baseline.deltas.get("judge_avg_score")) is None:
        yield "the scores of this run and the baseline cannot be compared"
    elif -delta > most:
        yield f"the average score fell by {-delta:.2f}, more than {most:g}"
