"""Check whether the judges' answers on the anchors are close enough to the known ones."""

from collections.abc import Sequence
from typing import NamedTuple

from judge_hook.config.harness import CalibrationConfig
from judge_hook.harness.results import AnchorCheck, AnchorResult

_RIGHT_FATE = {"good": "accepted", "bad": "rejected"}
_WRONG_FATE = {"good": "rejected", "bad": "accepted"}


class _Group(NamedTuple):
    """The anchors with one label."""

    label: str
    asked: Sequence[AnchorResult]
    total: int  # with those that are still to come

    @property
    def drift(self) -> float:
        return sum(anchor.drift or 0 for anchor in self.asked) / self.total


def check_anchors(
    anchors: Sequence[AnchorResult], limits: CalibrationConfig, unasked: Sequence[str] = ()
) -> AnchorCheck:
    """Check the judges' results against the limits, separately for the good anchors and the bad ones.

    An outage is no drift: the check fails only if no answer to the missing anchors could
    save it. `unasked` holds the labels of the anchors that are still to come.
    """
    groups = _groups(anchors, unasked)
    drift = None
    if any(anchor.drift is not None for anchor in anchors):
        drift = round(max(group.drift for group in groups), 4)

    failures = [_failure(group, limits) for group in groups]
    failures = [failure for failure in failures if failure]
    if failures:
        if unasked:
            failures.append(f"the other {len(unasked)} were not asked")
        return AnchorCheck(status="failed", summary="; ".join(failures), drift=drift)

    faults = [anchor.fault for anchor in anchors if anchor.fault]
    faults += ["not asked" for _ in unasked]
    if faults:
        summary = f"{len(faults)} of {len(anchors) + len(unasked)} anchors were not judged: {faults[0]}"
        return AnchorCheck(status="incomplete", summary=summary, drift=drift)
    right = sum(anchor.status == "passed" for anchor in anchors)
    return AnchorCheck(status="passed", summary=f"{right} of {len(anchors)} anchors right", drift=drift)


def _groups(anchors: Sequence[AnchorResult], unasked: Sequence[str]) -> list[_Group]:
    groups = []
    for label in ("good", "bad"):
        asked = [anchor for anchor in anchors if anchor.label == label]
        if asked:
            groups.append(_Group(label, asked, len(asked) + unasked.count(label)))
    return groups


def _failure(group: _Group, limits: CalibrationConfig) -> str:
    """Describe the first limit that a group is past. Empty if it is within them all."""
    label, total = group.label, group.total
    wrong = sum(anchor.status == "failed" for anchor in group.asked)
    if wrong / total > limits.max_wrong:
        return f"it {_WRONG_FATE[label]} {wrong} of {total} {label} anchors"
    missed = sum(anchor.status != "passed" and not anchor.fault for anchor in group.asked)
    if (total - missed) / total < limits.min_right:
        return f"{missed} of {total} {label} anchors were not {_RIGHT_FATE[label]}"
    if group.drift > limits.max_drift:
        return f"its scores for {label} anchors are {group.drift:.2f} points off (limit {limits.max_drift:g})"
    return ""
