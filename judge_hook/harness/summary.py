"""Compute a report's figures from its cases' results, for one run and for merged shards alike."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, pvariance

from judge_hook.core.records import Outcome, Usage
from judge_hook.harness.drift import check_anchors
from judge_hook.harness.results import AnchorResult, CaseResult, ReasonCount, Report, Run, Shard, Summary
from judge_hook.harness.statistics import Share
from judge_hook.harness.thresholds import Thresholds, with_status

TOP_REASONS = 10
NO_LAYER = "(none)"


def build_report(
    run: Run, cases: Sequence[CaseResult], anchors: Sequence[AnchorResult], shard: Shard | None = None
) -> Report:
    """Make the report of these results. Its status is by the default limits."""
    cases, anchors = sorted(cases, key=_position), sorted(anchors, key=_position)
    check = check_anchors(anchors, run.anchor_limits) if anchors and not shard else None
    anchors_passed = check is not None and check.status == "passed"
    report = Report(
        **run.run_fields(),
        **dict(summarise(cases)),
        status="incomplete",
        advisory=bool(run.models) and not shard and not anchors_passed,
        problems=[],
        shard=shard,
        by_layer=_by_layer(cases),
        calibration=check,
        usage=Usage.total(result.outcome.usage for result in (*cases, *anchors)),
        anchors=anchors,
        cases=cases,
    )
    return with_status(report, Thresholds())


def _by_layer(cases: Sequence[CaseResult]) -> dict[str, Summary]:
    if not any(case.layer for case in cases):
        return {}
    layers: dict[str, list[CaseResult]] = {}
    for case in cases:
        layers.setdefault(case.layer or NO_LAYER, []).append(case)
    return {layer: summarise(layers[layer]) for layer in sorted(layers)}


def summarise(cases: Sequence[CaseResult]) -> Summary:
    """Compute the summary figures of some cases' results."""
    outcomes = [case.outcome for case in cases]
    verdicts = Counter(outcome.verdict for outcome in outcomes)
    vetoed = sum(any(one.severity == "block" for one in outcome.findings) for outcome in outcomes)
    scores = [outcome.average for outcome in outcomes if outcome.average is not None]
    rounds = [round_ for outcome in outcomes for round_ in outcome.rounds]
    variances = [round_.variance for round_ in rounds if round_.variance is not None]
    good = [case.outcome.verdict for case in cases if case.label == "good"]
    bad = [case.outcome.verdict for case in cases if case.label == "bad"]
    labelled = good + bad
    return Summary(
        case_count=len(cases),
        accepted_count=verdicts["accept"],
        rejected_count=verdicts["reject"],
        escalated_count=verdicts["escalate"],
        fault_count=sum(bool(case.fault) for case in cases),
        pass_rate=_mean([case.status == "passed" for case in cases]),
        rule_pass_rate=round(1 - vetoed / len(cases), 6) if cases else None,
        judge_avg_score=_mean(scores),
        judge_variance=_mean(variances),
        score_variance=round(pvariance(scores), 6) if scores else None,
        unstable_case_count=sum(any(one.unstable for one in outcome.rounds) for outcome in outcomes),
        blocked_by_rule_count=vetoed,
        blocked_by_score_count=verdicts["reject"] - vetoed,
        top_failure_reasons=_top_failure_reasons(outcomes),
        bad_accepted=Share.of(bad.count("accept"), len(bad)) if labelled else None,
        good_rejected=Share.of(good.count("reject"), len(good)) if labelled else None,
        escalated=Share.of(labelled.count("escalate"), len(labelled)) if labelled else None,
    )


def _top_failure_reasons(outcomes: Sequence[Outcome]) -> list[ReasonCount]:
    not_accepted = [outcome for outcome in outcomes if outcome.verdict != "accept"]
    counts = Counter(reason for outcome in not_accepted for reason in outcome.reasons)
    ranked = sorted(counts, key=lambda reason: (-counts[reason], reason))
    return [ReasonCount(reason=reason, count=counts[reason]) for reason in ranked[:TOP_REASONS]]


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 6) if values else None


def _position(result: CaseResult) -> int:
    return result.position
