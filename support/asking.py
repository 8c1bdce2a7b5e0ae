"""Run `check` in this process, and read what the judges were told."""

import json
import re

from support.scripted_agent import run_here


def check(repo, *arguments):
    code, output, errors = run_here(repo, "check", "--format", "json", *arguments)
    assert code < 3, output + errors
    return json.loads(output)


def notes_of(outcome):
    return "\n".join(outcome["notes"])


def fenced_in(prompt, tag):
    """All that stands between the tags of this name."""
    return "\n".join(text for _, text in re.findall(rf"<({tag}-\w{{12}})>\n(.*?)\n</\1>", prompt, re.S))
