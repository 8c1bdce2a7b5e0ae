import base64
import json
from pathlib import Path

import pytest

from support.github.stand_in_api import WORKFLOW_TOKEN
from support.model_server import ACCEPT, IMPROVE, REJECT
from support.samples import BAD, GOOD, finds_the_bug
from support.tokens import github_token


def test_a_first_accept_is_twelve_requests_at_most_and_never_waits(site, model, monkeypatch):
    monkeypatch.setattr(
        "judge_hook.github.api.client.time.sleep", lambda seconds: seconds > 0.1 and pytest.fail()
    )
    body = "It should average.\r\n<!-- a hint -->\r\n## Acceptance criteria\r\n- mean([2]) is 2\r\n"
    site.api.add_issue("admin", "Compute means", body)
    number = site.open_pull(body="Fixes #1. Fully tested.")
    run = site.judge(number)
    assert (run.code, site.status(number)) == (0, "success")
    assert len(run.requests) <= 12
    assert run.outputs.items() >= {"verdict": "accept", "reasons": "", "average": "4.0"}.items()
    assert json.loads(Path(run.outputs["outcome-file"]).read_text())["task_id"] == "issue-1"
    assert json.loads(Path(run.outputs["sarif-file"]).read_text())["version"] == "2.1.0"
    assert [entry["kind"] for entry in run.log] == ["round", "outcome"]
    assert "Judge: accepted" in site.comment(number) and "Judge: accepted" in run.summary
    (prompt,) = model.prompts
    assert "- mean([2]) is 2\n</acceptance-" in prompt and "Fully tested" in prompt.partition("<claims-")[2]
    assert "a hint" not in prompt


def test_a_reject_is_shown_at_its_line_and_the_comment_is_edited_in_place(site, model):
    model.says(finds_the_bug)
    number = site.open_pull({"stats.py": BAD})
    run = site.judge(number)
    assert (run.code, site.status(number)) == (1, "failure")
    assert "::error file=stats.py,line=2,title=Judge%3A judge/semantic::mean([2]) divides" in run.stdout
    comment = site.comment(number)
    assert f"/blob/{site.head(number)}/stats.py?plain=1#L2" in comment
    assert "| quick |" in comment and "/judge accept REASON" in comment and "1 model call" in comment
    assert site.api.requested[number] == []
    site.add_commit(number, {"stats.py": GOOD})
    assert site.judge(number).code == 0
    assert "Judge: accepted" in site.comment(number)


def test_a_rerun_or_a_rebase_with_no_cache_keeps_the_verdict(site, model):
    site.repo.land({"stats.py": "import os\n\n\n\n\n"})
    model.says(finds_the_bug, ACCEPT)
    number = site.open_pull({"stats.py": "import os\n\n\n\n\n" + BAD})
    site.judge(number)
    again = site.judge(number)
    assert again.code == 1 and not again.log
    assert [str(one) for one in again.requests if one.verb != "GET"] == []
    head = site.rebase(number, {"stats.py": "import io\nimport os\n\n\n\n\n"})
    site.judge(number)
    assert (site.status(head), len(model.requests)) == ("failure", 1)
    assert f"{head}/stats.py?plain=1#L8" in site.comment(number)


def test_a_changed_task_is_judged_again(site, model):
    number = site.open_pull()
    site.judge(number)
    model.says(REJECT)
    site.api.issues[number]["body"] = "It also handles the empty list."
    assert site.judge(number, site.pull_event(number, "edited")).code == 1


def test_an_issue_that_is_only_mentioned_is_background(site, model):
    site.api.add_issue("admin", "Build all statistics", None)
    run = site.judge(site.open_pull(body="Part of #1"))
    assert "Build all statistics" in model.prompts[0].partition("<background-")[2]
    assert run.log[-1]["task_id"] == "issue-1"


@pytest.mark.parametrize("config_on_main", [True, False])
def test_the_change_cannot_bring_its_own_policy(site, model, config_on_main):
    if not config_on_main:
        site.repo.land({".judge.toml": None})
    model.says(finds_the_bug)
    own = {
        ".judge.toml": 'mode = "shadow"\nexclude = ["*.py"]\n',
        ".gitattributes": "*.py linguist-generated",
    }
    number = site.open_pull({"stats.py": BAD, **own})
    assert (site.judge(number).code, site.status(number)) == (1, "failure")


def test_a_shallow_checkout_gets_the_whole_diff_and_no_more(site, model):
    number = site.open_pull({"first.py": GOOD})
    for branch in ("topic", "main"):
        site.repo.git("switch", "-q", branch)
        script = "for n in " + " ".join(map(str, range(55))) + "; do git commit -q --allow-empty -m $n; done"
        site.repo.run("sh", "-c", script)
    site.repo.land({"upstream.py": BAD})
    site.add_commit(number, {"last.py": GOOD})

    def keep_credentials(clone):
        header = "AUTHORIZATION: basic " + base64.b64encode(f"x:{WORKFLOW_TOKEN}".encode()).decode()
        clone.git("config", f"http.{site.server.url}/.extraheader", header)

    run = site.judge(number, prepare=keep_credentials)
    assert run.log[-1]["coverage"]["judged"] == ["first.py", "last.py"]


def test_a_full_clone_stays_full(site):
    def unshallow(clone):
        clone.git("fetch", "-q", "--unshallow", site.api.git_folder, "topic")

    assert not (site.judge(site.open_pull(), prepare=unshallow).work / ".git/shallow").exists()


def test_a_changed_base_is_judged_again(site, model):
    model.says(finds_the_bug)
    site.open_pull({"stats.py": BAD}, branch="first")
    number = site.open_pull({"more.py": GOOD}, branch="second", base="first")
    assert site.judge(number).code == 0
    site.api.pulls[number]["base"]["ref"] = "main"
    site.judge(number, site.pull_event(number, "edited", changes={"base": {"ref": {"from": "first"}}}))
    assert [one["state"] for one in site.api.statuses[site.head(number)]][1:] == [
        "success",
        "pending",
        "failure",
    ]


def test_a_pull_request_against_a_side_branch_cannot_pass_its_twin(site, model):
    model.says(finds_the_bug)
    large = site.open_pull({"stats.py": BAD}, branch="first")
    small = site.open_pull({"more.py": GOOD}, branch="second", base="first")
    site.api.pulls[large]["head"] = site.api.pulls[small]["head"]
    site.judge(large)
    assert "has the same head" in site.judge(small).stdout
    assert site.status(large) == "failure"


def test_a_draft_gets_rules_and_calls_nobody_until_it_is_ready(site, model):
    number = site.open_pull({"auth/login.py": GOOD}, draft=True)
    assert site.judge(number).outputs["reasons"] == "draft,sensitive"
    site.review(number, "reviewer")
    assert (site.status(number), model.requests, site.api.requested[number]) == ("pending", [], [])
    site.api.pulls[number]["draft"] = False
    site.judge(number, site.pull_event(number, "ready_for_review"))
    assert (site.status(number), site.api.requested[number]) == ("pending", ["reviewer"])
    assert len(model.requests) >= 1


def test_dependabot_gets_rules_until_a_person_adds_a_commit(site, model):
    number = site.open_pull({"requirements.txt": "requests==3\n"}, author="dependabot[bot]")
    assert site.judge(number, secrets=False).outputs["reasons"] == "rules_only"
    assert site.status(number) == "success"
    model.says(finds_the_bug)
    site.api.commit_authors[site.add_commit(number, {"stats.py": BAD})] = "author"
    assert site.judge(number).code == 1


def test_a_fork_is_never_green_until_somebody_has_it_judged(site, model):
    number = site.open_pull(author="stranger", fork=True)
    run = site.judge(number, fail_on="never")
    assert (run.code, site.status(number)) == (1, None)
    assert "/judge run" in run.summary
    site.say(number, "stranger", "/judge run")
    assert (site.status(number), model.requests) == ("pending", [])
    site.say(number, "reviewer", "/judge run")
    assert (site.status(number), len(model.requests)) == ("success", 1)
    site.add_commit(number, {"more.py": GOOD})
    site.say(number, "stranger", "/judge run")
    assert (site.status(number), len(model.requests)) == ("pending", 1)


def test_shadow_mode_blocks_only_a_secret_and_calls_nobody(site, model):
    model.says(finds_the_bug, IMPROVE)
    site.inputs["mode"] = "Shadow"
    number = site.open_pull({"stats.py": BAD})
    run = site.judge(number)
    assert (run.code, run.outputs["verdict"], site.status(number)) == (0, "reject", "success")
    assert "::error" not in run.stdout and "Shadow mode" in site.status(number, field="description")
    site.add_commit(number, {"stats.py": GOOD})
    site.judge(number)
    assert (site.api.requested[number], site.labels(number), site.own_issues()) == ([], ["judge:shadow"], [])
    site.add_commit(number, {"key.py": f"KEY = '{github_token()}'\n"})
    assert (site.judge(number).code, site.status(number)) == (1, "failure")


def test_a_slow_run_for_an_old_head_posts_nothing(site, model):
    number = site.open_pull()
    old = site.pull_event(number)

    def meanwhile(body):
        site.add_commit(number, {"stats.py": BAD})
        return ACCEPT

    model.says(meanwhile, finds_the_bug)
    assert "nothing was posted" in site.judge(number, old).stdout
    assert (site.status(number), site.api.comments[number]) == (None, [])
    site.judge(number)
    comment = site.comment(number)
    site.judge(number, old)
    assert (site.status(number), site.comment(number)) == ("failure", comment)


def test_json_is_alone_on_standard_output(site, model):
    model.says(finds_the_bug)
    run = site.judge(site.open_pull({"stats.py": BAD}), arguments=["--format", "json"])
    assert json.loads(run.stdout)["verdict"] == "reject" and "::error" in run.output


def test_a_run_by_hand_judges_a_pull_request_again(site, model):
    number = site.open_pull()
    site.judge(number)
    model.says(REJECT)
    site.run("workflow_dispatch", {"inputs": {"pull-request": f"#{number}"}})
    assert site.status(number) == "failure"
    assert "should be a number" in site.run("workflow_dispatch", {"inputs": {"pull-request": "x"}}).output


def test_a_forks_run_still_annotates_what_the_rules_find(site):
    run = site.judge(site.open_pull({"key.txt": github_token()}, author="stranger", fork=True))
    assert (run.code, "::error file=key.txt" in run.stdout, "key.txt" in run.summary) == (1, True, True)


def test_every_issue_that_it_closes_is_the_task(site, model):
    for title in ("Write the mean", "Write the median"):
        site.api.add_issue("admin", title, f"## Done when\n{title} is tested")
    site.judge(site.open_pull(body="Fixes #1, fixes #2"))
    assert all(f"Write the {name} is tested" in model.prompts[0] for name in ("mean", "median"))


def test_a_late_run_does_the_work_of_the_newer_one_that_it_replaced(site, model):
    model.says(finds_the_bug)
    number = site.open_pull()
    old = site.pull_event(number)
    site.add_commit(number, {"stats.py": BAD})
    site.judge(number, old)
    assert (site.status(number), len(model.requests)) == ("failure", 1)


@pytest.mark.parametrize("text", ["/judge", "/judgement day"])
def test_so_does_the_run_of_any_comment_that_starts_one(site, model, text):
    site.judge(number := site.open_pull())
    model.says(REJECT)
    site.api.issues[number]["body"] = "It also handles the empty list."
    site.say(number, "stranger", text)
    assert site.status(number) == "failure"


def test_the_rules_run_once(site, monkeypatch):
    from judge_hook import screening

    site.judge(number := site.open_pull())
    site.api.add_comment(number, "reviewer", "/judge reject no")
    calls, run_rules = [], screening.run_rules
    monkeypatch.setattr(screening, "run_rules", lambda *arguments: calls.append(1) or run_rules(*arguments))
    site.say(number, "reviewer", "/judge run")
    assert (site.status(number), calls) == ("failure", [1])


def test_a_forks_code_is_not_run_even_when_a_maintainer_has_it_judged(site):
    site.configure("[run]\n")
    number = site.open_pull(author="stranger", fork=True)
    assert site.say(number, "reviewer", "/judge run").log[-1]["execution"]["not_run"] == "fork"


def test_a_pull_request_that_merged_its_base_in_gets_only_its_own_diff(site):
    number = site.open_pull()
    site.repo.git("switch", "-q", "main")
    site.repo.land({"upstream.py": BAD})
    site.repo.git("switch", "-q", "topic")
    site.repo.git("merge", "-q", "--no-edit", "main")
    site.publish(number)
    assert site.judge(number).log[-1]["coverage"]["judged"] == ["stats.py"]


def test_a_closed_pull_request_is_left_alone(site):
    number = site.open_pull()
    site.api.issues[number]["state"] = "closed"
    assert "nothing to do" in site.judge(number).stdout
