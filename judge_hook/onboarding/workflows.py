"""The GitHub workflows: what `init` writes, and what `doctor` says of them."""

from collections.abc import Iterator
from pathlib import Path

from judge_hook.core.programs import own_command
from judge_hook.github.workflows import (
    GATING_WORKFLOW,
    PLACEHOLDER_ACTION,
    SCHEDULED_WORKFLOW,
    workflow_files,
    workflow_problems,
)
from judge_hook.hooks.install.origin import find_origin
from judge_hook.onboarding.checks import Check
from judge_hook.providers.names import split_model
from judge_hook.providers.services import SERVICES
from judge_hook.store.user_file import UserFile

WORKFLOW_FILES = (GATING_WORKFLOW, SCHEDULED_WORKFLOW)


def missing_workflows(root: Path, model: str, default_branch: str | None) -> dict[str, str]:
    """The text of each workflow that the repository lacks, by its path."""
    origin = find_origin()
    action = (origin and origin.action) or PLACEHOLDER_ACTION
    texts = workflow_files(action, has_own_endpoint(model), default_branch)
    if "schedule:" in UserFile(root, GATING_WORKFLOW).text:  # the schedule would run twice
        del texts[SCHEDULED_WORKFLOW]
    return {name: text for name, text in texts.items() if not UserFile(root, name).exists}


def has_own_endpoint(model: str) -> bool:
    """Whether the user sends this model's requests somewhere other than to its vendor."""
    service = SERVICES.get(split_model(model).provider)
    return service is not None and service.endpoint() != service.default_endpoint


def check_workflows(root: Path) -> Iterator[Check]:
    """Find what is out of date or unfinished in the repository's workflows."""
    gating, scheduled = (UserFile(root, name) for name in WORKFLOW_FILES)
    unfinished = [file.name for file in (gating, scheduled) if f"uses: {PLACEHOLDER_ACTION}" in file.text]
    if unfinished:
        message = f"{PLACEHOLDER_ACTION} is a placeholder in {' and '.join(unfinished)}"
        yield Check("warning", "workflow", message, "name the repository that you got Judge from")

    problems = workflow_problems(gating.text)
    for problem in problems:
        yield Check("warning", "workflow", f"{gating.name}: {problem.message}", problem.fix)
    if gating.exists and not scheduled.exists and not problems:
        message = f"there is no {scheduled.name}, so nothing is judged again after a model's outage"
        yield Check("note", "workflow", message, f"{own_command()} init --workflow")
