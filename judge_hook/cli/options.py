"""The options that commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from judge_hook.core.options import Options
from judge_hook.render.formats import FORMATS


def add_task_options(parser: ArgumentParser) -> None:
    """Declare the options that say what the work must do."""
    group = parser.add_argument_group("the task (default: the commit messages)")
    source = group.add_mutually_exclusive_group()
    source.add_argument("--task", metavar="TEXT", help="what the work must do, all of it")
    source.add_argument("--task-file", metavar="PATH", help="the same, from a file")
    group.add_argument(
        "--acceptance", metavar="TEXT", action="append", help="a criterion to meet; may be repeated"
    )
    group.add_argument("--task-id", metavar="ID", help="the task's name in the log")


def add_judge_options(parser: ArgumentParser) -> None:
    """Declare the options that choose the model, the rubric and the config."""
    group = parser.add_argument_group("the judges")
    group.add_argument("--model", metavar="NAME", help="PROVIDER/NAME, a preset such as local, or none")
    group.add_argument(
        "--local", action="store_true", help="use the embedded model, whatever else is configured"
    )
    group.add_argument("--rubric", metavar="NAME", help="kls, hybrid or a rubric file")
    group.add_argument("--config", metavar="PATH", help="instead of .judge.toml")
    group.add_argument("--no-cache", action="store_true", help="neither read nor store replies")


def add_gate_options(parser: ArgumentParser) -> None:
    """Declare all options of a command that judges a change and prints the outcome."""
    add_task_options(parser)
    add_judge_options(parser)
    parser.add_argument("--format", choices=FORMATS, default="text")


def add_named_logs_option(parser: ArgumentParser) -> None:
    """Declare the option that names logs to read in place of this repository's."""
    parser.add_argument(
        "--log",
        dest="logs",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="a log, or a folder of them, instead of this repository's; may be repeated",
    )


def add_github_option(parser: ArgumentParser) -> None:
    """Declare the option that adds the Action's logs."""
    parser.add_argument(
        "--github", action="store_true", help="also gather the logs that the Action left as artifacts"
    )


def add_log_options(parser: ArgumentParser) -> None:
    """Declare the options of a command that reads many runs."""
    add_github_option(parser)
    parser.add_argument("--since", metavar="WHEN", help="only runs since then: 30d, 2w, 12h or 2027-01-31")


def count(text: str) -> int:
    """Parse a command-line argument as a non-negative integer."""
    if not (text.isascii() and text.isdecimal() and len(text) < 10):
        raise ArgumentTypeError(f"{text!r} is not a number from 0 to 999,999,999")
    return int(text)


def options_from(arguments: Namespace) -> Options:
    """The shared options among a command's arguments."""
    return Options(**{name: value for name, value in vars(arguments).items() if name in Options._fields})
