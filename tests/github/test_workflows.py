"""The workflows that `init` writes."""

import re
from pathlib import Path

import pytest
import yaml

from judge_hook.github.workflows import GATING_WORKFLOW, SCHEDULED_WORKFLOW, workflow_files, workflow_problems
from support.repo import PROJECT

RELEASED = (Path(__file__).with_name("released") / "workflow.yml").read_text()
TRIGGERS = True  # YAML 1.1 reads the key `on` as a boolean
CONCURRENCY = yaml.safe_load(workflow_files()[GATING_WORKFLOW])["jobs"]["judge"]["concurrency"]


def group_of(event, run_id, actor="author"):
    """Evaluate the group's expression. GitHub's `&&` and `||` return an operand, as Python's do."""
    context = {"github": {"event": event, "run_id": run_id, "actor": actor, "repository": "acme/app"}}

    def look_up(path):
        value = context
        for name in path[0].split("."):
            value = (value or {}).get(name)
        return repr(value)

    expression = re.search(r"\$\{\{(.*)\}\}", CONCURRENCY["group"])[1]
    return eval(re.sub(r"github[\w.]+", look_up, expression).replace("&&", "and").replace("||", "or"))


def pull_from(repository):
    return {"pull_request": {"number": 7, "head": {"repo": {"full_name": repository}}}}


def test_a_pull_requests_runs_take_turns_and_none_is_cancelled():
    assert group_of(pull_from("acme/app"), 100) == group_of({"issue": {"number": 7}}, 101) == 7
    assert CONCURRENCY["cancel-in-progress"] is False


@pytest.mark.parametrize(
    ("event", "actor"),
    [
        (pull_from("stranger/app"), "stranger"),
        (pull_from("acme/app"), "dependabot[bot]"),
        ({"inputs": {"pull-request": "7"}}, "admin"),
        ({"ref": "refs/heads/main"}, "author"),
    ],
)
def test_a_run_that_no_other_can_stand_in_for_or_that_can_stand_in_for_none_runs_apart(event, actor):
    assert group_of(event, 100, actor) == 100


def test_the_schedule_has_a_file_of_its_own():
    triggers = {path: set(yaml.safe_load(text)[TRIGGERS]) for path, text in workflow_files().items()}
    assert "schedule" not in triggers[GATING_WORKFLOW]
    assert triggers[SCHEDULED_WORKFLOW] == {"schedule", "workflow_dispatch"}


def test_the_action_the_branch_and_the_need_for_an_endpoint_are_filled_in():
    files = workflow_files("acme/judge@abc", own_endpoint=True, default_branch='dev"x')
    for text in files.values():
        step = yaml.safe_load(text)["jobs"]["judge"]["steps"][-1]
        assert (step["uses"], step["with"]["base-url"]) == (
            "acme/judge@abc",
            "${{ secrets.JUDGE_BASE_URL || 'unset' }}",
        )
    assert yaml.safe_load(files[GATING_WORKFLOW])[TRIGGERS]["push"] == {"branches": ['dev"x']}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_released_workflow_is_told_from_the_present_one(line_end):
    with_endpoint = RELEASED + '          base-url: "https://gateway.example/v1"\n'
    present = [workflow_files()[GATING_WORKFLOW], (PROJECT / GATING_WORKFLOW).read_text()]
    counts = [
        len(workflow_problems(text.replace("\n", line_end))) for text in (RELEASED, with_endpoint, *present)
    ]
    assert counts == [2, 3, 0, 0]
