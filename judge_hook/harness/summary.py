"""From the results of cases to a report. One run and merged shards both come through here."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, pvariance

from judge_hook.core.records import Usage
from judge_hook.harness.drift import check_anchors
from judge_hook.harness.results import AnchorResult, CaseResult, ReasonCount, Report, Run, Shard, Summary
from judge_hook.harness.statistics import Share
from judge_hook.harness.thresholds import Thresholds, settle

TOP_REASONS = 10
NO_LAYER = "(none)"


def build_report(
    run: Run, cases: Sequence[CaseResult], anchors: Sequence[AnchorResult], shard: Shard | None = None
) -> Report:
    """Its status is by the default thresholds: every case must pass."""
    cases, anchors = sorted(cases, key=_position), sorted(anchors, key=_position)
    layers: dict[str, list[CaseResult]] = {}
    for case in cases if any(case.layer for case in cases) else ():
        layers.setdefault(case.layer or NO_LAYER, []).append(case)
    check = check_anchors(anchors, run.anchor_limits) if anchors and not shard else None
    report = Report(
        **{name: getattr(run, name) for name in Run.model_fields},
        **dict(summarise(cases)),
        status="incomplete",
        advisory=bool(run.models) and not shard and not (check and check.status == "passed"),
        problems=[],
        shard=shard,
        by_layer={layer: summarise(layers[layer]) for layer in sorted(layers)},
        calibration=check,
        usage=Usage.total(result.outcome.usage for result in (*cases, *anchors)),
        anchors=anchors,
        cases=cases,
    )
    return settle(report, Thresholds())


def summarise(cases: Sequence[CaseResult]) -> Summary:
    outcomes = [case.outcome for case in cases]
    verdicts = Counter(outcome.verdict for outcome in outcomes)
    vetoed = sum(any(one.severity == "block" for one in outcome.findings) for outcome in outcomes)
    scores = [outcome.average for outcome in outcomes if outcome.average is not None]
    variances = [one.variance for outcome in outcomes for one in outcome.rounds if one.variance is not None]
    reasons = Counter(code for outcome in outcomes if outcome.verdict != "accept" for code in outcome.reasons)
    ranked = sorted(reasons.items(), key=lambda entry: (-entry[1], entry[0]))[:TOP_REASONS]
    good, bad = ([case.outcome.verdict for case in cases if case.label == label] for label in ("good", "bad"))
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
        top_failure_reasons=[ReasonCount(reason=reason, count=count) for reason, count in ranked],
        bad_accepted=Share.of(bad.count("accept"), len(bad)) if labelled else None,
        good_rejected=Share.of(good.count("reject"), len(good)) if labelled else None,
        escalated=Share.of(labelled.count("escalate"), len(labelled)) if labelled else None,
    )


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 6) if values else None


def _position(result: CaseResult) -> int:
    return result.position
