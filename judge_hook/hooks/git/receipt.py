"""Saves a push's result so that it is not judged twice when Judge is also listed in pre-commit.

Judge's own git hook script (the "plain hook") runs first, on every ref, and leaves a receipt for the pre-
commit entry to read.
"""

import json
import time
from collections.abc import Sequence
from contextlib import suppress

from judge_hook.core.hashing import hash_of
from judge_hook.core.options import Options
from judge_hook.git.push_input import PushedRef
from judge_hook.git.repository import Repository
from judge_hook.store.files import write_atomically

_VALID_SECONDS = 600


class Receipt:
    """The result of the last push that the plain hook judged, for one destination and one set of options."""

    def __init__(self, repository: Repository, url: str, options: Options) -> None:
        self._repository = repository
        self._path = repository.store / "last-push.json"
        self._request = hash_of(url, *options)

    def leave(self, refs: Sequence[PushedRef], is_blocked: bool) -> None:
        """Record the result. If that fails, the push is judged twice."""
        objects = [ref.local for ref in refs]
        with suppress(OSError):
            write_atomically(
                self._path, json.dumps([self._request, objects, is_blocked, time.time()]).encode()
            )

    def redeem(self, ref: PushedRef) -> bool | None:
        """Read and delete the receipt, and return whether the plain hook has just blocked this ref.

        Returns None if it has not judged the ref.
        """
        try:
            request, objects, is_blocked, written = json.loads(self._path.read_bytes())
            self._path.unlink()
        except (OSError, ValueError):
            return None
        pushed = self._repository.object(ref.local)
        is_fresh = time.time() - written < _VALID_SECONDS
        if is_fresh and request == self._request and pushed and pushed.id in objects:
            return bool(is_blocked)
        return None
