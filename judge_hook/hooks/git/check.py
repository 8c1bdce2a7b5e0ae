"""The `check` command: judge some work by hand, under the policy of the work tree."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from judge_hook.core.change import Change
from judge_hook.core.errors import JudgeError
from judge_hook.core.options import Options
from judge_hook.core.records import ChangeCase, Outcome
from judge_hook.gate import judge
from judge_hook.git import sources
from judge_hook.git.destination import Destination
from judge_hook.git.outgoing import Pushed
from judge_hook.git.push import push_remote
from judge_hook.git.push_input import PushedRef
from judge_hook.git.repository import Repository
from judge_hook.git.task import Task, case_for, task_from
from judge_hook.hooks.git.cases import outgoing, pushed_case
from judge_hook.hooks.git.endings import way_past
from judge_hook.render.console import LiveProgress, show
from judge_hook.setup import Setup, find_repository, setup_from


class Work(NamedTuple):
    """What to judge. With nothing chosen, it is what a push would send."""

    revisions: str | None = None
    staged: bool = False
    worktree: bool = False
    files: Sequence[Path] = ()


def check(work: Work, options: Options) -> Outcome:
    """Judge the work, and print and return the outcome."""
    repository = find_repository() if work.files else Repository()
    task = task_from(options)
    with LiveProgress() as progress:
        setup = setup_from(options, repository, progress)
        if repository and not work.files:
            case = _case_from_git(work, repository, task, setup)
        else:
            change = sources.files_change(work.files, repository.root if repository else Path.cwd())
            case = case_for(change, task, change.files[0].path)
        outcome = judge(case, setup)
    ending = "" if outcome.verdict == "accept" else way_past(outcome)
    show([outcome], options.format, [ending])
    return outcome


def _case_from_git(work: Work, repository: Repository, task: Task, setup: Setup) -> ChangeCase:
    if work.staged:
        return case_for(sources.staged_change(repository), task, repository.branch)
    if work.worktree:
        return case_for(sources.worktree_change(repository), task, repository.branch)
    if work.revisions:
        return _case_of_range(work.revisions, repository, task)
    return _case_of_next_push(repository, task, setup)


def _case_of_range(revisions: str, repository: Repository, task: Task) -> ChangeCase:
    if Path(revisions).is_file() and not repository.commit_id(revisions):
        raise JudgeError(f"{revisions} is a file, not a revision; to judge it, put --file before it")
    tip = revisions.rpartition("..")[2]
    name = repository.branch if tip in ("", "HEAD") else tip
    return case_for(sources.range_change(repository, revisions), task, name)


def _case_of_next_push(repository: Repository, task: Task, setup: Setup) -> ChangeCase:
    head = repository.commit_id("HEAD")
    if not head:
        raise JudgeError("this branch has no commits yet; try --staged or --worktree")
    destination = Destination(repository, push_remote(repository))
    ref = PushedRef(head, f"refs/heads/{repository.branch}", None, is_reported=False)
    nothing_new = Pushed(ref, Change([], base=head, head=head))
    pushed = next(outgoing(repository, destination, [ref], setup).changes(), nothing_new)
    return pushed_case(repository, pushed, task, destination.default_ref())
