import pytest

from support.judges import fair
from support.samples import GOOD

PUSH = "judge/push"


def test_drift_is_one_issue_and_sends_verdicts_to_a_person(site, model, tmp_path):
    site.inputs["store"] = str(tmp_path / "restored")
    for _ in range(2):  # a judge that accepts everything
        run = site.run("schedule", {}, calibrate="true")
    assert (run.code, run.outputs["new-calibration"]) == (1, "true")
    (issue,) = site.own_issues()
    assert "`openai/test`, failed" in issue["body"]
    number = site.open_pull()
    assert site.judge(number).outputs["reasons"] == "judge_drift"
    model.says(fair)
    assert (site.run("schedule", {}, calibrate="true").code, len(site.own_issues("closed"))) == (0, 1)
    assert (site.judge(number).code, site.status(number)) == (0, "success")


def test_rules_alone_need_no_calibration(site, monkeypatch):
    monkeypatch.setenv("JUDGE_MODEL", "none")
    assert site.run("schedule", {}, calibrate="true").code == 0


def test_drift_outlives_the_runners_cache(site, model):
    site.run("schedule", {}, calibrate="true")
    assert site.judge(site.open_pull()).outputs["reasons"] == "judge_drift"


@pytest.mark.parametrize(
    "fault",
    [
        {"pattern": "GET issues$"},
        {"pattern": "GET issues$", "status": 401},
        {"pattern": "GET issues$", "status": 403, "message": "rate limit", "headers": {"Retry-After": "900"}},
        None,
    ],
)
def test_a_failed_calibration_that_cannot_be_read_never_ends_green(site, model, fault):
    site.run("schedule", {}, calibrate="true")
    model.requests.clear()
    if fault:
        site.server.fail(**fault)
    else:
        site.own_issues()[0]["body"] = "<!-- judge-hook:ledger AAAA -->"
    number = site.open_pull()
    assert (site.judge(number).code, site.status(number)) == (3, "error")
    head, run = site.push({"a.py": GOOD})
    assert (run.code, site.status(head, PUSH), model.requests) == (3, "error", [])


def test_drift_is_reported_even_if_issues_cannot_be_listed(site, model):
    site.server.fail("GET issues$")
    for _ in range(2):
        site.run("schedule", {}, calibrate="true")
    assert len(site.own_issues()) == 2
    site.server.faults.clear()
    site.run("schedule", {}, calibrate="true")
    assert len(site.own_issues()) == 1


def test_a_verdict_from_a_time_of_drift_does_not_turn_green_by_itself(site, model):
    site.run("schedule", {}, calibrate="true")
    site.judge(number := site.open_pull())
    site.own_issues()[0]["state"] = "closed"
    assert site.review(number, "reviewer", "COMMENTED").outputs["reasons"] == "judge_drift"
