"""The arguments of `mark`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from judge_hook.cli.options import add_log_options
from judge_hook.render.console import wants_color


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "view", nargs="?", choices=("right", "wrong"), help="without it: show --run-id, or verdicts to review"
    )
    parser.add_argument("--run-id", metavar="ID", help="default: the last judged change")
    parser.add_argument("--reason", default="", metavar="TEXT", help="why; it goes into the log")
    parser.add_argument("--log", type=Path, metavar="PATH", help="the log to read and to add the mark to")
    add_log_options(parser)
    parser.epilog = "A mark counts in `report` and decides nothing; `override` decides."


def run(arguments: Namespace) -> int:
    """Record a mark, or show what there is to review."""
    from judge_hook.audit.history import marking
    from judge_hook.audit.sources import Sources

    if arguments.log:
        marking.check_appendable(arguments.log)
    sources = Sources([arguments.log] if arguments.log else [], arguments.github, arguments.since)
    if arguments.view:
        print(marking.mark(sources, arguments.run_id, arguments.view == "right", arguments.reason))
    elif arguments.run_id:
        print(marking.present(sources, arguments.run_id, wants_color(sys.stdout)))
    else:
        print(marking.suggest(sources, wants_color(sys.stdout)))
    return 0
