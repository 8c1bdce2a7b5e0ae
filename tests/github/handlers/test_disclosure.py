import json
from pathlib import Path

import pytest

from support.github.site import ledger_text, with_ledger
from support.github.stand_in_api import WORKFLOW_TOKEN
from support.model_server import IMPROVE, error, verdict
from support.samples import GOOD
from support.tokens import github_token, noise


def test_no_token_gets_out(site, model):
    token = github_token()
    model.says(verdict(1, quote="def mean", issue=f"uses {token}"))
    number = site.open_pull(body=f"Try it with {token}")
    runs = [site.judge(number), site.say(number, "reviewer", f"/judge accept see {token}")]
    written = [one.body for one in site.server.requests]
    assert token not in repr([[(run.output, run.summary, run.log) for run in runs], written, model.prompts])
    assert WORKFLOW_TOKEN not in (runs[0].work / ".git/config").read_text()


def test_tokens_that_the_change_only_touches_stay_out_of_the_comment(site, model):
    kept, removed = github_token(1), github_token(2)
    site.repo.land({"keys.txt": f"{kept}\n{removed}\n"})
    model.says(verdict(1, quote=removed, issue=f"{kept} stays", reasoning=f"{kept} {removed}"))
    site.judge(number := site.open_pull({"keys.txt": f"{kept}\nnone\n"}))
    shown = "".join([site.comment(number), ledger_text(site.comment(number)), *model.prompts])
    assert site.status(number) == "failure" and kept not in shown and removed not in shown


@pytest.mark.parametrize("private", [True, False])
def test_a_public_issue_tells_no_defect_of_a_sensitive_change(site, model, private):
    site.api.repository["private"] = private
    model.says(verdict(3, quote="def mean", issue="anybody can log in", reasoning="anybody can log in"))
    site.push({"auth/login.py": GOOD})
    body = site.own_issues()[0]["body"]
    assert ("anybody can" in body + ledger_text(body)) == private
    assert "auth/login.py" in body


def all_that_a_run_shows(run):
    files = [
        Path(run.outputs[name]).read_text() for name in ("outcome-file", "sarif-file") if name in run.outputs
    ]
    return "\n".join([run.output, run.summary, json.dumps(run.log), *files])


@pytest.mark.parametrize("private", [True, False])
@pytest.mark.parametrize("event", ["push", "pull request"])
def test_a_public_run_tells_no_defect_of_a_sensitive_change(site, model, private, event):
    site.api.repository["private"] = private
    model.says(verdict(1, quote="def mean", issue="anybody can log in", reasoning="anybody can log in"))
    if event == "push":
        _, run = site.push({"auth/login.py": GOOD})
        number = site.own_issues()[0]["number"]
    else:
        run = site.judge(number := site.open_pull({"auth/login.py": GOOD}))
        assert "anybody can log in" in site.comment(number)
    decided = site.say(number, "reviewer", "/judge reject indeed")
    assert ("anybody can" in all_that_a_run_shows(run)) == private
    assert private or "anybody can" not in all_that_a_run_shows(decided)
    assert ("held back" in run.summary, run.outputs["new-replies"]) == (not private, str(private).lower())
    assert (run.code, run.log[-1]["verdict"], run.log[0]["scores"]["semantic"]) == (1, "reject", 1)


def test_nor_when_the_schedule_judges_it_or_nothing_can_be_posted(site, model):
    site.api.repository["private"] = False
    model.says(error(400, "out of credit"))
    site.push({"auth/login.py": GOOD})
    model.says(verdict(1, quote="def mean", issue="anybody can log in"))
    swept = site.run("schedule", {"repository": None}, arguments=["--format", "json"])
    site.server.fail("GET pulls/")
    unposted = site.judge(site.open_pull({"auth/logout.py": GOOD}))
    for run in (swept, unposted):
        assert run.log[-1]["verdict"] == "reject" and "anybody can" not in all_that_a_run_shows(run)


def test_the_place_of_a_secret_that_has_landed_is_not_public(site):
    site.api.repository["private"] = False
    _, run = site.push({"deploy.txt": github_token()})
    body = site.own_issues()[0]["body"]
    assert "deploy.txt" not in all_that_a_run_shows(run) + body + ledger_text(body)


def test_a_public_forks_run_still_shows_what_the_rules_find(site):
    site.api.repository["private"] = False
    run = site.judge(site.open_pull({"key.txt": github_token()}, author="stranger", fork=True))
    assert "::error file=key.txt" in run.stdout


@pytest.mark.parametrize("reply", [IMPROVE, error(400, "out of credit")])
def test_a_token_in_a_branchs_name_is_not_reposted(site, model, reply):
    token = github_token()
    model.says(reply)
    site.configure("")
    _, pushed = site.push({"a.py": GOOD}, f"fix/{token}")
    judged = site.judge(site.open_pull(branch=f"try/{token}"))
    posts = [one.body["body"] for one in site.server.requests if one.body and "body" in one.body]
    sent = repr([one.body for one in site.server.requests]) + "".join(map(ledger_text, posts))
    assert site.own_issues()
    assert token not in sent + all_that_a_run_shows(pushed) + all_that_a_run_shows(judged)


def test_a_quote_that_an_older_version_stored_is_not_reposted(site):
    site.judge(number := site.open_pull({"key.txt": github_token()}))
    (comment,) = site.api.comments[number]
    comment["body"] = with_ledger(
        comment["body"], lambda old: old["outcome"]["findings"][0].update(quote="its other half")
    )
    site.review(number, "reviewer", "COMMENTED")
    assert "other half" not in site.comment(number) + ledger_text(site.comment(number))


def test_a_key_in_the_endpoints_path_is_not_posted(site, model):
    key = noise(32, 1, "abcdefghijklmnopqrstuvwxyz")
    endpoint = f"{site.server.url}/acme/app/{key}/v1"  # which answers no model's request
    run = site.judge(number := site.open_pull(), base_url=endpoint)
    posts = [site.comment(number), *(issue["body"] for issue in site.own_issues())]
    assert site.status(number) == "pending"
    assert key not in "".join([*posts, *map(ledger_text, posts), all_that_a_run_shows(run)])


@pytest.mark.parametrize("private", [True, False])
def test_a_public_status_tells_no_defect_of_a_sensitive_change(site, model, private):
    site.api.repository["private"] = private
    model.says(verdict(1, quote="def mean", issue="anybody can log in"))
    site.push({"auth/login.py": GOOD})
    site.judge(site.open_pull({"auth/logout.py": GOOD}))
    posted = [one.body for one in site.server.requests if one.body and one.body.get("state") == "failure"]
    assert ["anybody can" in status["description"] for status in posted] == [private, private]
