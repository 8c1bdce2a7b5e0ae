"""Tells the agent's other work trees and branches from those of people and agents beside it."""

import json
import os
import re
from functools import cached_property
from pathlib import Path

from judge_hook.hooks.agents.events import Event
from judge_hook.hooks.agents.messages import transcript_bytes
from judge_hook.hooks.agents.session import Session


class Ownership:
    """Decides whether another work tree or branch holds this agent's work.

    It goes by the other sessions' notes, and by the names in this turn's part of the transcript.
    """

    def __init__(self, session: Session, event: Event) -> None:
        self._session = session
        self._event = event

    def of_work_tree(self, root: str, is_new: bool) -> bool:
        """Whether what changed in another work tree during the turn is this agent's work."""
        if root in self._busy_roots:
            return False
        if is_new and not self._busy_roots:
            return True
        return self._is_agents_folder(root) or self._may_have_named(Path(root).name, after=rb"[/\\]")

    def of_branch(self, name: str) -> bool:
        """Whether this agent moved a branch that no work tree has checked out."""
        return not self._busy_roots or self._may_have_named(name, after=rb"(?<![\w-])")

    @cached_property
    def _busy_roots(self) -> set[str]:
        return self._session.roots_of_busy_sessions()

    def _is_agents_folder(self, root: str) -> bool:
        folder = Path(self._event.folder).resolve()
        return next((str(one) for one in (folder, *folder.parents) if (one / ".git").exists()), "") == root

    def _may_have_named(self, name: str, after: bytes) -> bool:
        """Whether this turn's transcript mentions the name. True if there is no transcript."""
        if not self._transcript:
            return True
        spellings = b"|".join(map(re.escape, _as_in_json(name)))
        return bool(re.search(after + b"(?:" + spellings + rb")(?![\w-])", self._transcript))

    @cached_property
    def _transcript(self) -> bytes:
        text = transcript_bytes(self._event.transcript, self._session.notes.transcript_start)
        # The agent's own path names the main work tree too, if it lies inside that.
        for spelling in _as_in_json(str(self._session.work_tree.root)):
            text = re.sub(re.escape(spelling) + rb"(?![\w-])", b".", text)
        return text


def _as_in_json(text: str) -> set[bytes]:
    return {os.fsencode(json.dumps(text, ensure_ascii=escaped)[1:-1]) for escaped in (False, True)}
