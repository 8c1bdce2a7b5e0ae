from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from judge_hook.cli.options import add_gate_options, options_from
from judge_hook.core.errors import JudgeError
from judge_hook.render.console import LiveProgress, override_hint, show

if TYPE_CHECKING:
    from judge_hook.core.records import ChangeCase
    from judge_hook.git.repository import Repository

EXIT_CODES = {"accept": 0, "reject": 1, "escalate": 2}


def add_arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "range", nargs="?", metavar="A..B", help="or one commit; default: what a push would send"
    )
    source.add_argument("--staged", action="store_true", help="the index")
    source.add_argument("--worktree", action="store_true", help="all uncommitted edits and new files")
    source.add_argument(
        "--file", nargs="+", type=Path, metavar="PATH", help="whole text files; needs no repository"
    )
    add_gate_options(parser)
    parser.epilog = "Exit codes: 0 accept, 1 reject, 2 escalate, 3 could not run."


def run(arguments: Namespace) -> int:
    from judge_hook.gate import judge
    from judge_hook.git.repository import Repository
    from judge_hook.git.sources import files_change
    from judge_hook.git.task import case_for, task_from
    from judge_hook.setup import find_repository, setup_from

    if arguments.file:
        repository = find_repository()
        change = files_change(arguments.file, repository.root if repository else Path.cwd())
        case = case_for(change, task_from(options_from(arguments)), change.files[0].path)
    else:
        repository = Repository()
        case = _git_case(arguments, repository)
    with LiveProgress() as progress:
        outcome = judge(case, setup_from(options_from(arguments), repository, progress))
    ending = f"If a person finds it right: {override_hint(outcome)}" if outcome.verdict != "accept" else ""
    show([outcome], arguments.format, [ending])
    return EXIT_CODES[outcome.verdict]


def _git_case(arguments: Namespace, repository: "Repository") -> "ChangeCase":
    from judge_hook.git import sources
    from judge_hook.git.push import on_remote, outgoing_change, push_remote
    from judge_hook.git.task import case_for, earlier_steps, task_from

    background = ""
    if arguments.staged:
        change = sources.staged_change(repository)
    elif arguments.worktree:
        change = sources.worktree_change(repository)
    elif arguments.range:
        if Path(arguments.range).is_file() and not repository.commit_id(arguments.range):
            raise JudgeError(
                f"{arguments.range} is a file, not a revision; to judge it, put --file before it"
            )
        change = sources.range_change(repository, arguments.range)
    elif head := repository.commit_id("HEAD"):
        remote = push_remote(repository)
        change = outgoing_change(repository, remote, head, on_remote(remote))
        background = earlier_steps(repository, change, repository.default_branch(remote))
    else:
        raise JudgeError("this branch has no commits yet; try --staged or --worktree")
    tip = (arguments.range or "").rpartition("..")[2]
    return case_for(
        change,
        task_from(options_from(arguments)),
        repository.branch if tip in ("", "HEAD") else tip,
        background,
    )
