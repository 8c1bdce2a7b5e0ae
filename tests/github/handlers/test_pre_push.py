"""The pre-push hook against the stand-in, as the remote of a real push."""

import base64
import os
import re

import pytest

from support.github.stand_in_api import AUTHOR_TOKEN, NAME
from support.model_server import ACCEPT, IMPROVE, REJECT, verdict
from support.samples import GOOD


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
