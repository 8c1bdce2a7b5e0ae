"""The posts in `released/` are as version 5c68519 wrote them, with each kind of ledger."""

import itertools
import json
from pathlib import Path

import pytest

from judge_hook.github.state.packing import unpack_issue, unpack_pull
from support.github.site import ledger_text
from support.model_server import ACCEPT
from support.samples import BAD, GOOD

PUSH = "judge/push"


def released(name):
    return json.loads((Path(__file__).with_name("released") / f"{name}.json").read_text())


@pytest.fixture(autouse=True)
def fixed_dates(scrubbed_environment, monkeypatch):
    """With fixed dates, the commits get the ids that the ledgers name."""
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_DATE", "2027-01-01T00:00:00Z")


def restore(site, name):
    post = released(name)
    issue = post["issue"]
    if "pull_request" not in issue:
        site.api.add_issue(issue["user"]["login"], issue["title"], issue["body"], ["judge"])
    site.api.comments[issue["number"]] = post["comments"]
    site.api.now = post["now"]
    site.api.ids = itertools.count(2000)


def holds(new, old):
    """Whether every value that the old JSON set is still there."""
    if isinstance(old, dict):
        return all(holds((new or {}).get(key), value) for key, value in old.items() if value)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("name", ["pull", "branch", "review_issue", "outage", "drift"])
def test_each_ledger_opens_whole(name):
    post = released(name)
    if name == "pull":
        body = post["comments"][0]["body"]
        ledger = unpack_pull(body)
    else:
        body = post["issue"]["body"]
        ledger = unpack_issue(body, "a title that tells nothing")
    assert not ledger.damaged
    assert holds(ledger.model_dump(mode="json"), json.loads(ledger_text(body)))


def test_a_pull_requests_decision_and_dismissal_still_hold(site, model):
    number = site.open_pull({"stats.py": BAD})
    restore(site, "pull")
    run = site.judge(number)
    assert (site.status(number), model.requests, run.log) == ("success", [], [])
    assert "1 finding dismissed" in site.comment(number) and "divides by zero" in site.comment(number)


def test_a_branchs_issue_can_still_be_decided(site, model):
    head = site.push_event({"a.py": GOOD}, "work")["after"]
    restore(site, "branch")
    site.say(1, "reviewer", "/judge accept read it")
    assert (site.status(head, PUSH), site.own_issues(), model.requests) == ("success", [], [])


def test_a_push_that_waited_out_an_outage_is_still_judged(site, model):
    model.says(ACCEPT)
    head = site.push_event({"a.py": GOOD})["after"]
    restore(site, "outage")
    site.run("schedule", {})
    assert (site.status(head, PUSH), site.own_issues()) == ("success", [])


def test_a_failed_calibration_still_counts(site):
    restore(site, "drift")
    assert site.judge(site.open_pull()).outputs["reasons"] == "judge_drift"
