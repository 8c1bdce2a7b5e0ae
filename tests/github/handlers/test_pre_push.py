"""The pre-push hook against the stand-in, as the remote of a real push."""

import base64
import os
import re

import pytest

from support.github.stand_in_api import AUTHOR_TOKEN, NAME
from support.model_server import ACCEPT, IMPROVE, REJECT, prompt_of, verdict
from support.samples import BAD, BUG, GOOD


@pytest.fixture
def push(site, hooked, monkeypatch):
    monkeypatch.setenv("GITHUB_SERVER_URL", site.server.url)
    monkeypatch.setenv("GITHUB_API_URL", site.server.api_url)
    monkeypatch.setenv("GH_TOKEN", AUTHOR_TOKEN)
    header = "Authorization: Basic " + base64.b64encode(f"x:{AUTHOR_TOKEN}".encode()).decode()
    hooked.git("config", "http.extraheader", header)

    def push(files, branch="work", message="Add the mean of a list", options=()):
        hooked.git("switch", "-qC", branch)
        hooked.commit(files, message)
        hooked.git("remote", "set-url", "origin", f"{site.server.url}/{NAME}.git")
        return hooked.push(*options, "HEAD")

    return push


def test_an_escalation_opens_one_issue_with_no_code_and_the_action_settles_it(site, model, push):
    model.says(verdict(3, quote="def mean", issue="hidden flaw", reasoning="hidden thought"))
    assert "/issues/1" in push({"stats.py": GOOD}).output
    (issue,) = site.own_issues()
    assert "ambiguous" in issue["body"] and "semantic 3" in issue["body"] and "@reviewer" in issue["body"]
    assert not any(word in str(site.server.requests) for word in ("hidden", "def mean", "stats.py"))
    model.requests.clear()
    site.say(1, "reviewer", "/judge accept read it")
    assert (site.own_issues(), model.requests) == ([], [])
    push({"a.py": GOOD})
    push({"b.py": GOOD})
    assert len(site.own_issues()) == 1


@pytest.mark.parametrize(("option", "issues"), [("--dry-run", 0), ("-un", 0), ("--no-thin", 1)])
def test_a_dry_run_calls_nobody(site, model, push, option, issues):
    model.says(IMPROVE)
    assert "not accepted" in push({"a.py": GOOD}, options=[option]).output
    assert len(site.own_issues()) == issues


def test_an_escalation_on_a_pull_request_asks_for_a_review(site, model, push):
    number = site.open_pull()
    model.says(IMPROVE)
    assert "asked reviewer to review" in push({"a.py": GOOD}, "topic").output
    push({"b.py": GOOD}, "topic")
    assert (len(site.api.comments[number]), site.labels(number), site.own_issues()) == (
        1,
        ["judge:review"],
        [],
    )


def test_nothing_is_posted_for_an_accept_a_blocked_push_or_a_commit(site, model, push):
    model.says(ACCEPT)
    push({"a.py": GOOD})
    model.says(REJECT)
    assert push({"b.py": GOOD}).returncode
    model.says(IMPROVE)
    site.repo.write({"c.py": GOOD})
    site.repo.git("add", ".")
    assert "not accepted" in site.repo.judge("hook", "pre-commit").output
    assert site.server.requests == []


@pytest.mark.parametrize("config", ['on_escalate = "block"', 'mode = "shadow"'])
def test_nor_for_a_blocked_escalation_or_in_shadow_mode(site, model, push, config):
    site.configure(config)
    model.says(IMPROVE)
    assert "not accepted" in push({"a.py": GOOD}).output
    assert site.server.requests == []


def test_the_login_of_gh_is_borrowed_only_if_the_config_says_so(site, model, push, monkeypatch, tmp_path):
    monkeypatch.delenv("GH_TOKEN")
    (tmp_path / "gh").write_text(
        f'#!/bin/sh\n[ "$*" = "auth token --hostname 127.0.0.1" ] && echo {AUTHOR_TOKEN}'
    )
    (tmp_path / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    model.says(IMPROVE)
    output = push({"a.py": GOOD}).output
    assert "override accept" in output
    assert "a.py" in site.repo.run(*re.search(r"\((git diff .*?)\)", output)[1].split()).stdout
    assert site.server.requests == []
    site.configure("[github]\nuse_gh_login = true\n")
    push({"b.py": GOOD}, "other")
    assert len(site.own_issues()) == 1


def test_the_linked_issue_is_read_once_and_is_background(site, model, push):
    site.api.add_issue("admin", "Build all statistics", "Acceptance criteria:\n- a median too")
    push({"a.py": GOOD}, message="Add the mean, for #1")
    push({"b.py": GOOD}, message="Add another, for #1")
    assert all("a median too" in prompt.partition("<background-")[2] for prompt in model.prompts)
    assert (len(model.prompts), len(site.server.requests)) == (2, 1)


@pytest.mark.parametrize("fault", [{"status": 502}, {"delay": 60, "pattern": "issues/1"}])
def test_github_being_down_or_slow_changes_no_verdict(site, model, push, fault):
    site.server.fail(**{"pattern": "."} | fault)
    model.says(IMPROVE)
    done = push({"a.py": GOOD}, message="Add the mean, for #1")
    assert done.returncode == 0 and "could not read issue 1" in done.output
    assert site.repo.log()[-1]["reasons"] == ["ambiguous"]


def doubts_the_bug(body):
    return IMPROVE if BUG in prompt_of(body).replace(f"-    return sum(values) / ({BUG})", "") else ACCEPT


@pytest.mark.parametrize("branch", ["work", "main"])
def test_the_hook_closes_its_issue_when_the_fix_is_accepted_and_not_before(site, model, push, branch):
    model.says(doubts_the_bug)
    push({"stats.py": BAD}, branch)
    assert "still needs a review" in push({"a.py": GOOD}, branch).output
    assert len(site.own_issues()) == 1
    assert "the call for one is closed" in push({"stats.py": GOOD}, branch).output
    assert site.own_issues() == []
    site.server.requests.clear()
    push({"b.py": GOOD}, branch)
    assert "issues" not in str(site.server.requests)


def test_a_sensitive_change_stays_open_and_costs_no_further_judging(site, model, push):
    push({"auth/login.py": GOOD})
    model.requests.clear()
    push({"a.py": GOOD})
    assert (len(site.own_issues()), len(model.requests)) == (1, 1)


def test_the_hook_takes_its_label_off_a_pull_request(site, model, push):
    number = site.open_pull()
    model.says(doubts_the_bug)
    push({"a.py": BAD}, "topic")
    push({"a.py": GOOD}, "topic")
    assert site.labels(number) == [] and "settled" in site.api.comments[number][0]["body"]


@pytest.mark.parametrize("closer", ["hook", "action"])
def test_a_branchs_issue_closes_when_its_work_is_accepted_on_the_default_branch(site, model, push, closer):
    model.says(doubts_the_bug)
    push({"stats.py": BAD})
    if closer == "hook":
        push({"stats.py": GOOD}, "main")
    else:
        site.repo.git("branch", "-f", "main")
        site.push({"stats.py": GOOD})
    assert site.own_issues() == []


def test_the_action_closes_the_hooks_issue_when_the_fix_is_accepted(site, model, push):
    model.says(doubts_the_bug)
    push({"stats.py": BAD})
    site.push({"a.py": GOOD}, "work")
    assert len(site.own_issues()) == 1
    site.push({"stats.py": GOOD}, "work")
    assert site.own_issues() == []
