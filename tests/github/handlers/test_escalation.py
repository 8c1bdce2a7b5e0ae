import pytest

from support.github.site import ledger_text
from support.judges import fair
from support.model_server import ACCEPT, IMPROVE, error, verdict
from support.samples import BAD, GOOD, finds_the_bug

PUSH = "judge/push"


def test_code_owners_of_the_default_branch_are_asked(site, model):
    model.says(IMPROVE)
    owners = "* @admin\n*.py @Author @stranger @other @acme/core dev@example.com\n"
    site.configure("", **{".github/CODEOWNERS": owners})
    number = site.open_pull({"stats.py": GOOD})
    site.judge(number)
    assert (site.api.requested[number], site.own_issues()) == (["other"], [])


def test_with_nobody_to_ask_one_issue_stands_in_until_it_is_settled(site, model):
    model.says(IMPROVE)
    site.configure('[github]\nreviewers = ["author"]\n')
    number = site.open_pull()
    site.judge(number)
    site.add_commit(number, {"more.py": GOOD})
    site.judge(number)
    (issue,) = site.own_issues()
    assert f"#{number} needs a person" in issue["body"]
    site.say(issue["number"], "reviewer", "/judge accept read it")
    assert (site.status(number), site.own_issues()) == ("success", [])
    site.judge(number)
    assert site.status(number) == "success"


def test_the_issue_of_a_closed_pull_request_is_closed(site, model):
    model.says(IMPROVE)
    site.configure("")
    number = site.open_pull()
    site.judge(number)
    site.api.issues[number]["state"] = "closed"
    site.run("schedule", {})
    assert (len(site.own_issues("closed")), site.own_issues()) == (1, [])


def test_no_model_and_the_first_set_up_open_no_issue(site):
    site.repo.land({".judge.toml": None})
    number = site.open_pull()
    assert site.judge(number, secrets=False).outputs["reasons"] == "no_model"
    assert "OPENAI" in site.comment(number)
    assert site.push({".judge.toml": 'mode = "shadow"\n'})[1].outputs["reasons"] == "sensitive"
    assert site.own_issues() == []


def test_an_outage_is_one_issue_and_the_schedule_ends_it(site, model):
    model.says(error(503, "overloaded"))
    numbers = [site.open_pull({f"{name}.py": GOOD}, branch=name) for name in ("a", "b")]
    for number in numbers:
        site.judge(number)
        assert (site.status(number), site.api.requested[number]) == ("pending", [])
    head, _ = site.push({"c.py": GOOD})
    assert site.run("schedule", {}).code == 0
    (issue,) = site.own_issues()
    assert "overloaded" in issue["body"]
    model.says(ACCEPT)
    site.run("schedule", {})
    assert [*map(site.status, numbers), site.status(head, PUSH)] == ["success"] * 3
    assert (site.own_issues(), site.labels(numbers[0])) == ([], [])
    assert {one.verb for one in site.run("workflow_dispatch", {}).requests} == {"GET"}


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


@pytest.mark.parametrize("private", [True, False])
def test_a_public_issue_tells_no_defect_of_a_sensitive_change(site, model, private):
    site.api.repository["private"] = private
    model.says(verdict(3, quote="def mean", issue="anybody can log in", reasoning="anybody can log in"))
    site.push({"auth/login.py": GOOD})
    body = site.own_issues()[0]["body"]
    assert ("anybody can" in body + ledger_text(body)) == private
    assert "auth/login.py" in body


def test_an_imitation_of_the_issue_is_not_believed(site, model):
    model.says(IMPROVE)
    head, _ = site.push({"a.py": GOOD})
    (genuine,) = site.own_issues()
    copy = site.api.add_issue("stranger", genuine["title"], genuine["body"], ["judge"])
    site.say(copy["number"], "reviewer", "/judge accept fine")
    assert site.status(head, PUSH) == "pending"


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
