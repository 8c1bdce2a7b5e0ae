"""The agent's work at one place: the commits, edits and new files that were not there when it was asked."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import chain

from judge_hook.core.change import Change
from judge_hook.git.diff import diff_trees
from judge_hook.git.repository import Repository
from judge_hook.git.snapshot import Snapshot
from judge_hook.git.sources import commits_change, with_oversized, worktree_change
from judge_hook.hooks.agents.places import Checkout, Place
from judge_hook.hooks.agents.session import Session


def change_at(place: Place, session: Session, snapshots: Mapping[str, Snapshot]) -> Change:
    """This turn's part of the change at a place. `snapshots` are the work trees now, by their roots."""
    home = str(session.work_tree.root)
    root = str(place.checkout.work_tree.root) if place.checkout else home
    repository = Repository(root)
    if session.objects.is_dir():
        with (repository.use_scratch() / "objects/info/alternates").open("ab") as alternates:
            alternates.write(os.fsencode(session.objects) + b"\n")

    starts = session.notes.starts
    if not place.checkout:
        change = commits_change(repository, place.head, place.known)
        return _without_moved_edits(repository, change, place.head, starts.get(home))

    now, start = snapshots[root], starts.get(root)
    change = worktree_change(repository, place.known, now.tree)
    if start:
        change = _since(repository, change, start, now)
    elif root != home:
        change = _without_stale_edits(repository, change, place.checkout)
        change = _without_moved_edits(repository, change, now.tree, starts.get(home))
    elif place.checkout.status.hidden:
        # With no start to compare with, edits that git overlooks are the person's local settings.
        local = place.checkout._replace(stale=frozenset(place.checkout.status.hidden))
        change = _without_stale_edits(repository, change, local)
    return with_oversized(change, repository.root, _oversized_paths(place.checkout, start, now))


def _since(repository: Repository, whole: Change, start: Snapshot, now: Snapshot) -> Change:
    """The part of a work tree's change that came after the snapshot `start`."""
    turn = diff_trees(repository, start.tree, now.tree)
    touched = {path for file in turn.files for path in (file.path, file.old_path)}
    part = _only(whole, lambda path: path in touched)
    # If the agent only took edits back there is nothing to read. If it merged, rebased or changed
    # branches, the difference to the start is mostly other people's work.
    if not part.files or not _grew_from(repository, str(whole.base), start, now):
        return part
    change = replace(turn, commits=whole.commits, base=start.head or None)
    change.history = lambda: chain((one for one in whole.versions() if one.commit), turn.versions())
    return change


def _grew_from(repository: Repository, base: str, start: Snapshot, now: Snapshot) -> bool:
    """Whether work that builds on `base` continues the snapshot `start`, with nobody else's in between."""
    if base == (start.head or repository.empty_tree):
        return True
    if not start.head or now.branch != start.branch:
        return False
    if base == repository.empty_tree:  # the root commit was amended
        return True
    # After an amend or a squash, the base is an ancestor of the start.
    return not repository.text("rev-list", "-1", base, "--not", start.head, "--")


def _without_stale_edits(repository: Repository, change: Change, checkout: Checkout) -> Change:
    """Leave out the edits that lay in another work tree before the turn began."""
    stale = checkout.stale
    if change.commits:
        stale -= _differing_paths(repository, str(change.base), checkout.status.head)
    return _only(change, lambda path: path not in stale)


def _without_moved_edits(repository: Repository, change: Change, tree: str, start: Snapshot | None) -> Change:
    """Leave out the edits that were in the session's work tree at the start, and were only carried here."""
    if not start:
        return change
    drafts = _differing_paths(repository, start.head or repository.empty_tree, start.tree)
    if not drafts:
        return change
    moved = drafts - _differing_paths(repository, start.tree, tree)
    return _only(change, lambda path: path not in moved)


def _differing_paths(repository: Repository, old_tree: str, new_tree: str) -> set[str]:
    names = repository.text("diff-tree", "-r", "-z", "--name-only", "--no-renames", old_tree, new_tree)
    return set(filter(None, names.split("\0")))


def _only(change: Change, wanted: Callable[[str], bool]) -> Change:
    """Restrict the change to the wanted paths. All that its commits hold is still scanned for secrets."""
    files = [file for file in change.files if wanted(file.path) or wanted(file.old_path)]
    part = replace(change, files=files)
    part.history = lambda: (one for one in change.versions() if one.commit or wanted(one.path))
    return part


def _oversized_paths(checkout: Checkout, start: Snapshot | None, now: Snapshot) -> list[str]:
    """The turn's files that are too large for a snapshot, so that they are listed as skipped."""
    earlier = start.oversized if start else {}
    changed = (path for path, stamp in now.oversized.items() if earlier.get(path) != stamp)
    return [path for path in changed if path not in checkout.stale]
