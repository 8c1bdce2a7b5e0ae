"""Read a `/judge` command from a comment."""

import re
from enum import StrEnum
from typing import NamedTuple

PREFIX = "/judge"
USAGE = "write `/judge accept REASON`, `/judge reject REASON`, `/judge dismiss ID REASON` or `/judge run`"
_FINDING_ID = re.compile(r"`?([0-9a-f]+)`?[:,]?")


class Verb(StrEnum):
    """What a command asks for."""

    ACCEPT = "accept"
    REJECT = "reject"
    DISMISS = "dismiss"
    RUN = "run"
    MALFORMED = ""


class Command(NamedTuple):
    """A parsed command. `target` is the ID of the finding to dismiss."""

    verb: Verb
    target: str = ""
    reason: str = ""


def parse_command(body: str) -> Command | None:
    """The command that opens this comment, if any. One further down may be a quotation."""
    words = body.split()
    if not words or words[0].lower() != PREFIX:
        return None
    verb = words[1].lower().rstrip(":,.") if len(words) > 1 else ""
    rest = words[2:]
    if verb == Verb.RUN:
        return Command(Verb.RUN)
    if verb in (Verb.ACCEPT, Verb.REJECT) and rest:
        return Command(Verb(verb), reason=" ".join(rest))
    if verb == Verb.DISMISS and len(rest) > 1:
        target = _FINDING_ID.fullmatch(rest[0].lower())
        if target:
            return Command(Verb.DISMISS, target[1], " ".join(rest[1:]))
    return Command(Verb.MALFORMED)


def starts_a_run(body: str) -> bool:
    """Whether this comment triggers the workflow, as any that starts with `/judge` does.

    Such a run may replace a queued one, so it has work to do even for `/judgement`.
    """
    return body.lstrip().lower().startswith(PREFIX)
