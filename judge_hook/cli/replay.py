"""The arguments and exit codes of `replay`."""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "run_id",
        nargs="?",
        metavar="RUN",
        help="default: the last run in this worktree that reproduced a defect",
    )
    parser.add_argument("--config", metavar="FILE", help="default: .judge.toml")
    parser.epilog = "Exit codes: 0 every script passes, 1 one still fails, 3 could not run."


def run(arguments: Namespace) -> int:
    """Run the reproducers, and return 1 if any of them fails."""
    from judge_hook.hooks.git.replay import replay

    return 0 if replay(arguments.run_id, arguments.config) else 1
