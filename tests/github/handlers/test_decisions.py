import re

import pytest

from support.github.site import with_ledger
from support.github.stand_in_api import BOT, WORKFLOW_TOKEN, Token
from support.model_server import ACCEPT, IMPROVE, REJECT
from support.samples import BAD, GOOD, finds_the_bug
from support.tokens import github_token


@pytest.fixture
def escalated(site, model):
    model.says(IMPROVE)
    number = site.open_pull()
    assert (site.judge(number).code, site.status(number)) == (0, "pending")
    model.requests.clear()
    return number


@pytest.fixture
def rejected(site, model):
    model.says(finds_the_bug)
    number = site.open_pull({"stats.py": BAD})
    site.judge(number)
    model.requests.clear()
    return number


def test_an_approval_settles_an_escalation_without_a_model(site, model, escalated):
    assert (site.api.requested[escalated], site.labels(escalated)) == (["reviewer"], ["judge:review"])
    assert all(words in site.comment(escalated) for words in ("ambiguous", "**Quick:** traced", "| deep |"))
    run = site.review(escalated, "reviewer")
    assert (run.code, site.status(escalated), site.labels(escalated)) == (0, "success", [])
    ((kind, who),) = [(entry["kind"], entry["who"]) for entry in run.log]
    assert (kind, who, model.requests) == ("override", "reviewer", [])
    assert not site.judge(escalated).log
    assert (site.status(escalated), site.api.requested[escalated]) == ("success", ["reviewer"])


def test_an_approval_survives_a_rebase_and_lapses_with_the_diff(site, model, escalated):
    site.review(escalated, "reviewer")
    site.rebase(escalated)
    site.judge(escalated)
    assert (site.status(escalated), model.requests) == ("success", [])
    # GitHub can move an approval to the new head.
    site.api.reviews[escalated][0]["commit_id"] = site.add_commit(escalated, {"more.py": GOOD})
    site.judge(escalated)
    assert (site.status(escalated), site.api.requested[escalated]) == ("pending", ["reviewer"] * 2)


def test_a_decision_returns_with_its_diff(site, model, escalated):
    site.review(escalated, "reviewer")
    site.add_commit(escalated, {"more.py": GOOD})
    site.judge(escalated)
    model.requests.clear()
    site.add_commit(escalated, {"more.py": None})
    site.judge(escalated)
    assert (site.status(escalated), model.requests) == ("success", [])


def test_a_review_of_the_old_head_does_not_pass_the_new(site, escalated):
    old = site.head(escalated)
    site.add_commit(escalated, {"more.py": GOOD})
    site.judge(escalated)
    site.review(escalated, "reviewer", commit=old)
    assert site.status(escalated) == "pending"


def test_a_command_before_the_judging_does_not_count(site, escalated):
    site.add_commit(escalated, {"more.py": GOOD})
    site.say(escalated, "reviewer", "/judge accept looks fine")
    assert site.status(escalated) == "pending"
    assert "before this version of the change was judged" in site.comment(escalated)


def test_requested_changes_stand_until_their_reviewer_relents(site, escalated):
    site.add_review(escalated, "reviewer", "CHANGES_REQUESTED")
    site.add_review(escalated, "reviewer", "COMMENTED")
    site.review(escalated, "other")
    assert site.status(escalated) == "failure"
    site.review(escalated, "reviewer")
    assert site.status(escalated) == "success"
    for review in site.api.reviews[escalated]:
        review["state"] = "DISMISSED"
    site.review(escalated, "reader", "COMMENTED")
    assert site.status(escalated) == "pending"


def test_only_a_command_clears_a_reject(site, model, rejected):
    site.review(rejected, "reviewer")
    site.say(rejected, "reviewer", "/judge accept")
    assert site.status(rejected) == "failure" and "does not count" in site.comment(rejected)
    run = site.say(rejected, "Reviewer", "/Judge accept: one-item lists\r\ncannot occur")
    assert (run.code, site.status(rejected)) == (0, "success")
    assert run.log[0]["reason"] == "one-item lists cannot occur"
    site.say(rejected, "admin", "/judge reject they can")
    site.review(rejected, "other")
    assert (site.status(rejected), model.requests) == ("failure", [])


def test_who_cannot_decide(site, escalated):
    site.api.access["helper[bot]"] = "write"
    for login in ("author", "reader", "stranger", "helper[bot]"):
        site.add_review(escalated, login)
        site.api.add_comment(escalated, login, "/judge accept trust me")
    site.api.add_comment(escalated, "reviewer", "> /judge accept quoted")
    edited = site.api.add_comment(escalated, "reviewer", "/judge accept edited in")
    site.api.now += 1
    edited["updated_at"] = site.api.time()
    site.judge(escalated)
    assert site.status(escalated) == "pending"
    site.api.access["author"] = "admin"
    site.judge(escalated)
    assert site.status(escalated) == "success"


def test_deciders(site, escalated):
    site.configure('[github]\ndeciders = ["reader", "acme/core"]\n')
    site.review(escalated, "reviewer")
    assert site.status(escalated) == "pending"
    site.review(escalated, "reader")
    assert site.status(escalated) == "success"
    site.api.teams["core"] = ["other"]
    site.say(escalated, "other", "/judge reject no", token="author-token")
    assert site.status(escalated) == "failure"


def test_an_imitation_of_the_comment_is_not_believed(site, model):
    genuine = site.open_pull({"stats.py": BAD}, branch="first")
    site.judge(genuine)
    model.says(finds_the_bug)
    number = site.open_pull({"stats.py": BAD}, branch="second")
    site.api.add_comment(number, "author", site.comment(genuine))
    site.api.add_comment(number, BOT, "You wrote:\n" + site.comment(genuine))
    site.judge(number)
    assert site.status(number) == "failure"
    assert len(site.api.comments[number]) == 3


def test_under_an_apps_token_judge_is_told_its_name(site, model):
    site.api.tokens["app"] = Token("gate[bot]", site.api.tokens[WORKFLOW_TOKEN].permissions)
    number = site.open_pull()
    assert 'set bot = "gate[bot]"' in site.judge(number, token="app").stdout
    site.configure('[github]\nbot = "gate[bot]"\n')
    site.judge(number, token="app")
    assert len(site.api.comments[number]) == 1


def test_an_accept_does_not_cover_a_secret_that_came_later(site, rejected):
    site.say(rejected, "reviewer", "/judge accept fine")
    site.add_commit(rejected, {"key.py": f"KEY = '{github_token()}'\n"})
    site.add_commit(rejected, {"key.py": None})
    assert site.judge(rejected).outputs["reasons"] == "secret"
    site.say(rejected, "reviewer", "/judge accept it was revoked")
    assert site.status(rejected) == "success"


def test_a_decision_made_during_a_slow_run_stands(site, model, escalated):
    def meanwhile(body):
        site.api.add_comment(escalated, "admin", "/judge reject not like this")
        return ACCEPT

    model.says(meanwhile)
    site.say(escalated, "reviewer", "/judge run")
    assert site.status(escalated) == "failure"


def test_a_slow_run_does_not_overwrite_a_newer_result(site, model):
    number = site.open_pull()

    def meanwhile(body):
        model.says(REJECT)
        site.say(number, "reviewer", "/judge run")
        return ACCEPT

    model.says(meanwhile)
    assert (site.judge(number).code, site.status(number)) == (1, "failure")


def test_the_author_cannot_roll_the_dice_again_but_a_decider_can_have_it_judged(site, model, rejected):
    model.says(ACCEPT)
    site.say(rejected, "author", "/judge run")
    assert site.status(rejected) == "failure"
    site.say(rejected, "reviewer", "/judge run")
    site.review(rejected, "reviewer", "COMMENTED")
    assert (site.status(rejected), len(model.requests)) == ("success", 1)


def shown_id(site, number):
    return re.search(r"ID `(\w+)`", site.comment(number))[1]


def test_a_dismissed_defect_does_not_come_back(site, model, rejected):
    site.say(rejected, "reviewer", "/judge dismiss 0123456789 wrong")
    assert "no finding has that ID" in site.comment(rejected)
    site.say(rejected, "reviewer", f"/judge dismiss {shown_id(site, rejected)} it is the sample mean")
    assert (site.status(rejected), model.requests) == ("failure", [])
    site.add_commit(rejected, {"stats.py": "import os\n" + BAD})
    assert site.judge(rejected).outputs["reasons"] == "dismissed"
    assert "dismissed as wrong" in model.prompts[0]
    assert site.status(rejected) == "pending" and "divides by zero" not in site.comment(rejected)


def test_a_dismissed_rule_finding_lets_the_models_judge(site, model):
    site.configure('[rules]\nmust_not_include = ["sum("]\n')
    number = site.open_pull()
    site.judge(number)
    site.say(number, "author", f"/judge dismiss {shown_id(site, number)} mine")
    site.say(number, "reviewer", "/judge run")
    assert site.status(number) == "failure"
    site.say(number, "reviewer", f"/judge dismiss {shown_id(site, number)} allowed here")
    assert site.status(number) == "failure"
    site.say(number, "reviewer", "/judge run")
    assert (site.status(number), len(model.requests)) == ("success", 1)


@pytest.mark.parametrize("action", ["deleted", "edited"])
def test_taking_a_command_back_starts_a_run_that_withdraws_it(site, model, action):
    model.says(REJECT)
    site.judge(number := site.open_pull())
    site.say(number, "reviewer", "/judge accept it is meant")
    assert site.status(number) == "success"
    comment = site.api.comments[number].pop()
    event = {"action": action, "issue": site.api.issues[number], "comment": comment}
    if action == "edited":
        event |= {"comment": comment | {"body": "No."}, "changes": {"body": {"from": comment["body"]}}}
    site.run("issue_comment", event)
    assert site.status(number) == "failure"


def test_rewording_the_description_cannot_clear_a_reject(site, model):
    model.says(REJECT)
    site.judge(number := site.open_pull())
    model.says(ACCEPT)
    for body in ("Once more.", "And again."):
        site.api.issues[number]["body"] = body
        assert site.judge(number, site.pull_event(number, "edited")).outputs["reasons"] == "rejected_before"
    site.review(number, "reviewer")
    assert site.status(number) == "success"


def test_times_a_second_apart_are_no_edit(site, rejected):
    site.api.add_comment(rejected, "reviewer", "/judge accept fine")["updated_at"] = site.api.time()
    site.judge(rejected)
    assert site.status(rejected) == "success"


@pytest.mark.parametrize("lag", [60, 10**6])
def test_a_decision_does_not_carry_over_to_later_diffs_whatever_the_clocks_say(site, model, lag):
    site.server.date_lag = lag
    model.says(finds_the_bug)
    site.judge(number := site.open_pull({"stats.py": BAD}))
    site.say(number, "reviewer", "/judge accept fine")
    assert site.status(number) == "success"
    for name in ("second.py", "third.py"):
        site.add_commit(number, {name: BAD})
        site.judge(number)
        assert site.status(number) == "failure"


def test_an_outcome_that_cannot_be_read_loses_no_decision(site, model, rejected):
    site.say(rejected, "reviewer", "/judge accept fine")
    own = site.api.comments[rejected][0]
    own["body"] = with_ledger(
        own["body"], lambda fields: fields["outcome"].update(rounds="of a later version")
    )
    site.judge(rejected)
    assert (site.status(rejected), model.requests) == ("success", [])


def test_a_damaged_ledger_says_so_and_keeps_a_reject(site):
    site.judge(number := site.open_pull())
    site.say(number, "reviewer", "/judge reject not like this")
    site.api.comments[number][0]["body"] = "<!-- judge-hook:ledger AAAA -->"
    assert "record was damaged" in site.judge(number).stdout
    site.judge(number)
    assert site.status(number) == "failure" and "record of this was damaged" in site.comment(number)
