"""Calling people: review requests, labels, and the one issue of an outage."""

from collections.abc import Sequence
from urllib.parse import quote

from judge_hook.core.change import Change
from judge_hook.core.records import Outcome
from judge_hook.github.client import Client, GitHubError
from judge_hook.github.issues import OUTAGE, Issues
from judge_hook.github.ledger import MODEL_FAULTS, Ledger, Push
from judge_hook.github.payloads import Pull
from judge_hook.render.markdown import prose
from judge_hook.setup import Setup

REVIEW_LABEL = "judge:review"
RETRY_LABEL = "judge:retry"
DECIDED_LABEL = "judge:decided"  # on forks, whose reviews only the schedule can follow
SHADOW_LABEL = "judge:shadow"  # green only because of shadow mode
MAX_REVIEWERS = 15  # GitHub's limit
MAX_WAITING_PUSHES = 100


def needs_person(outcome: Outcome) -> bool:
    unasked = {"draft", "fork", "no_model"}
    return outcome.verdict == "escalate" and not outcome.shadow and unasked.isdisjoint(outcome.reasons)


def model_failed(outcome: Outcome) -> bool:
    return outcome.verdict == "escalate" and not MODEL_FAULTS.isdisjoint(outcome.reasons)


def sets_judge_up(outcome: Outcome, change: Change, setup: Setup) -> bool:
    """The change that first brings the config or the workflow is sensitive for that alone."""
    added = {file.path for file in change.files if file.status == "added"}
    flagged = {finding.path for finding in outcome.findings if finding.rule == "sensitive"}
    had_config = change.before and change.before.read(setup.config_path) is not None
    first = any(
        path == setup.config_path or path.startswith(".github/workflows/") for path in added & flagged
    )
    return outcome.reasons == ["sensitive"] and first and not had_config


def request_review(client: Client, number: int, names: Sequence[str]) -> list[str]:
    """Those who could be asked. One unfit name fails a whole request, and teams often are unfit."""
    users = [name for name in names[:MAX_REVIEWERS] if "/" not in name]
    teams = [name for name in names[:MAX_REVIEWERS] if "/" in name]
    asked = []
    for key, group in (("reviewers", users), ("team_reviewers", teams)):
        if group and _request(client, number, key, group):
            asked += group
        elif len(group) > 1:
            asked += [name for name in group if _request(client, number, key, [name])]
    return asked


def _request(client: Client, number: int, key: str, names: Sequence[str]) -> bool:
    try:
        slugs = [name.rpartition("/")[2] for name in names]
        client.write("POST", f"pulls/{number}/requested_reviewers", **{key: slugs})
    except GitHubError as error:
        if not error.refused:
            raise
        return False
    return True


def set_label(client: Client, pull: Pull, wanted: str | None) -> None:
    if wanted and not pull.has(wanted):
        client.write("POST", f"issues/{pull.number}/labels", labels=[wanted])
    for label in (REVIEW_LABEL, RETRY_LABEL, DECIDED_LABEL, SHADOW_LABEL):
        if label != wanted and pull.has(label):
            client.write("DELETE", f"issues/{pull.number}/labels/{quote(label)}")


def mentions(names: Sequence[str]) -> str:
    return "For " + ", ".join(f"@{name}" for name in names[:MAX_REVIEWERS]) + ".\n\n" if names else ""


def report_outage(issues: Issues, outcome: Outcome, push: Push | None = None) -> None:
    """Pull requests wait under a label; pushes, in this issue."""
    old = issues.find(OUTAGE)
    waiting = old.ledger.pushes if old else []
    if old and push in (None, *waiting):
        return
    cause = next((round_.fault.message for round_ in outcome.rounds if round_.fault), "it gave no reply")
    text = (
        f"A model could not judge: {prose(cause)}\n\n"
        "Changes stay pending meanwhile, and nobody is asked to review them. Pull requests that wait have "
        f"the label `{RETRY_LABEL}`. Each scheduled run judges them, and the pushes that wait, again; it "
        "closes this issue when none is left. If a pull request cannot wait, review it or comment "
        "`/judge accept REASON` there."
    )
    ledger = Ledger(topic=OUTAGE, pushes=[*waiting, push][-MAX_WAITING_PUSHES:] if push else waiting)
    issues.put(old, ledger, "Judge cannot get a verdict from its model", text)
