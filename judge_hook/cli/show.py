"""The arguments of `show`."""

import sys
from argparse import ArgumentParser, Namespace

from judge_hook.cli.options import add_github_option, add_named_logs_option
from judge_hook.render.console import wants_color
from judge_hook.render.formats import FORMATS


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "name",
        nargs="?",
        metavar="REV|RUN",
        help="a commit, or the start of a run's id; default: the last run",
    )
    add_named_logs_option(parser)
    add_github_option(parser)
    parser.add_argument("--format", choices=(*FORMATS, "html"), default="text")


def run(arguments: Namespace) -> int:
    """Print the run. The exit code does not depend on its verdict."""
    from judge_hook.audit.history.showing import look_up, render
    from judge_hook.audit.sources import Sources

    sources = Sources(arguments.logs, arguments.github)
    for note in sources.notes:
        print(f"judge: {note}", file=sys.stderr)
    print(render(look_up(sources, arguments.name), arguments.format, wants_color(sys.stdout)))
    return 0
