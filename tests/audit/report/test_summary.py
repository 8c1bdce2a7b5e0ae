import pytest

from judge_hook.core.records import Fault, Usage
from support.logs import backtested, judged, log, logged, marked, overridden, reviewed

CACHED = {"usage": Usage(cached_calls=1)}


def counted(share):
    return share["count"], share["total"]


def test_a_change_judged_twice_counts_once_but_for_its_cost(summary):
    first = judged("reject", days=1)
    mark = marked(first)
    again = judged("reject", digest=first.digest, said=CACHED)
    decision = overridden(again, "accept")
    after = judged("accept", None, digest=first.digest, reasons=["override"], override=decision)
    found = summary(log(first, mark, again, decision, after))
    assert (found["runs"], found["changes"]) == (3, 1)
    assert found["verdicts"] == {"accept": 0, "reject": 1, "escalate": 0, "mean_score": 1}
    assert counted(found["agreement"]["overall"]) == (0, 1)
    assert (found["cost"]["calls"], found["cost"]["cached_calls"], found["models"][0]["reject"]) == (1, 1, 1)


def test_a_decision_is_held_against_the_verdict_that_the_person_saw(summary):
    seen = judged("reject", days=1)
    found = summary(log(seen, marked(seen, "accept"), judged("accept", "openai/b", digest=seen.digest)))
    assert counted(found["agreement"]["on_rejects"]) == (0, 1)
    assert [(row["model"], counted(row["agreement"])) for row in found["judges"]] == [
        ("openai/b", (1, 1)),
        ("openai/a", (0, 1)),
    ]


def test_agreement_has_wilsons_interval_and_leaves_escalations_out(summary):
    unsure, elsewhere = judged("escalate"), judged("accept")
    entries = [*reviewed("accept", 8, 1), *reviewed("reject", 0, 1), unsure, overridden(unsure, "accept")]
    found = summary(log(*entries, marked(elsewhere)))
    overall = found["agreement"]["overall"]
    assert (*counted(overall), overall["low"], overall["high"]) == (8, 10, 0.490162, 0.943318)
    assert (len(found["disagreements"]), found["unmatched_decisions"]) == (2, 1)


@pytest.mark.parametrize(
    ("groups", "headline"),
    [
        ([("accept", 25, 0), ("reject", 5, 0)], "is earned"),
        ([("accept", 81, 9), ("reject", 9, 1)], "is earned"),
        ([("accept", 24, 0), ("reject", 5, 0)], "is not earned yet"),  # too few
        ([("accept", 22, 3), ("reject", 5, 0)], "is not earned yet"),  # 90%, but it could be 74%
        ([("accept", 80, 10), ("reject", 9, 1)], "is not earned yet"),  # 89%
        ([("accept", 100, 0)], "is not earned yet"),  # it may accept anything
        ([("accept", 100, 0), ("reject", 1, 5)], "is not earned yet"),  # its blocks are wrong
        ([("accept", 10, 10), ("reject", 10, 10)], "is not earned"),
    ],
)
def test_when_enforcement_is_earned(cli, summary, groups, headline):
    path = log(*(entry for group in groups for entry in reviewed(*group, shadow=True)))
    text = cli("report", path).out
    assert text.splitlines()[1] == f"Enforcement {headline}"
    assert summary(path)["enforcement"]["earned"] == (headline == "is earned") == ('"enforce"' in text)


@pytest.mark.parametrize(
    "change", [{"model": "openai/b"}, {"judge_prompt_version": "2"}, {"rubric_version": "x"}]
)
def test_new_judges_start_afresh(summary, change):
    earned = [*reviewed("accept", 30, days=1), *reviewed("reject", 10, days=1)]
    found = summary(log(*earned, judged("accept", **change)))
    assert not found["enforcement"]["earned"]
    assert [row["verdicts"]["accept"] for row in found["judges"]] == [1, 30]


def test_the_rules_catches_do_not_vouch_for_a_model_but_their_mistakes_count(summary):
    accepts = reviewed("accept", 40)
    assert not summary(log(*accepts, *reviewed("reject", 10, model=None)))["enforcement"]["earned"]
    good = [*accepts, *reviewed("reject", 10)]
    assert summary(log(*good))["enforcement"]["earned"]
    assert not summary(log(*good, *reviewed("reject", 0, 10, model=None)))["enforcement"]["earned"]


def test_an_escalation_is_open_until_decided_or_replaced(summary):
    decided, retried = judged("escalate"), judged("escalate", reasons=["timeout"])
    entries = [
        *(decided, overridden(decided, "reject")),
        *(retried, judged("accept", digest=retried.digest)),
        *(judged("escalate", task_id="pull", base="1"), judged("accept", task_id="pull", base="1")),
        *(judged("escalate", task_id="main", base="1"), judged("accept", task_id="main", base="2")),
        judged("escalate", None, reasons=["draft"]),
    ]
    found = summary(log(*entries))["escalations"]
    assert [one["task_id"] for one in found.pop("open")] == ["main"]
    assert found == {"accepted": 0, "rejected": 1, "superseded": 1}


@pytest.mark.parametrize(
    ("days", "unit", "starts"),
    [
        (["2027-01-01", "2027-01-03"], "day", ["2027-01-01", "2027-01-02", "2027-01-03"]),
        (["2026-12-01", "2027-01-03"], "week", ["2026-11-30", "2026-12-07", "2026-12-14"]),
        (["2026-02-20", "2027-01-03"], "month", ["2026-02-01", "2026-03-01", "2026-04-01"]),
    ],
)
def test_the_trend_keeps_its_empty_periods(summary, days, unit, starts):
    trend = summary(log(*(judged("accept", timestamp=f"{day}T12:00:00Z") for day in reversed(days))))["trend"]
    assert (trend["unit"], [one["start"] for one in trend["periods"]][:3]) == (unit, starts)
    assert [one["verdicts"]["accept"] for one in trend["periods"]][:2] == [1, 0]


def test_cost_says_what_has_no_price(cli, summary):
    fault = {"verdict": None, "fault": Fault(code="timeout", message="late"), "usage": Usage(calls=2)}
    path = log(
        judged("accept", cost=1.5), judged("accept", "own/b", cost=None), judged("escalate", said=fault)
    )
    found = summary(path)
    assert (found["cost"]["dollars"], found["cost"]["unpriced_calls"]) == (1.5, 1)
    assert [(row["faults"], row["cost"]["dollars"]) for row in found["models"]] == [(1, 1.5), (0, None)]
    assert "$1.50+" in cli("report", path).out


def test_failures_are_grouped_by_term_once_a_change(summary):
    edge = ["judge-semantic", "judge-semantic:edge case", "judge-verdicts:reject"]
    entries = [judged(name, said={"terms": edge}) for name in ("reject", "escalate", "accept")]
    assert summary(log(*entries, judged("reject", said={"terms": ["speed"]})))["failure_terms"] == [
        {"name": "judge-semantic", "changes": 2, "topics": [{"name": "edge case", "changes": 2}]},
        {"name": "speed", "changes": 1, "topics": []},
    ]


def test_disputes_alone_do_not_condemn_the_judges(cli):
    rejects = [judged("reject") for _ in range(12)]
    text = cli("report", log(*rejects, *(overridden(one, "accept") for one in rejects))).out
    assert text.splitlines()[1] == "Enforcement is not earned yet"
    assert "all overrides" in text


def test_a_marked_backtest_counts_towards_agreement_and_nothing_else(cli, summary):
    seen, unseen = judged("reject"), judged("accept")
    backtested(seen, unseen)
    cli("mark", "wrong", "--run-id", seen.run_id)
    found = summary()
    assert counted(found["enforcement"]["agreement"]) == counted(found["agreement"]["overall"]) == (0, 1)
    assert (found["changes"], found["cost"]["calls"], found["unmatched_decisions"]) == (0, 0, 0)
    assert "Where people disagreed: 1" in cli("report", "--format", "html").out
    logged(judged("accept", "openai/real", days=1))
    assert summary()["enforcement"]["judges"].startswith("openai/real")
