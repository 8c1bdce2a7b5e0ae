"""`decide` as a table: findings, rounds and history in, a verdict and its reasons out."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.core.reasons import Reason
from judge_hook.core.records import Defect, Fault, Finding, Outcome, Override, Round
from judge_hook.decide import History, Restrictions, decide, needs_judges
from judge_hook.judges.hearing import Hearing
from judge_hook.judges.rubric import load_rubric
from judge_hook.store.calibration import Standing

KLS = load_rubric("kls", None, {})
QUOTED = Defect(quote="x // y", issue="drops the last page", found_in="change", path="a.py", line=1)
INVENTED = Defect(quote="nowhere", issue="made up")
BLOCK = Finding(rule="syntax", severity="block", message="cut off")
REVIEW = Finding(rule="sensitive", severity="review", message="a workflow")
CRASH = Finding(rule="stub", severity="review", reason="rule_error", message="crashed")
NOTE = Finding(rule="stub", severity="note", message="a TODO")
NEVER_TRIED = Standing(uncalibrated=frozenset({"m"}))
DRIFTING = Standing(drifting=True)


def round_of(verdict, *defects, chunk=1):
    scores = {"semantic": {"accept": 5, "improve": 2, "reject": 1}[verdict], "pragmatic": 4, "syntactic": 4}
    average = KLS.total(scores)
    return Round(
        model="m",
        mode="deep",
        chunk=chunk,
        verdict=verdict,
        scores=scores,
        average=average,
        improvements=defects,
    )


def decision(verdict):
    return Override(who="dev", verdict=verdict, reason="seen", digest="d")


def earlier(verdict, *reasons):
    return Outcome(verdict=verdict, reasons=reasons, digest="d", judge_prompt_version="1", rubric_version="1")


def row(expected, *rounds, findings=(), obstacle=None, standing=None, **history):
    return expected, findings, Hearing(rounds, obstacle=obstacle), History(**history), standing or Standing()


ACCEPT, REJECT = round_of("accept"), round_of("reject", QUOTED)
TIMEOUT = Round(model="m", mode="quick", chunk=2, fault=Fault(code="timeout", message="slow"))
TABLE = {
    "the judges accept": row("accept", ACCEPT, findings=[NOTE]),
    "the judges reject": row("reject low_semantic", REJECT, findings=[REVIEW]),
    "the worst chunk decides": row(
        "reject low_semantic", ACCEPT, TIMEOUT, round_of("reject", QUOTED, chunk=3)
    ),
    "a fault in one chunk": row("escalate timeout", ACCEPT, TIMEOUT),
    "part is unread": row("escalate too_large", ACCEPT, obstacle=Reason.TOO_LARGE),
    "a bug in what was read": row("reject low_semantic", REJECT, obstacle=Reason.TOO_LARGE),
    "nobody was heard": row("escalate no_model"),
    "rules only": row("accept rules_only", obstacle=Reason.RULES_ONLY),
    "rules only, with a review": row("escalate sensitive", obstacle=Reason.RULES_ONLY, findings=[REVIEW]),
    "a review follows an escalation": row(
        "escalate ambiguous sensitive", round_of("improve"), findings=[REVIEW]
    ),
    "a rule is a veto": row("reject syntax", ACCEPT, findings=[BLOCK, BLOCK]),
    "a person outranks a rule": row("accept override", findings=[BLOCK], decision=decision("accept")),
    "a person outranks the judges": row("reject override", ACCEPT, decision=decision("reject")),
    "a drifting accept": row("escalate judge_drift", ACCEPT, standing=DRIFTING),
    "a drifting reject": row("escalate judge_drift", REJECT, standing=DRIFTING),
    "uncalibrated, with a quote": row("reject low_semantic", REJECT, standing=NEVER_TRIED),
    "uncalibrated, no defect": row("escalate unsupported", round_of("reject"), standing=NEVER_TRIED),
    "uncalibrated, invented": row("escalate unsupported", round_of("reject", INVENTED), standing=NEVER_TRIED),
    "calibrated, no defect": row("reject low_semantic", round_of("reject")),
    "its only defect is dismissed": row("escalate dismissed", REJECT, dismissed=frozenset({QUOTED.id})),
    "another is dismissed": row(
        "reject low_semantic", round_of("reject", QUOTED, INVENTED), dismissed=frozenset({INVENTED.id})
    ),
    "remembered, without its rounds": row(
        "reject low_semantic", remembered=earlier("reject", "low_semantic")
    ),
    "remembered from a time of drift": row(
        "escalate judge_drift", ACCEPT, remembered=earlier("escalate", "judge_drift")
    ),
    "remembered, with a new review": row(
        "escalate sensitive", findings=[REVIEW], remembered=earlier("accept")
    ),
    "remembered, with a new veto": row("reject syntax", findings=[BLOCK], remembered=earlier("accept")),
    "rejected before": row("escalate rejected_before", ACCEPT, rejected_before=True),
    "a draft": row(
        "escalate draft sensitive", findings=[REVIEW], restrictions=Restrictions(hold=Reason.DRAFT)
    ),
    "a fork that a rule blocks": row(
        "reject syntax", findings=[BLOCK], restrictions=Restrictions(hold=Reason.FORK)
    ),
    "taken over": row("accept taken_over", findings=[REVIEW], pull_requests_accepted=True),
    "not taken over past a block": row("reject syntax", findings=[BLOCK], pull_requests_accepted=True),
    "not taken over past a crash": row("escalate rule_error", findings=[CRASH], pull_requests_accepted=True),
    "a queue cannot wait": row(
        "reject rule_error",
        findings=[CRASH],
        pull_requests_accepted=True,
        restrictions=Restrictions(can_wait=False),
    ),
    "its pull request is not accepted": row("reject not_accepted", pull_requests_accepted=False),
}


@pytest.mark.parametrize("name", TABLE)
def test_the_table(name):
    expected, *inputs = TABLE[name]
    ruling = decide(*inputs, KLS)
    assert " ".join([ruling.verdict, *ruling.reasons]) == expected


def test_judges_are_asked_only_while_the_verdict_is_open():
    assert needs_judges([NOTE, REVIEW], History(rejected_before=True))
    assert not needs_judges([BLOCK], History())
    assert not needs_judges([], History(restrictions=Restrictions(hold=Reason.FORK)))
    assert not needs_judges([], History(decision=decision("reject")))


def test_what_people_dismissed_or_excused_is_not_open():
    history = History(dismissed=frozenset({BLOCK.id}), excused=[CRASH])
    assert history.open_findings([BLOCK, CRASH, REVIEW, NOTE]) == [REVIEW, NOTE]


@given(
    st.lists(st.sampled_from([BLOCK, REVIEW, CRASH, NOTE])),
    st.lists(st.sampled_from([ACCEPT, TIMEOUT, round_of("improve", chunk=3), round_of("reject", chunk=4)])),
    st.sampled_from([None, Reason.TOO_LARGE, Reason.NO_MODEL]),
    st.sampled_from([Standing(), NEVER_TRIED, DRIFTING]),
    st.builds(
        History, rejected_before=st.booleans(), restrictions=st.builds(Restrictions, can_wait=st.booleans())
    ),
)
def test_without_a_person_only_a_whole_and_sound_hearing_accepts(
    findings, rounds, obstacle, standing, history
):
    ruling = decide(findings, Hearing(rounds, obstacle=obstacle), history, standing, KLS)
    is_sound = (
        bool(rounds) and all(one is ACCEPT for one in rounds) and not obstacle and not standing.drifting
    )
    is_clean = all(one is NOTE for one in findings) and not history.rejected_before
    assert (ruling.verdict == "accept") == (is_sound and is_clean)
