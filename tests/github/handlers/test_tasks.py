"""Plans, tickets and modes by path, in the Action."""

import json
from pathlib import Path

import pytest

from support.asking import fenced_in
from support.github.site import ledger_text
from support.model_server import verdict
from support.samples import BAD, BILLING_ENFORCED, BUG, GOOD, finds_the_bug
from support.tickets import TICKET, Tracker

PLAN = "1. Write mean().\n2. Write median()."
RATE = "def rate():\n    return 7\n"
NAME = "Zanzibar Holdings"  # only the ticket holds it
TELLS_ALL = verdict(
    1,
    reasoning=NAME,
    requirements=[{"requirement": NAME, "met": False, "quote": NAME}],
    improvements=[
        {"dimension": NAME, "location": NAME, "quote": quote, "issue": NAME, "suggestion": NAME}
        for quote in (BUG, NAME, f"not {NAME}")
    ],
)


@pytest.mark.parametrize("in_issue", [True, False])
def test_a_plan_is_read_from_the_base(site, model, in_issue):
    site.repo.land({"PLAN.md": PLAN})
    body = "Implement PLAN.md"
    if in_issue:
        body = f"Fixes #{site.api.add_issue('reviewer', 'Totals', body)['number']}"
    site.judge(number := site.open_pull({"stats.py": GOOD, "PLAN.md": "Do nothing.\n"}, body=body))
    assert PLAN in fenced_in(model.prompts[0], "plan")
    assert site.status(number) == "success"


@pytest.mark.parametrize("event", ["pull request", "push"])
@pytest.mark.parametrize(
    "reply", [TELLS_ALL, json.dumps({"scores": {"semantic": NAME}})], ids=["valid", "not"]
)
def test_nothing_of_a_ticket_is_posted(site, model, event, reply):
    Tracker(site.repo)
    model.says(reply)
    if event == "push":
        runs = [site.push({"stats.py": BAD}, message="SHOP-12: add the mean")[1]]
        post = site.own_issues()[0]["body"]
    else:
        number = site.open_pull({"stats.py": BAD}, body="Fixes SHOP-12")
        runs = [site.judge(number), site.say(number, "reviewer", "/judge accept it is fine")]
        post = site.comment(number)
    files = [Path(run.outputs[name]).read_text() for run in runs for name in ("outcome-file", "sarif-file")]
    shown = [[(run.output, run.summary, run.log) for run in runs], files, ledger_text(post)]
    assert TICKET in model.prompts[0]
    assert "Zanzibar" not in repr([shown, [one.body for one in site.server.requests]])
    assert runs[0].outputs["new-replies"] == "false"
    assert ("stats.py:2" in runs[0].output) == (reply == TELLS_ALL)


def test_a_ticket_that_could_not_be_read_is_tried_again(site, model, monkeypatch):
    tracker = Tracker(site.repo, f"sys.exit({NAME!r})")
    (Path.home() / ".gitconfig").unlink()
    monkeypatch.setenv("JUDGE_TICKET_COMMAND", tracker.command)
    monkeypatch.setenv("JUDGE_TICKET_PROJECTS", "SHOP")
    run = site.judge(number := site.open_pull(branch="shop-12-mean"))
    assert site.status(number) == "pending" and "exit code 1" in site.comment(number)
    assert NAME not in run.output + site.comment(number)
    tracker.does("print('Write mean()')")
    site.judge(number)
    assert site.status(number) == "success"


@pytest.mark.parametrize(
    ("files", "state", "labels"),
    [
        ({"billing/a.py": BAD, "tools/a.py": RATE}, "failure", []),
        ({"billing/a.py": RATE, "tools/a.py": GOOD}, "success", []),
        ({"billing/a.py": RATE, "tools/a.py": BAD}, "success", ["judge:shadow"]),
        ({"tools/a.py": BAD}, "success", ["judge:shadow"]),
        ({".judge.toml": 'mode = "shadow"\n'}, "pending", ["judge:review"]),
    ],
)
def test_status_and_label_follow_the_enforced_files(site, model, files, state, labels):
    model.says(finds_the_bug)
    site.configure(BILLING_ENFORCED)
    site.judge(number := site.open_pull(files))
    assert (site.status(number), site.labels(number)) == (state, labels)


@pytest.mark.parametrize("files", [{"tools/a.py": BAD}, {"billing/a.py": RATE, "tools/a.py": BAD}])
def test_a_pass_is_taken_back_once_its_files_are_enforced(site, model, files):
    model.says(finds_the_bug)
    site.configure(BILLING_ENFORCED)
    site.judge(number := site.open_pull(files))
    site.configure(BILLING_ENFORCED.replace("shadow", "enforce"))
    site.run("schedule", {})
    assert site.status(number) == "failure"


@pytest.mark.parametrize(("path", "state"), [("tools/a.py", "success"), ("billing/b.py", "failure")])
def test_the_queue_takes_a_pull_request_in_shadow_mode_with_an_enforced_one(site, model, path, state):
    model.says(finds_the_bug)
    site.configure(BILLING_ENFORCED)
    site.judge(first := site.open_pull({path: BAD}, branch="one"))
    site.judge(second := site.open_pull({"billing/a.py": RATE}, branch="two"))
    event = site.queue_event(first)
    site.repo.git("merge", "-q", "--no-ff", "-m", f"Merge pull request #{second}", site.head(second))
    group = event["merge_group"]
    group["head_sha"] = site.repo.git("rev-parse", "HEAD")
    site.repo.git("push", "-qf", "--no-verify", "origin", f"HEAD:{group['head_ref']}")
    site.run("merge_group", event)
    assert site.status(group["head_sha"]) == state
