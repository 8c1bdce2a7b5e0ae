"""Parse git's input to a pre-push hook. No library is imported, so that an empty push ends quickly."""

import os
import re
from typing import NamedTuple

from judge_hook.core.errors import JudgeError

_LINE = re.compile(r".+ ([0-9a-f]{40}|[0-9a-f]{64}) (\S+) ([0-9a-f]{40}|[0-9a-f]{64})", re.A)
_BRANCHES = "refs/heads/"
_TAGS = "refs/tags/"


class PushedRef(NamedTuple):
    """A ref that a push creates or moves."""

    local: str  # a revision
    remote_ref: str
    remote_id: str | None  # None for a new ref
    is_reported: bool = True  # False if `remote_id` is a guess, and not the destination's word

    @property
    def branch(self) -> str:
        """The branch's name, or an empty string if the ref is no branch."""
        return self.remote_ref.removeprefix(_BRANCHES) if self.remote_ref.startswith(_BRANCHES) else ""

    @property
    def is_tag(self) -> bool:
        """Whether the ref is a tag."""
        return self.remote_ref.startswith(_TAGS)

    @property
    def name(self) -> str:
        """The ref's name as people write it."""
        return self.branch or self.remote_ref.removeprefix(_TAGS)


def is_under_git() -> bool:
    """Whether git started this process. It sets this variable for its hooks."""
    return "GIT_EXEC_PATH" in os.environ


def parse_push_input(text: str) -> list[PushedRef]:
    """Read the refs on a pre-push hook's standard input, without the deletions."""
    refs = []
    lines = (line.strip("\r ") for line in text.split("\n"))
    for line in filter(None, lines):
        fields = _LINE.fullmatch(line)
        if not fields:
            raise JudgeError(f"this is not a line of git's pre-push input: {line[:100]!r}")
        local, remote_ref, remote_id = fields.groups()
        if local.strip("0"):
            refs.append(PushedRef(local, remote_ref, remote_id if remote_id.strip("0") else None))
    return refs
