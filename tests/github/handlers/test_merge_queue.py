from support.model_server import IMPROVE
from support.samples import BAD, GOOD, finds_the_bug
from support.tokens import github_token


def test_the_merge_queue_takes_over_results_and_is_never_pending(site, model):
    model.says(IMPROVE)
    number = site.open_pull({"auth/login.py": GOOD})
    site.judge(number)
    asked, event = len(model.requests), site.queue_event(number)
    group = event["merge_group"]["head_sha"]
    assert (site.run("merge_group", event).code, site.status(group)) == (1, "failure")
    site.review(number, "reviewer")
    assert (site.run("merge_group", event).code, site.status(group)) == (0, "success")
    assert len(model.requests) == asked


def test_the_merge_queue_runs_the_blocking_rules_but_keeps_a_decision(site):
    number = site.open_pull()
    site.judge(number)
    site.configure('[rules]\nmust_not_include = ["sum("]\n')
    event = site.queue_event(number)
    assert site.run("merge_group", event).outputs["reasons"] == "forbidden:sum("
    site.judge(number)
    site.say(number, "reviewer", "/judge accept it is fine here")
    assert site.run("merge_group", event).code == 0


def test_the_status_stands_in_for_a_comment_that_is_gone(site):
    site.judge(number := site.open_pull())
    site.api.comments[number].clear()
    assert site.run("merge_group", site.queue_event(number)).code == 0


def test_a_decision_does_not_cover_a_secret_that_only_the_queue_sees(site, model):
    model.says(finds_the_bug)
    site.judge(number := site.open_pull({"stats.py": BAD}))
    site.say(number, "reviewer", "/judge accept fine")
    judged = site.head(number)
    site.add_commit(number, {"key.txt": github_token()})
    site.add_commit(number, {"key.txt": None})
    event = site.queue_event(number)
    site.api.pulls[number]["head"]["sha"] = judged
    assert site.run("merge_group", event).outputs["reasons"] == "secret"
