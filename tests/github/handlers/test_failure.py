import pytest

from support.model_server import REJECT
from support.samples import BAD, GOOD
from support.tokens import github_token

PUSH = "judge/push"


def test_a_broken_config_is_an_error_unless_the_input_says_shadow(site):
    site.configure("modle = 1\n")
    number = site.open_pull()
    run = site.judge(number)
    assert (run.code, run.outputs["verdict"], site.status(number)) == (3, "error", "error")
    assert "did you mean 'model'" in site.status(number, field="description")
    assert (site.judge(number, mode="shadow").code, site.status(number)) == (0, "success")


def test_outside_actions_and_on_other_events(site):
    assert "GITHUB_EVENT_NAME is not set" in site.repo.judge("github").stderr
    assert "cannot act on this release event" in site.run("release", {}).output


def test_an_outage_does_not_swap_the_issue_for_the_authors_words(site, model):
    site.api.add_issue("admin", "Write the mean", "")
    number = site.open_pull(body="Fixes #1")
    site.server.fail("GET .*issues/1$", 502, times=2)
    assert (site.judge(number).code, site.status(number), model.requests) == (3, "error", [])


def break_the_linked_issue(site):
    site.server.fail("GET issues/1$")


def break_the_config(site):
    site.configure("modle = 1\n")


def break_an_input(site):
    site.inputs["reviewers"] = "a;b"


@pytest.mark.parametrize("fault", [break_the_linked_issue, break_the_config, break_an_input])
def test_in_shadow_mode_the_secret_scan_stands_alone(site, fault):
    site.inputs["mode"] = "shadow"
    site.api.add_issue("admin", "Write the mean", "")
    fault(site)
    number = site.open_pull(body="Fixes #1")
    run = site.judge(number)
    assert (run.code, run.outputs["verdict"], site.status(number)) == (0, "error", "success")
    site.add_commit(number, {"key.txt": github_token()})
    run = site.judge(number)
    assert (run.code, run.outputs["reasons"], site.status(number)) == (1, "secret", "failure")
    assert "::error file=key.txt" in run.stdout and github_token() not in run.output + run.summary


def test_so_it_does_if_the_config_chooses_shadow_mode(site):
    site.configure('mode = "shadow"\n')
    site.api.add_issue("admin", "Write the mean", "")
    break_the_linked_issue(site)
    clean = site.open_pull(body="Fixes #1")
    leaking = site.open_pull({"key.txt": github_token()}, branch="leak", body="Fixes #1")
    assert (site.judge(clean).code, site.say(leaking, "reviewer", "/judge run").code) == (0, 1)
    assert (site.status(clean), site.status(leaking)) == ("success", "failure")


def test_so_it_does_for_a_push_and_in_the_merge_queue(site):
    site.inputs["mode"] = "shadow"
    break_the_config(site)
    event = site.queue_event(site.open_pull({"key.txt": github_token()}))
    assert site.run("merge_group", event).code == 1
    assert site.status(event["merge_group"]["head_sha"]) == "failure"
    head, run = site.push({"key.txt": github_token()})
    assert (run.code, site.status(head, PUSH), len(site.own_issues())) == (1, "failure", 1)


def test_shadow_mode_passes_nothing_that_could_not_be_scanned(site):
    number = site.open_pull()

    def lose_the_remote(clone):
        clone.git("remote", "remove", "origin")

    run = site.judge(number, mode="shadow", prepare=lose_the_remote)
    assert (run.code, site.status(number)) == (3, "error")
    assert "without a scan for secrets" in run.stdout


def test_a_failure_leaves_an_earlier_verdict_standing(site):
    site.judge(number := site.open_pull())
    break_the_config(site)
    assert (site.judge(number).code, site.status(number)) == (3, "success")
    site.judge(number, site.pull_event(number, "edited", changes={"base": {"ref": {"from": "other"}}}))
    assert site.status(number) == "error"


def test_a_failure_against_a_side_branch_does_not_pass_its_twin(site):
    large = site.open_pull({"stats.py": BAD}, branch="first")
    small = site.open_pull({"more.py": GOOD}, branch="second", base="first")
    site.api.pulls[large]["head"] = site.api.pulls[small]["head"]
    site.judge(small, mode="shadow", fail_on="often")
    assert site.status(large) is None


def test_what_shadow_mode_passed_unread_is_taken_back_once_it_ends(site, model):
    model.says(REJECT)
    first, second = (site.open_pull({f"{name}.py": GOOD}, branch=name) for name in "ab")
    for number in (first, second):
        site.judge(number, mode="shadow", fail_on="often")
        assert site.status(number) == "success"
    site.judge(first, fail_on="often")
    assert site.status(first) == "error"
    site.run("schedule", {})
    assert site.status(second) == "failure"
