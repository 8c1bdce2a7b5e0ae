import pytest

from judge_hook.core.records import Finding
from judge_hook.render.points import dropped_points, points_of
from support.outcomes import defect, outcome_of, proven, remark, round_of, with_everything


@pytest.mark.parametrize(
    ("found", "level", "facts"),
    [
        (defect(), "error", ""),
        (defect(removed=True), "error", "a removed line"),
        (defect(found_in="task"), "error", "quoted from the task"),
        (defect(found_in=None), "unverified", "the judge's quote is not in the change"),
        (defect(found_in=None, quote=""), "unverified", "the judge quoted nothing"),
        (defect(reproducer="never run"), "error", ""),
        (proven(), "error", "reproduced by a script"),
        (proven(found_in=None), "error", "the judge's quote is not in the change; reproduced by a script"),
        (proven("not_shown"), "unverified", "not shown: its own script passes, so it cannot block"),
        (proven("unproven", "fails_on_both"), "error", "unproven: its script also fails before the change"),
        (proven("unproven", "varies"), "error", "unproven: its script does not end the same way twice"),
        (proven("unproven", "cannot_run"), "error", "unproven: its script could not run to the end"),
        (proven("unproven", "only_reads"), "error", "unproven: its script does not run the changed code"),
        (remark(), "minor", ""),
        (remark("older"), "older", ""),
    ],
)
def test_a_defects_level_and_what_was_checked(found, level, facts):
    (point,) = points_of(outcome_of("reject", round_of("reject", found)))
    assert (point.level, "; ".join(point.facts)) == (level, facts)
    assert bool(point.listings) == bool(found.proof)
    assert point.is_proven == found.is_reproduced


def test_the_gravest_come_first_and_each_once():
    note = Finding(rule="stub", severity="note", message="a stub")
    outcome = with_everything(findings=[note])
    outcome.rounds.append(round_of("accept", remark(), chunk=2))
    assert [point.level for point in points_of(outcome)] == ["error", "unverified", "note", "minor", "older"]


def test_a_round_keeps_only_the_defects_that_nobody_took_up():
    outcome = with_everything()
    dropped = [[point.message for point in dropped_points(one, outcome)] for one in outcome.rounds]
    assert dropped == [["It is slow."], []]
