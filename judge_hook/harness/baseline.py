"""A run beside an earlier one."""

from collections import Counter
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


class Fate(NamedTuple):
    verdict: Verdict
    status: CaseStatus


class Baseline(NamedTuple):
    figures: Report  # without its cases
    fates: dict[str, Fate]


def load_baseline(path: Path) -> Baseline:
    """A run with holes in it would excuse whatever now fails in those holes, so it is refused."""
    baseline = load_report(path, brief=True)
    if baseline.status not in ("passed", "failed"):
        raise JudgeError(f"{path} cannot be a baseline: {baseline.problems[0]}")
    return Baseline(baseline.model_copy(update={"cases": []}), _fates(baseline))


def _fates(report: Report) -> dict[str, Fate]:
    return {case.case_id: Fate(case.outcome.verdict, case.status) for case in report.cases}


def compare(report: Report, earlier: Baseline) -> Report:
    """The report with its `baseline` filled in; `settle` then gives it a status."""
    (baseline, before), now = earlier, _fates(report)
    if baseline.models and not report.models and report.status != "incomplete":
        raise JudgeError("models judged the baseline, so a run of the rules alone cannot be compared with it")
    flips = [flip for name in now | before if (flip := _flip(name, before.get(name), now.get(name)))]
    passes = Counter(
        (before[name].status == "passed", now[name].status == "passed") for name in now.keys() & before.keys()
    )
    same_scale = report.score_range == baseline.score_range
    comparison = Comparison(
        deltas=_deltas(report, baseline, same_scale),
        layer_deltas={
            layer: _deltas(summary, baseline.by_layer[layer], same_scale)
            for layer, summary in report.by_layer.items()
            if layer in baseline.by_layer
        },
        flipped=sorted(flips, key=lambda flip: not flip.regression),
        regression_count=sum(flip.regression for flip in flips),
        new_case_count=len(now.keys() - before.keys()),
        p_value=mcnemar_p(passes[True, False], passes[False, True]),
        notes=list(_differences(report, baseline)),
    )
    return report.model_copy(update={"baseline": comparison, "baseline_version": baseline.run_id})


def _flip(case_id: str, before: Fate | None, now: Fate | None) -> Flip | None:
    """The baseline excuses only what it holds: a new case must pass, and a case must not vanish."""
    regression = not now or _RANK[now.status] < _RANK[before.status if before else "passed"]
    verdicts = [fate.verdict if fate else None for fate in (before, now)]
    if not regression and (not before or verdicts[0] == verdicts[1]):
        return None
    return Flip(case_id=case_id, before=verdicts[0], after=verdicts[1], regression=regression)


def _deltas(now: Summary, before: Summary, same_scale: bool) -> dict[str, int | float]:
    deltas = {}
    for name in Summary.model_fields:
        new, old = (getattr(summary, name) for summary in (now, before))
        new, old = (figure.rate if isinstance(figure, Share) else figure for figure in (new, old))
        comparable = same_scale or name not in _SCORES
        if comparable and isinstance(new, int | float) and isinstance(old, int | float):
            deltas[name] = round(new - old, 6)
    return deltas


def _differences(report: Report, baseline: Report) -> Iterator[str]:
    if baseline.models != report.models:
        yield f"the baseline was judged by {baseline.judges}"
    if baseline.judge_prompt_version != report.judge_prompt_version:
        yield f"the baseline used prompts {baseline.judge_prompt_version}"
    if baseline.rubric_version != report.rubric_version:
        yield f"the baseline used rubric {baseline.rubric_version}"
