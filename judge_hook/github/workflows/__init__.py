"""The workflows that `init` writes, and what `doctor` finds wrong with older ones."""

import json
import re
from importlib.resources import files
from typing import NamedTuple

GATING_WORKFLOW = ".github/workflows/judge.yml"
SCHEDULED_WORKFLOW = ".github/workflows/judge-schedule.yml"
PLACEHOLDER_ACTION = "org/judge@v1"
ENDPOINT_SECRET = "JUDGE_BASE_URL"
MISSING_ENDPOINT = "unset"  # the `base-url` input while a secret that is needed has not been set

_OPTIONAL_ENDPOINT = f"secrets.{ENDPOINT_SECRET} }}}} # only for a gateway or your own server"
_REQUIRED_ENDPOINT = f"secrets.{ENDPOINT_SECRET} || '{MISSING_ENDPOINT}' }}}} # no model is asked without it"


class WorkflowProblem(NamedTuple):
    """Something in a workflow that makes Judge lose work or leak, and how to fix it."""

    message: str
    fix: str


def workflow_files(
    action: str = PLACEHOLDER_ACTION, own_endpoint: bool = False, default_branch: str | None = None
) -> dict[str, str]:
    """Return the text of each workflow, by its path in the user's repository.

    With `own_endpoint`, a missing secret stops the model call. Otherwise the code and
    a gateway's key would go to the vendor.
    """
    workflows = {}
    for path in (GATING_WORKFLOW, SCHEDULED_WORKFLOW):
        text = (files(__name__) / path.rpartition("/")[2]).read_text("utf-8")
        text = text.replace(PLACEHOLDER_ACTION, action)
        if own_endpoint:
            text = text.replace(_OPTIONAL_ENDPOINT, _REQUIRED_ENDPOINT)
        if default_branch not in (None, "main", "master"):
            text = text.replace("[main, master]", json.dumps([default_branch]))
        workflows[path] = text
    return workflows


def workflow_problems(text: str) -> list[WorkflowProblem]:
    """List what is out of date in the text of the gating workflow."""
    problems = []
    if _has_key(text, "schedule"):
        problems.append(
            WorkflowProblem(
                "it has a schedule, so in a public repository GitHub disables it after 60 quiet days",
                f"move the schedule to {SCHEDULED_WORKFLOW}, as docs/github.md shows",
            )
        )
    if _has_key(text, "cancel-in-progress", value=r"(?!false\b)\S"):
        problems.append(
            WorkflowProblem(
                "its `concurrency` lets one run cancel a `/judge` command or a newer commit's run",
                "take the `concurrency` block from docs/github.md",
            )
        )
    if _has_key(text, "base-url", value="[\"']?https?://"):
        problems.append(
            WorkflowProblem(
                "it spells out the model's endpoint, whose path may hold a key",
                f"store it as a secret, and write `base-url: ${{{{ secrets.{ENDPOINT_SECRET} }}}}`",
            )
        )
    return problems


def _has_key(text: str, key: str, value: str = "") -> bool:
    """Whether a line of the YAML sets this key, to a value that starts as the pattern says."""
    return bool(re.search(rf"^[ \t]+{key}:[ \t]*{value}", text, re.MULTILINE))
