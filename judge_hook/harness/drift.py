"""Whether the judges' answers on the anchors are close enough to the known ones."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from judge_hook.config.harness import CalibrationConfig
from judge_hook.harness.results import AnchorCheck, AnchorResult

_WORDS = {"good": ("accepted", "rejected"), "bad": ("rejected", "accepted")}  # right, wrong


def check_anchors(anchors: Sequence[AnchorResult], limits: CalibrationConfig) -> AnchorCheck:
    """An outage is no drift: the check fails only if no answer to the missing anchors could save it."""
    groups = {label: group for label in _WORDS if (group := [one for one in anchors if one.label == label])}
    scored = any(anchor.drift is not None for anchor in anchors)
    drift = round(max(map(_drift, groups.values())), 4) if scored else None
    failures = [failure for label, group in groups.items() for failure in _failures(label, group, limits)]
    if failures:
        return AnchorCheck(status="failed", summary="; ".join(failures), drift=drift)
    if faults := [anchor.fault for anchor in anchors if anchor.fault]:
        summary = f"{len(faults)} of {len(anchors)} anchors were not judged: {faults[0]}"
        return AnchorCheck(status="incomplete", summary=summary, drift=drift)
    right = sum(anchor.status == "passed" for anchor in anchors)
    return AnchorCheck(status="passed", summary=f"{right} of {len(anchors)} anchors right", drift=drift)


def _failures(label: str, group: Sequence[AnchorResult], limits: CalibrationConfig) -> Iterator[str]:
    rightly, wrongly = _WORDS[label]
    right, wrong = (sum(anchor.status == status for anchor in group) for status in ("passed", "failed"))
    unanswered = sum(bool(anchor.fault) for anchor in group)
    if wrong / len(group) > limits.max_wrong:
        yield f"it {wrongly} {wrong} of {len(group)} {label} anchors"
    elif (right + unanswered) / len(group) < limits.min_right:
        yield f"it {rightly} only {right} of {len(group)} {label} anchors"
    elif (drift := _drift(group)) > limits.max_drift:
        yield f"its scores for {label} anchors are {drift:.2f} points off (limit {limits.max_drift:g})"


def _drift(group: Sequence[AnchorResult]) -> float:
    return fmean(anchor.drift or 0 for anchor in group)
