"""The agent's work: the unpushed commits, edits and new files that were not there when it was asked."""

import os
from dataclasses import replace
from itertools import chain

from judge_hook.core.change import Change, FileChange
from judge_hook.core.records import ChangeCase
from judge_hook.git.diff import diff_trees
from judge_hook.git.repository import Repository
from judge_hook.git.snapshot import Snapshot
from judge_hook.git.sources import oversized_file, worktree_change
from judge_hook.git.task import Task, case_for
from judge_hook.hooks.agents.request import find_request
from judge_hook.hooks.agents.session import Session


def agent_case(repository: Repository, session: Session, given: Task) -> ChangeCase:
    """`given` is a task from the hook's options, which outranks the user's messages."""
    with (repository.use_scratch() / "objects/info/alternates").open("ab") as alternates:
        alternates.write(os.fsencode(session.objects) + b"\n" if session.objects.is_dir() else b"")
    start, now = session.start, session.latest
    assert now, "take_snapshot() comes first"
    change = worktree_change(repository, session.work_tree.known(start), now.tree)
    pushed_some = False
    if start:
        pushed_some = pushed_since(repository, now, start, session.began)
        change = _since(repository, change, start, now)
    change.files = [*change.files, *_oversized(repository, start, now)]

    request = find_request(session.earlier, session.current, session.undone)
    if given.text:
        case = case_for(change, given, repository.branch, request.earlier)
    elif request.whole and not pushed_some:
        case = case_for(change, given._replace(text=request.text), repository.branch, request.earlier)
    else:
        said = "\n\n".join(filter(None, [request.earlier, request.text]))
        case = case_for(change, given, repository.branch, said)
    case.from_conversation = bool(request.text or request.earlier) and not given.text
    case.notes += ["this turn's work only"] if start else []
    return case


def _since(repository: Repository, unpushed: Change, start: Snapshot, now: Snapshot) -> Change:
    turn = diff_trees(repository, start.tree, now.tree)
    touched = {path for file in turn.files for path in (file.path, file.old_path)}
    files = [file for file in unpushed.files if file.path in touched or file.old_path in touched]
    # If the agent only took edits back there is nothing to read. If it merged, rebased or changed
    # branches, the difference to the start is mostly other people's work.
    if files and _grew_from(repository, str(unpushed.base), start, now):
        change = replace(turn, commits=unpushed.commits, base=start.head or None)
        change.history = lambda: chain((one for one in unpushed.versions() if one.commit), turn.versions())
        return change
    change = replace(unpushed, files=files)
    change.history = lambda: (one for one in unpushed.versions() if one.commit or one.path in touched)
    return change


def _grew_from(repository: Repository, base: str, start: Snapshot, now: Snapshot) -> bool:
    if base == (start.head or repository.empty_tree):
        return True
    if not start.head or now.branch != start.branch:
        return False
    # Amended or squashed.
    return base == repository.empty_tree or not repository.text(
        "rev-list", "-1", base, "--not", start.head, "--"
    )


def pushed_since(repository: Repository, now: Snapshot, start: Snapshot, began: float) -> bool:
    """Then a part of the work is not in the change, and must not be missed."""
    if not now.head:
        return False
    before = ("--ignore-missing", *filter(None, [start.head]), *start.tips)
    recent = ("rev-list", "--count", f"--max-age={int(began)}", now.head, "--not", *before)
    return repository.text(*recent, "--") != repository.text(*recent, "--remotes", "--")


def _oversized(repository: Repository, start: Snapshot | None, now: Snapshot) -> list[FileChange]:
    files = []
    for path, mark in now.oversized.items():
        if not start or start.oversized.get(path) != mark:
            files.append(oversized_file(repository.root, path))
    return files
