"""The arguments of `log`."""

import sys
from argparse import ArgumentParser, Namespace

from judge_hook.cli.options import add_log_options, add_named_logs_option, count
from judge_hook.render.console import wants_color

_USUAL_LIMIT = 20


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "revisions",
        nargs="?",
        metavar="RANGE",
        help="only runs that end at these commits, such as main..topic",
    )
    parser.add_argument("--verdict", choices=("accept", "reject", "escalate"))
    parser.add_argument("--reason", metavar="CODE", help="such as reproduced, secret or timeout")
    parser.add_argument("--author", metavar="TEXT", help="part of the commit's author's name or address")
    parser.add_argument("--task-id", metavar="ID", help="the task's name in the log, usually the branch")
    parser.add_argument(
        "-n",
        "--limit",
        type=count,
        default=_USUAL_LIMIT,
        metavar="N",
        help="default: %(default)s; 0 lists all",
    )
    add_named_logs_option(parser)
    add_log_options(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.epilog = "`show RUN` prints one of them whole."


def run(arguments: Namespace) -> int:
    """List the verdicts, the newest first."""
    from judge_hook.audit.history.listing import Filters, as_json, as_text, list_runs
    from judge_hook.audit.sources import Sources

    sources = Sources(arguments.logs, arguments.github, arguments.since)
    filters = Filters(**{name: getattr(arguments, name) for name in Filters._fields})
    page = list_runs(sources, filters, arguments.limit)
    if arguments.format == "json":
        print(as_json(page.rows))
    else:
        print(as_text(page.rows, wants_color(sys.stdout)) or "judge: no verdict was found")
    sys.stdout.flush()
    for note in sources.notes:
        print(f"judge: {note}", file=sys.stderr)
    if page.has_more:
        print(f"judge: these are the newest {arguments.limit:,}; --limit 0 lists all", file=sys.stderr)
    return 0
