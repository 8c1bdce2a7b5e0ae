import pytest

from support.github.site import ledger_text
from support.model_server import ACCEPT, IMPROVE
from support.samples import BAD, GOOD, finds_the_bug
from support.tokens import github_token

PUSH = "judge/push"


def test_a_push_has_its_own_status_and_cannot_change_its_own_policy(site, model):
    model.says(finds_the_bug)
    head, run = site.push({"stats.py": BAD, ".judge.toml": 'mode = "shadow"\n'})
    assert (run.code, site.status(head, PUSH), site.status(head)) == (1, "failure", None)


def test_a_branch_has_one_issue_and_a_decision_closes_it_for_good(site, model):
    model.says(IMPROVE)
    site.push({"a.py": GOOD}, "work")
    event = site.push_event({"b.py": GOOD}, "work")
    assert site.run("push", event).log[-1]["coverage"]["judged"] == ["a.py", "b.py"]
    (issue,) = site.own_issues()
    assert "@reviewer" in issue["body"] and "@author" not in issue["body"] and "traced" in issue["body"]
    model.requests.clear()
    site.say(issue["number"], "author", "/judge accept mine")
    assert site.status(event["after"], PUSH) == "pending"
    site.say(issue["number"], "reviewer", "/judge accept read it")
    site.run("push", event)
    assert (site.status(event["after"], PUSH), site.own_issues(), model.requests) == ("success", [], [])


def test_a_later_push_settles_the_issue_only_with_the_earlier_one(site, model):
    model.says(IMPROVE)
    site.push({"a.py": GOOD})
    model.says(ACCEPT)
    _, run = site.push({"b.py": GOOD})
    assert (run.log[-1]["coverage"]["judged"], site.own_issues()) == (["a.py", "b.py"], [])


def test_a_late_run_for_an_old_push_leaves_the_issue_alone(site, model):
    old = site.push_event({"a.py": GOOD})
    model.says(IMPROVE)
    site.push({"b.py": GOOD})
    body = site.own_issues()[0]["body"]
    model.says(ACCEPT)
    site.run("push", old)
    assert (site.status(old["after"], PUSH), site.own_issues()[0]["body"]) == ("success", body)


def test_a_push_to_a_pull_request_opens_no_issue(site, model):
    model.says(IMPROVE)
    number = site.open_pull()
    site.run("push", {"ref": "refs/heads/topic", "before": "0" * 40, "after": site.head(number)})
    assert (site.status(number, PUSH), site.status(number), site.own_issues()) == ("pending", None, [])


def test_merging_an_approved_pull_request_is_not_judged_twice(site, model):
    number = site.open_pull({"auth/login.py": GOOD})
    site.judge(number)
    site.review(number, "reviewer")
    model.requests.clear()
    event = site.push_event({"auth/login.py": GOOD})
    site.api.pulls[number] |= {"merged_at": site.api.time(), "merge_commit_sha": event["after"]}
    assert site.run("push", event).outputs["reasons"] == "taken_over"
    assert (site.own_issues(), model.requests) == ([], [])


def test_a_forced_push_a_tag_and_a_deleted_branch(site, model):
    model.says(IMPROVE)
    event = site.push_event({"a.py": GOOD}, "work") | {"before": "1" * 40}
    assert site.run("push", event).log[-1]["coverage"]["judged"] == ["a.py"]
    assert "nothing to do" in site.run("push", event | {"ref": "refs/tags/v1"}).stdout
    site.run("push", event | {"after": "0" * 40})
    assert (site.own_issues(), len(site.own_issues("closed"))) == ([], 1)


def test_an_imitation_of_the_issue_is_not_believed(site, model):
    model.says(IMPROVE)
    head, _ = site.push({"a.py": GOOD})
    (genuine,) = site.own_issues()
    copy = site.api.add_issue("stranger", genuine["title"], genuine["body"], ["judge"])
    site.say(copy["number"], "reviewer", "/judge accept fine")
    assert site.status(head, PUSH) == "pending"


@pytest.mark.parametrize(("files", "mode"), [("bug", ""), ("secret", ""), ("secret", "shadow")])
def test_a_blocked_push_to_main_opens_an_issue_that_stays_until_it_is_settled(site, model, files, mode):
    model.says(finds_the_bug)
    site.inputs["mode"] = mode
    token = github_token()
    head, run = site.push({"stats.py": BAD if files == "bug" else f"KEY = '{token}'\n"})
    (issue,) = site.own_issues()
    assert (run.code, site.status(head, PUSH, "target_url")) == (1, issue["html_url"])
    assert "@reviewer" in issue["body"] and token not in issue["body"] + ledger_text(issue["body"])
    assert ("Revoke the secret" in issue["body"]) == (files == "secret")

    head, _ = site.push({"stats.py": GOOD})
    if files == "secret":  # it is still in the history
        assert site.own_issues() == [issue]
        site.say(issue["number"], "reviewer", "/judge accept it is revoked")
    assert (site.status(head, PUSH), site.own_issues()) == ("success", [])


def test_a_pull_request_from_main_does_not_stand_in_for_the_issue(site):
    event = site.push_event({"key.txt": github_token()})
    number = site.open_pull(branch="release")
    site.api.pulls[number]["head"] |= {"ref": "main", "sha": event["after"]}
    site.run("push", event)
    assert len(site.own_issues()) == 1


def test_a_secret_gets_its_issue_even_if_issues_cannot_be_listed(site):
    site.server.fail("GET issues$")
    event = site.push_event({"key.txt": github_token()})
    for _ in range(2):
        assert site.run("push", event).code == 1
    assert (site.status(event["after"], PUSH), len(site.own_issues())) == ("failure", 1)


def test_the_merge_of_a_reject_that_a_person_accepted_opens_no_issue(site):
    files = {"sample.txt": github_token()}
    site.judge(number := site.open_pull(files))
    site.say(number, "reviewer", "/judge accept it is a sample")
    event = site.push_event(files)
    site.api.pulls[number] |= {"merged_at": site.api.time(), "merge_commit_sha": event["after"]}
    assert (site.run("push", event).outputs["reasons"], site.own_issues()) == ("taken_over", [])


def test_a_damaged_issue_is_left_to_a_person(site, model):
    model.says(IMPROVE)
    site.push({"a.py": GOOD})
    (issue,) = site.own_issues()
    issue["body"] = "<!-- judge-hook:ledger AAAA -->"
    assert "close it by hand" in site.say(issue["number"], "reviewer", "/judge accept fine").stdout
    site.push({"b.py": GOOD})
    assert "also needs a review" in site.comment(issue["number"])
    model.says(ACCEPT)
    site.push({"c.py": GOOD})
    assert site.own_issues() == [issue]
