"""The commit status that branch protection requires."""

from judge_hook.core.records import Outcome
from judge_hook.core.text import printable, shorten
from judge_hook.github.client import Client
from judge_hook.github.run import Run
from judge_hook.render.markdown import HEADLINES
from judge_hook.render.wording import describe_scores, explain_reasons
from judge_hook.secrets.masking import mask

VERDICT = "judge/verdict"
PUSH = "judge/push"  # its own, so that a push cannot overwrite a pull request's
_STATES = {"accept": "success", "reject": "failure", "escalate": "pending"}


def state_of(outcome: Outcome) -> str:
    return "success" if outcome.shadow and not outcome.secret_blocks() else _STATES[outcome.verdict]


def describe(outcome: Outcome) -> str:
    if outcome.override:
        why = f"decided by {outcome.override.who}"
    else:
        why = explain_reasons(outcome) or describe_scores(outcome.scores, outcome.average)
    text = f"{HEADLINES[outcome.verdict].capitalize()}: {why}"
    return f"Shadow mode. {text}" if outcome.shadow else text


def post(run: Run, commit: str, context: str, state: str, description: str, url: str = "") -> bool:
    """Whether it was posted."""
    # GitHub refuses more than 140 characters, and any beyond Unicode's first plane.
    text = shorten("".join(char for char in printable(mask(description)) if char <= "\uffff"), 140)
    with run.trying(f"post the status {context}"):
        body = {"state": state, "context": context, "description": text, "target_url": url or run.url}
        run.client.write("POST", f"statuses/{commit}", **body)
        return True
    return False


def post_outcome(run: Run, commit: str, context: str, outcome: Outcome, url: str = "") -> bool:
    return post(run, commit, context, state_of(outcome), describe(outcome), url)


def current_state(client: Client, commit: str, context: str) -> str | None:
    statuses = client.pages(f"commits/{commit}/status", "statuses")
    return next((status["state"] for status in statuses if status["context"] == context), None)
