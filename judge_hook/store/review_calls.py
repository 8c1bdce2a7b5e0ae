"""Records the branches for which this clone has requested a review on GitHub.

A push of any other branch then has no need to ask GitHub.
"""

import json
from contextlib import suppress
from pathlib import Path

from judge_hook.core.hashing import hash_of
from judge_hook.secrets.masking import mask
from judge_hook.store.files import write_atomically


class ReviewCalls:
    """The open review requests ("calls") on one remote.

    If the file is lost, a person or the Action closes them.
    """

    def __init__(self, store: Path, remote: object) -> None:
        self._path = store / f"review-calls-{hash_of(remote)[:16]}.json"

    def heads(self) -> dict[str, str]:
        """The commit that was escalated last, by branch."""
        try:
            return dict(json.loads(self._path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def add(self, branch: str, head: str) -> None:
        """Record a review request, unless the branch's name holds a secret, which must not be stored."""
        if mask(branch) == branch:
            self._write(self.heads() | {branch: head})

    def remove(self, branch: str) -> None:
        """Remove the record of a branch's review request."""
        self._write({name: head for name, head in self.heads().items() if name != branch})

    def _write(self, heads: dict[str, str]) -> None:
        with suppress(OSError):
            write_atomically(self._path, json.dumps(heads).encode())
