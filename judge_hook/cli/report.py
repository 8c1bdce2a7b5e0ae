import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from judge_hook.core.errors import JudgeError

if TYPE_CHECKING:
    from datetime import datetime

    from judge_hook.audit.report.reading import Logs

_UNITS = {"h": "hours", "d": "days", "w": "weeks"}


def add_log_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--github", action="store_true", help="also gather the logs that the Action left as artifacts"
    )
    parser.add_argument("--since", metavar="WHEN", help="only runs since then: 30d, 2w, 12h or 2027-01-31")


def add_arguments(parser: ArgumentParser) -> None:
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
    from judge_hook.audit.report.document import describe, opened_on_a_page
    from judge_hook.audit.report.summary import summarise
    from judge_hook.core.programs import own_command
    from judge_hook.render.console import wants_color
    from judge_hook.render.document_text import as_markdown, as_text
    from judge_hook.render.html import as_html

    logs, notes = read_logs(arguments.logs, arguments)
    summary = summarise(logs, notes)
    # A page or a job summary is read on other machines, where this one's paths mean nothing.
    if arguments.format == "json":
        print(summary.model_dump_json(indent=2))
    elif arguments.format == "html":
        print(as_html(describe(summary, "judge-hook", logs.outcomes(opened_on_a_page(summary)))))
    elif arguments.format == "markdown":
        print(as_markdown(describe(summary, "judge-hook")))
    else:
        print(as_text(describe(summary, own_command()), wants_color(sys.stdout)))
    return 0


def read_logs(paths: list[Path], arguments: Namespace) -> tuple["Logs", list[str]]:
    """The named logs or this repository's, with the Action's if asked for; and notes on what is missing."""
    from functools import cache

    from judge_hook.audit.report.reading import Logs, log_files
    from judge_hook.render.console import LiveProgress
    from judge_hook.setup import find_repository, load_setup, store_folder
    from judge_hook.store.log import Log

    since = None if arguments.since is None else moment(arguments.since)
    repository = find_repository()
    store = store_folder(repository)
    files, notes = log_files(paths or filter(Path.exists, [Log(store).path])), list[str]()
    with LiveProgress() as progress:
        if arguments.github:
            from judge_hook.github.api.artifacts import client_for, gather

            gathered, notes = gather(client_for(repository), store / "artifacts", since, progress)
            files += gathered
        progress.status("reading the logs")
        return Logs(files, cache(lambda: load_setup(repository).terms.thesaurus), since), notes


def moment(text: str) -> "datetime":
    from datetime import UTC, datetime, timedelta

    amount, unit = text.strip()[:-1].strip(), _UNITS.get(text.strip()[-1:].lower())
    try:
        if unit and amount.isdecimal():
            return datetime.now(UTC) - timedelta(**{unit: int(amount)})
        given = datetime.fromisoformat(text.strip())
        return given.astimezone(UTC) if given.tzinfo else given.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise JudgeError(f"--since takes 30d, 2w, 12h or a date such as 2027-01-31, not {text!r}") from None
