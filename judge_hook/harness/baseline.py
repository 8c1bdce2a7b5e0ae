"""Compare a run with an earlier one."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Verdict
from judge_hook.harness.results import CaseStatus, Comparison, Flip, Report, Summary
from judge_hook.harness.statistics import Share, mcnemar_p
from judge_hook.harness.stored import load_report

_RANK = {"failed": 0, "undecided": 1, "passed": 2}
_SCORES = ("judge_avg_score", "judge_variance", "score_variance")


class Ending(NamedTuple):
    """How one case ended."""

    verdict: Verdict
    status: CaseStatus


class Baseline(NamedTuple):
    """As much of an earlier run as a comparison needs."""

    figures: Report  # without its cases
    endings: dict[str, Ending]


def load_baseline(path: Path) -> Baseline:
    """Read a saved run as a baseline. Raises JudgeError.

    A run with gaps is refused, since it would excuse whatever now fails in those gaps.
    """
    baseline = load_report(path, brief=True)
    if baseline.status not in ("passed", "failed"):
        raise JudgeError(f"{path} cannot be a baseline: {baseline.problems[0]}")
    return Baseline(baseline.model_copy(update={"cases": []}), _endings(baseline))


def _endings(report: Report) -> dict[str, Ending]:
    return {case.case_id: Ending(case.outcome.verdict, case.status) for case in report.cases}


def compare(report: Report, baseline: Baseline) -> Report:
    """Return the report with its `baseline` filled in. Its status is not yet updated."""
    earlier = baseline.figures
    if earlier.models and not report.models and report.status != "incomplete":
        raise JudgeError("models judged the baseline, so a run of the rules alone cannot be compared with it")
    before, now = baseline.endings, _endings(report)
    maybe_flips = [_flip(case_id, before.get(case_id), now.get(case_id)) for case_id in now | before]
    flips = [flip for flip in maybe_flips if flip]
    same_scale = report.score_range == earlier.score_range
    comparison = Comparison(
        deltas=_deltas(report, earlier, same_scale),
        layer_deltas={
            layer: _deltas(summary, earlier.by_layer[layer], same_scale)
            for layer, summary in report.by_layer.items()
            if layer in earlier.by_layer
        },
        flipped=sorted(flips, key=lambda flip: not flip.regression),
        regression_count=sum(flip.regression for flip in flips),
        new_case_count=len(now.keys() - before.keys()),
        p_value=_p_value(before, now),
        notes=list(_differences(report, earlier)),
    )
    return report.model_copy(update={"baseline": comparison, "baseline_version": earlier.run_id})


def _flip(case_id: str, before: Ending | None, now: Ending | None) -> Flip | None:
    """Describe how a case's result differs from the baseline's, if it does.

    A baseline excuses only what it holds: a new case must pass, and a case must not vanish.
    """
    if now is None:
        return Flip(case_id=case_id, before=before.verdict if before else None, after=None, regression=True)
    if before is None:
        if now.status == "passed":
            return None
        return Flip(case_id=case_id, before=None, after=now.verdict, regression=True)
    regression = _RANK[now.status] < _RANK[before.status]
    if not regression and now.verdict == before.verdict:
        return None
    return Flip(case_id=case_id, before=before.verdict, after=now.verdict, regression=regression)


def _p_value(before: dict[str, Ending], now: dict[str, Ending]) -> float:
    """Test whether the cases that began or ceased to pass lean one way by more than chance."""
    in_both = before.keys() & now.keys()
    passed_before = {case_id for case_id in in_both if before[case_id].status == "passed"}
    pass_now = {case_id for case_id in in_both if now[case_id].status == "passed"}
    return mcnemar_p(worse=len(passed_before - pass_now), better=len(pass_now - passed_before))


def _deltas(now: Summary, before: Summary, same_scale: bool) -> dict[str, int | float]:
    """Subtract each figure that both runs have. Scores on different scales are left out."""
    deltas = {}
    for name in Summary.model_fields:
        if name in _SCORES and not same_scale:
            continue
        new, old = _number(now, name), _number(before, name)
        if new is not None and old is not None:
            deltas[name] = round(new - old, 6)
    return deltas


def _number(summary: Summary, name: str) -> int | float | None:
    figure = getattr(summary, name)
    if isinstance(figure, Share):
        return figure.rate
    return figure if isinstance(figure, int | float) else None


def _differences(report: Report, baseline: Report) -> Iterator[str]:
    if baseline.models != report.models:
        yield f"the baseline was judged by {baseline.judges}"
    if baseline.judge_prompt_version != report.judge_prompt_version:
        yield f"the baseline used prompts {baseline.judge_prompt_version}"
    if baseline.rubric_version != report.rubric_version:
        yield f"the baseline used rubric {baseline.rubric_version}"
