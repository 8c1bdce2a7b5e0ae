"""Whether the judges' answers on the anchors are close enough to the known ones."""

from collections.abc import Iterator, Sequence

from judge_hook.config.harness import CalibrationConfig
from judge_hook.harness.results import AnchorCheck, AnchorResult

_WORDS = {"good": ("accepted", "rejected"), "bad": ("rejected", "accepted")}  # right, wrong


def check_anchors(
    anchors: Sequence[AnchorResult], limits: CalibrationConfig, unasked: Sequence[str] = ()
) -> AnchorCheck:
    """An outage is no drift: the check fails only if no answer to the missing anchors could save it.

    `unasked` holds the labels of the anchors that are still to come.
    """
    groups = {label: group for label in _WORDS if (group := [one for one in anchors if one.label == label])}
    scored = any(anchor.drift is not None for anchor in anchors)
    totals = {label: len(group) + unasked.count(label) for label, group in groups.items()}
    drift = round(max(_drift(groups[label], totals[label]) for label in groups), 4) if scored else None
    failures = [one for label in groups for one in _failures(label, groups[label], totals[label], limits)]
    if failures and unasked:
        failures.append(f"the other {len(unasked)} were not asked")
    if failures:
        return AnchorCheck(status="failed", summary="; ".join(failures), drift=drift)
    if faults := [*(anchor.fault for anchor in anchors if anchor.fault), *["not asked"] * len(unasked)]:
        summary = f"{len(faults)} of {len(anchors) + len(unasked)} anchors were not judged: {faults[0]}"
        return AnchorCheck(status="incomplete", summary=summary, drift=drift)
    right = sum(anchor.status == "passed" for anchor in anchors)
    return AnchorCheck(status="passed", summary=f"{right} of {len(anchors)} anchors right", drift=drift)


def _failures(
    label: str, group: Sequence[AnchorResult], total: int, limits: CalibrationConfig
) -> Iterator[str]:
    rightly, wrongly = _WORDS[label]
    wrong = sum(anchor.status == "failed" for anchor in group)
    missed = sum(anchor.status != "passed" and not anchor.fault for anchor in group)
    if wrong / total > limits.max_wrong:
        yield f"it {wrongly} {wrong} of {total} {label} anchors"
    elif (total - missed) / total < limits.min_right:
        yield f"{missed} of {total} {label} anchors were not {rightly}"
    elif (drift := _drift(group, total)) > limits.max_drift:
        yield f"its scores for {label} anchors are {drift:.2f} points off (limit {limits.max_drift:g})"


def _drift(group: Sequence[AnchorResult], total: int) -> float:
    return sum(anchor.drift or 0 for anchor in group) / total
