"""The arguments of `override`."""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("verdict", choices=("accept", "reject"))
    parser.add_argument("--reason", required=True, metavar="TEXT", help="why; it goes into the log")
    parser.add_argument("--run-id", metavar="ID", help="default: the last change judged in this worktree")


def run(arguments: Namespace) -> int:
    """Record the decision."""
    from judge_hook.hooks.git.override import override

    override(arguments.verdict, arguments.reason, arguments.run_id)
    return 0
