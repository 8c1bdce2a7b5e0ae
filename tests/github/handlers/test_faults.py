import json

import pytest

from support.model_server import ACCEPT, IMPROVE, REJECT, verdict
from support.samples import GOOD
from support.tokens import noise


def test_every_page_is_read(site, model):
    site.server.page_size = 2
    model.says(IMPROVE)
    number = site.open_pull()
    for _ in range(3):
        site.api.add_comment(number, "reader", "Nice")
    site.judge(number)
    for _ in range(3):
        site.add_review(number, "reader", "COMMENTED")
    site.review(number, "reviewer")
    assert (site.status(number), len(site.api.comments[number])) == ("success", 4)


@pytest.mark.parametrize(("reply", "code"), [(ACCEPT, 0), (IMPROVE, 1), (REJECT, 1)])
@pytest.mark.parametrize("failing", ["POST statuses", "^(?!GET issues$)"])
def test_without_a_status_only_an_accept_is_green(site, model, failing, reply, code):
    model.says(reply)
    site.server.fail(failing)
    run = site.judge(site.open_pull(), fail_on="never")
    assert run.code == code and "::warning" in run.stdout and "Judge:" in run.summary


def test_no_write_is_sent_twice_and_none_stops_the_others(site, model):
    model.says(IMPROVE)
    number = site.open_pull()
    site.server.fail("^POST", 502, lands=True)
    writes = [json.dumps([one.path, one.body]) for one in site.judge(number).requests if one.verb != "GET"]
    assert len(writes) == len(set(writes))
    assert (site.status(number), site.labels(number)) == ("pending", ["judge:review"])
    site.server.faults.clear()
    site.judge(number)
    assert (len(site.api.comments[number]), site.own_issues()) == (1, [])


def test_a_decision_that_cannot_be_read_is_not_overwritten(site):
    number = site.open_pull()
    site.judge(number)
    site.say(number, "reviewer", "/judge reject no")
    for failing in ("GET issues/1/comments", "permission"):
        site.server.faults.clear()
        site.server.fail(failing)
        site.judge(number)
        assert site.status(number) == "failure"


def test_with_issues_turned_off_the_pull_request_still_gets_its_verdict(site, model):
    model.says(IMPROVE)
    site.configure("")
    site.api.add_issue("admin", "Old", "")
    site.api.has_issues = False
    number = site.open_pull(body="Fixes #1")
    assert "410" in site.judge(number).stdout
    assert site.status(number) == "pending" and "issue 1 could not be read" in site.comment(number)


def test_a_damaged_ledger_means_judging_again(site, model):
    number = site.open_pull()
    site.judge(number)
    site.api.comments[number][0]["body"] = "<!-- judge-hook:ledger AAAA -->"
    site.judge(number)
    assert (len(model.requests), "accepted" in site.comment(number)) == (2, True)


def test_a_flood_of_hostile_findings_fits_and_stays_text(site, model):
    hostile = "@everyone <img src=x> ##[error]x\n::error::pwned 🙂 "
    lines = [f"value_{n} = {n}" for n in range(20)]
    defects = [
        {"dimension": "semantic", "quote": line, "issue": hostile + noise(3000, n), "suggestion": "<" * 600}
        for n, line in enumerate(lines)
    ]
    model.says(verdict(1, improvements=defects, reasoning=hostile))
    number = site.open_pull({"a,b:c.py": "\n".join(lines) + "\n" + GOOD})
    run = site.judge(number)
    comment = site.comment(number)
    assert "more findings" in comment and "@everyone" not in comment and "<img" not in comment
    commands = [line for line in run.stdout.split("\n") if line.lstrip().startswith("::")]
    assert len(commands) == 10 and all(line.startswith("::error file=a%2Cb%3Ac.py,") for line in commands)
    assert "##[" not in run.stdout
    site.say(number, "reviewer", "/judge accept all wrong")
    assert site.status(number) == "success"
