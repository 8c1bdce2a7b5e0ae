"""A person's accept, carried from one diff to the next and from one pull request to another."""

import pytest

from support.github.site import ledger_text
from support.model_server import ACCEPT
from support.samples import BAD, BUG, GOOD, judge_who_finds, numbered
from support.tokens import github_token

DEFECT = (BUG, "mean([2]) divides by zero")
FILE = ".judge/decisions.txt"


@pytest.fixture
def accepted(site, model):
    model.says(judge_who_finds(DEFECT))
    number = site.open_pull({"stats.py": BAD})
    site.judge(number)
    site.say(number, "reviewer", "/judge accept a sample's mean")
    return number


def after_commit(site, number, files):
    site.add_commit(number, files)
    site.judge(number)
    return site.status(number)


def test_it_holds_through_commits_and_a_rebase_until_the_line_changes(site, model, accepted):
    model.says(judge_who_finds(("def mean", "a division by zero for one element")))
    assert after_commit(site, accepted, {"stats.py": numbered(9) + BAD}) == "success"
    assert "accepted earlier, by reviewer" in site.comment(accepted)
    assert "does not count" not in site.comment(accepted)
    site.rebase(accepted)
    model.requests.clear()
    site.judge(accepted)
    assert (site.status(accepted), model.requests) == ("success", [])
    assert "accepted earlier, by reviewer" in site.comment(accepted)
    assert after_commit(site, accepted, {"stats.py": BAD.replace("sum(", "max(")}) == "failure"


def test_another_defect_on_the_same_line_blocks(site, model, accepted):
    model.says(judge_who_finds(DEFECT, (BUG, "a generator has no length")))
    assert after_commit(site, accepted, {"a.py": GOOD}) == "failure"


def test_deleting_the_comment_takes_it_back(site, accepted):
    assert after_commit(site, accepted, {"a.py": GOOD}) == "success"
    site.api.comments[accepted].pop()
    site.say(accepted, "reader", "/judge")
    assert site.status(accepted) == "failure"


@pytest.mark.parametrize("base", ["main", "topic"])
def test_it_holds_in_a_stacked_pull_request(site, accepted, base):
    stacked = site.open_pull({"stats.py": BAD + "x = 1\n"}, branch="stacked", base="topic")
    site.api.pulls[stacked]["base"]["ref"] = base
    site.judge(stacked)
    assert site.status(stacked) == "success"
    site.rebase(stacked)
    assert after_commit(site, stacked, {"a.py": GOOD}) == "success"


def test_nobody_decides_on_their_own_work_by_way_of_another_pull_request(site, accepted):
    stacked = site.open_pull({"stats.py": BAD + "x = 1\n"}, branch="stacked", base="topic", author="reviewer")
    site.judge(stacked)
    assert site.status(stacked) == "failure"


def test_an_approval_of_a_sensitive_file_holds_until_that_file_changes(site, model):
    number = site.open_pull({"auth/login.py": GOOD})
    site.judge(number)
    site.review(number, "reviewer")
    assert after_commit(site, number, {"a.py": GOOD}) == "success"
    queued = site.queue_event(number)
    site.run("merge_group", queued)
    assert site.status(queued["merge_group"]["head_sha"]) == "success"
    assert after_commit(site, number, {"auth/login.py": GOOD + "x = 1\n"}) == "pending"


def test_each_secret_is_accepted_by_itself(site):
    number = site.open_pull({"key.txt": github_token()})
    site.judge(number)
    site.say(number, "reviewer", "/judge accept it is revoked")
    assert after_commit(site, number, {"a.py": GOOD}) == "success"
    assert github_token() not in ledger_text(site.comment(number))
    assert after_commit(site, number, {"key.txt": github_token()[:-1] + "x"}) == "failure"


def test_an_accept_in_a_pushs_issue_holds_for_later_pushes(site, model):
    model.says(judge_who_finds(DEFECT))
    site.push({"stats.py": BAD})
    (issue,) = site.own_issues()
    site.say(issue["number"], "reviewer", "/judge accept meant")
    head, _ = site.push({"stats.py": BAD + "x = 1\n"})
    assert (site.status(head, "judge/push"), site.own_issues()) == ("success", [])


def test_the_reply_offers_a_line_that_holds_for_everybody(site, accepted):
    line = next(line for line in site.comment(accepted).splitlines() if line.startswith("stats.py | "))
    assert "a sample's mean (reviewer)" in line
    other = site.open_pull({"stats.py": BAD + "x = 1\n"}, branch="other")
    site.judge(other)
    assert site.status(other) == "failure"
    site.repo.git("switch", "-q", "main")
    site.repo.land({FILE: line})
    site.judge(other)
    assert site.status(other) == "success" and FILE in site.comment(other)


def test_a_broken_file_sends_a_pull_request_to_a_person(site, model):
    model.says(ACCEPT)
    site.repo.land({FILE: "no bar\n"})
    number = site.open_pull()
    site.judge(number)
    assert site.status(number) == "pending" and "line 1" in site.comment(number)
