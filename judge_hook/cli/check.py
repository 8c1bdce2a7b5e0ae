"""The arguments and exit codes of `check`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from judge_hook.cli.options import add_gate_options, options_from

EXIT_CODES = {"accept": 0, "reject": 1, "escalate": 2}


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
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
    """Judge the chosen work, and return the exit code of its verdict."""
    from judge_hook.hooks.git.check import Work, check

    work = Work(arguments.range, arguments.staged, arguments.worktree, arguments.file or ())
    return EXIT_CODES[check(work, options_from(arguments)).verdict]
