"""Phrases about past runs that `log`, `show` and `mark` share."""

from datetime import datetime

from judge_hook.audit.history.search import Decision
from judge_hook.core.records import Mark, Outcome
from judge_hook.render.lead import VERDICT_WORDS


def local_time(timestamp: str) -> str:
    """Format a log timestamp in the local time zone, to the minute."""
    try:
        return f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError, OSError):
        return "no date"


def describe_decision(decision: Decision, outcome: Outcome) -> str:
    """Say what a person decided about this outcome's diff, or how they marked its verdict."""
    if isinstance(decision, Mark):
        view = "right" if decision.verdict == outcome.verdict else "wrong"
        what = f"marked {view}" if outcome.verdict != "escalate" else f"marked as one to {decision.verdict}"
    else:
        what = VERDICT_WORDS[decision.verdict]
    words = f"{what} by {decision.who} on {local_time(decision.timestamp)}"
    return f"{words}: {decision.reason}" if decision.reason else words
