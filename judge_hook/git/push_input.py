"""What git and pre-commit tell a pre-push hook. Imports no library: most of an empty push's time is here."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from judge_hook.core.errors import JudgeError

_LINE = re.compile(r".+ ([0-9a-f]{40}|[0-9a-f]{64}) (\S+) ([0-9a-f]{40}|[0-9a-f]{64})", re.A)


class PushedRef(NamedTuple):
    local: str  # a revision
    remote_ref: str
    remote_id: str | None  # None for a new ref

    @property
    def name(self) -> str:
        return re.sub(r"^refs/(?:heads|tags)/", "", self.remote_ref)


def parse_push_input(text: str) -> list[PushedRef]:
    """The refs on a pre-push hook's standard input, without the deletions."""
    refs = []
    for line in filter(None, (line.strip("\r ") for line in text.split("\n"))):
        if not (fields := _LINE.fullmatch(line)):
            raise JudgeError(f"this is not a line of git's pre-push input: {line[:100]!r}")
        local, remote_ref, remote_id = fields.groups()
        if local.strip("0"):
            refs.append(PushedRef(local, remote_ref, remote_id if remote_id.strip("0") else None))
    return refs


def pre_commit_ref(environment: Mapping[str, str]) -> PushedRef:
    """The one ref that pre-commit passes on. A root commit comes without ids, a manual run with nothing."""
    local = environment.get("PRE_COMMIT_TO_REF") or environment.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    remote_ref = environment.get("PRE_COMMIT_REMOTE_BRANCH", "")
    return PushedRef(local, remote_ref, environment.get("PRE_COMMIT_FROM_REF") or None)
