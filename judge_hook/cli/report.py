"""The arguments of `report`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from judge_hook.cli.options import add_log_options
from judge_hook.render.console import wants_color


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "logs",
        nargs="*",
        type=Path,
        metavar="LOG",
        help="files, or folders of them; default: this repository's",
    )
    add_log_options(parser)
    parser.add_argument("--format", choices=("text", "json", "markdown", "html"), default="text")


def run(arguments: Namespace) -> int:
    """Print the report."""
    from judge_hook.audit.report.command import report
    from judge_hook.audit.sources import Sources

    sources = Sources(arguments.logs, arguments.github, arguments.since)
    print(report(sources, arguments.format, wants_color(sys.stdout)))
    return 0
