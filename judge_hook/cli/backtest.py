"""The `backtest` command's arguments and exit codes."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from judge_hook.cli import runs
from judge_hook.cli.options import add_judge_options
from judge_hook.render.console import LiveProgress, wants_color


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "revisions",
        nargs="?",
        metavar="RANGE",
        help="A..B, or a branch for its last 100 commits (default: HEAD); a merge counts as one",
    )
    source.add_argument(
        "--merge", nargs="+", type=Path, metavar="REPORT", help="join shards, or show a saved backtest"
    )
    parser.add_argument(
        "-n", "--max-count", type=runs.number(int, 1, 10**6), metavar="N", help="only the newest N"
    )
    parser.add_argument("--since", metavar="WHEN", help="only commits since then: 30d, 2w or 2027-01-31")
    asking = parser.add_mutually_exclusive_group()
    asking.add_argument("-y", "--yes", action="store_true", help="do not ask before the models are called")
    asking.add_argument("--dry-run", action="store_const", const=True, help="only say what it would cost")
    runs.add_report_options(parser, ("text", "json", "markdown", "html"))
    add_judge_options(parser)
    runs.add_run_options(parser)
    parser.epilog = "Exit codes: 0 finished, whatever the verdicts; 2 not finished; 3 could not run."


def run(arguments: Namespace) -> int:
    """Run the command, print its result, and return the exit code."""
    from judge_hook.audit.sources import parse_since
    from judge_hook.harness.backtest.command import BacktestOptions, run_backtest
    from judge_hook.harness.backtest.document import render
    from judge_hook.harness.backtest.history import Selection
    from judge_hook.harness.batch import Batch

    runs.refuse_beside_merge(arguments, ("max_count", "since", "dry_run"))
    since = None if arguments.since is None else parse_since(arguments.since)
    options = BacktestOptions(
        running=runs.run_options(arguments),
        selection=Selection(arguments.revisions or "HEAD", arguments.max_count, since),
        merge=arguments.merge or (),
        outputs=arguments.output,
    )
    with LiveProgress() as progress:
        result = run_backtest(options, progress, partial(_may_go_on, arguments))
    if result is None:
        return 0 if arguments.dry_run else runs.NOT_FINISHED
    if isinstance(result, Batch):
        return runs.show_waiting(result, arguments)
    sys.stdout.writelines(render(arguments.format, result, wants_color(sys.stdout)))
    return runs.NOT_FINISHED if result.status == "incomplete" else 0


def _may_go_on(arguments: Namespace, calls_models: bool) -> bool:
    """Whether the backtest may proceed. A person at a terminal is asked before money is spent."""
    from contextlib import redirect_stdout

    from judge_hook.onboarding.questions import can_ask, confirm

    if arguments.dry_run:
        return False
    if arguments.yes or not calls_models or not can_ask():
        return True
    with redirect_stdout(sys.stderr):  # the report may be going to a file
        return confirm("Go on?", default=False)
