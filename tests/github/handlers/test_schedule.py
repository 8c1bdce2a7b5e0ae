from support.model_server import ACCEPT, IMPROVE, REJECT, error
from support.samples import GOOD

PUSH = "judge/push"


def test_the_schedule_takes_back_what_shadow_mode_let_pass(site, model):
    model.says(REJECT)
    site.judge(number := site.open_pull(), mode="shadow")
    model.requests.clear()
    site.run("schedule", {})
    assert (site.status(number), site.labels(number), model.requests) == ("failure", [], [])


def test_a_review_on_a_fork_is_picked_up_by_the_schedule(site, model):
    model.says(IMPROVE)
    number = site.open_pull(author="stranger", fork=True)
    site.say(number, "reviewer", "/judge run")
    site.review(number, "reviewer")
    assert site.status(number) == "pending"
    site.run("schedule", {"repository": None})
    assert site.status(number) == "success"


def test_the_schedule_sees_a_forks_approval_withdrawn(site, model):
    model.says(IMPROVE)
    number = site.open_pull(author="stranger", fork=True)
    site.say(number, "reviewer", "/judge run")
    for review, status in (("APPROVED", "success"), ("CHANGES_REQUESTED", "failure")):
        site.review(number, "reviewer", review)
        site.run("schedule", {"repository": None})
        assert site.status(number) == status


def test_the_issue_of_a_closed_pull_request_is_closed(site, model):
    model.says(IMPROVE)
    site.configure("")
    number = site.open_pull()
    site.judge(number)
    site.api.issues[number]["state"] = "closed"
    site.run("schedule", {})
    assert (len(site.own_issues("closed")), site.own_issues()) == (1, [])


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


def test_the_schedule_posts_no_status_that_already_stands(site, model):
    """A commit takes only 1,000 statuses of one name."""
    model.says(error(400, "out of credit"))
    waiting = site.open_pull(branch="waiting")
    site.judge(waiting)
    fork = site.open_pull({"more.py": GOOD}, author="stranger", fork=True)
    site.say(fork, "reviewer", "/judge run")
    site.say(fork, "reviewer", "/judge accept read it")
    run = site.run("schedule", {})
    assert run.summary.count("### Judge") >= 2
    assert not [one for one in run.requests if str(one).startswith("POST statuses")]


def test_one_change_that_cannot_be_judged_does_not_stop_the_others(site, model):
    model.says(error(400, "out of credit"))
    first, second = (site.open_pull({f"{name}.py": GOOD}, branch=name) for name in "ab")
    for number in (first, second):
        site.judge(number)
    model.says(ACCEPT)
    site.server.fail(f"GET pulls/{first}$")
    assert site.run("schedule", {}).code == 0
    assert (site.status(first), site.status(second), len(site.own_issues())) == ("pending", "success", 1)
