"""Keeps a copy of the plans that the user names, before the agent can edit them.

A snapshot would not do, since a plan is often a file that git ignores.
"""

import os
from contextlib import suppress
from pathlib import Path

from judge_hook.core.text import decode
from judge_hook.hooks.agents.session import Session
from judge_hook.secrets.masking import mask
from judge_hook.tasks.mentions import MAX_PLANS, mentions_in

_MAX_BYTES = 400_000  # more than a judge has room for, so a longer plan is still refused as too long


def keep_plans(session: Session, folder: str) -> None:
    """Copy each plan that the session's messages name, unless this turn has done so already."""
    notes, root = session.notes, session.work_tree.root
    newest_first = "\n\n".join(reversed([*notes.earlier, *notes.current]))
    for mention in mentions_in(newest_first)[: 2 * MAX_PLANS]:
        if mention.name in notes.plans:
            continue
        plan = _read(Path(folder), mention.name, root) or _read(root, mention.name, root)
        if plan:
            notes.plans[mention.name] = plan


def _read(folder: Path, name: str, root: Path) -> tuple[str, str] | None:
    """A plan's path from the root, and its text. Nothing is read outside the work tree or in git's folder."""
    # A link is followed here, so that `exclude` is held against the file that is really read.
    file = Path(os.path.realpath(folder / os.path.expanduser(name)))
    if not file.is_relative_to(root) or ".git" in file.relative_to(root).parts:
        return None
    with suppress(OSError):
        if file.is_file() and file.suffix.lower() not in (".pdf", ".docx"):
            with file.open("rb") as stream:
                text = decode(stream.read(_MAX_BYTES)).replace("\r\n", "\n").strip()
            return file.relative_to(root).as_posix(), mask(text)
    return None
