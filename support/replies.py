"""Replies of a judge that investigates, for a scripted model."""

import json

from support.model_server import verdict


def asks(*requests):
    """A turn of look-ups."""
    return json.dumps({"requests": list(requests)})


def finds(quote, score=1, p=None, issue="it is wrong", severity="major", **more):
    """A verdict with one defect. `more` holds its further fields, such as `reproducer`."""
    defect = {
        "dimension": "semantic",
        "quote": quote,
        "issue": issue,
        "severity": severity,
        "suggestion": "mend it",
    }
    return verdict(score, max(score, 4), max(score, 4), p=p, improvements=[defect | more])


def is_last_turn(body):
    """Whether a request leaves the judge no further turn of look-ups."""
    closing_line = body["messages"][-1]["content"].rpartition("\n")[2]
    return not closing_line.startswith("This is turn ")
