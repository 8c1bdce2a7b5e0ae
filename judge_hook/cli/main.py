"""The command line: finds the command, and turns an error into one message and an exit code."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from judge_hook import __version__
from judge_hook.core.errors import JudgeError

COULD_NOT_RUN = 3
INTERRUPTED = 130
_AGENT_HOOK_FAILED = 1  # Gemini CLI takes any higher code for an order to go on
COMMANDS = {
    "check": "judge a range of commits, the index, the work tree or files",
    "init": "set a repository up: choose a model, write the config, install the hook",
    "doctor": "say what is wrong with a set-up",
    "install": "install a hook",
    "uninstall": "remove a hook",
    "override": "record a person's decision on a judged change",
    "replay": "run the scripts that showed a verdict's defects on the work tree, with no model",
    "mark": "say that a past verdict was right or wrong, for `report`",
    "eval": "judge a set of cases and report how the judges did",
    "backtest": "judge past commits, and show which were later reverted or fixed",
    "calibrate": "check the judges against cases with known verdicts",
    "report": "summarise verdict logs",
    "log": "list past verdicts, with their commits and first defects",
    "show": "print one past verdict whole, with its evidence",
    "kg": "look up the terms that reports group by",
    "schema": "print the JSON Schema of the log",
    "hook": "what git, pre-commit and coding agents call",
    "github": "what the GitHub Action calls",
}


class Parser(argparse.ArgumentParser):
    """An argument parser that raises usage errors as JudgeError."""

    def error(self, message: str) -> NoReturn:
        """Raise a usage error as JudgeError. argparse would exit with 2, which means "escalate" here."""
        raise JudgeError(f"{message} (see `{self.prog} --help`)")


def build_parser(chosen: str) -> Parser:
    """Build the parser. Only the chosen command's module is imported, so that start-up is quick."""
    parser = Parser(
        prog="judge-hook", description="A quality gate for work that coding agents say is finished."
    )
    parser.add_argument("--version", action="version", version=f"judge-hook {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    listed = {chosen: COMMANDS[chosen]} if chosen in COMMANDS else COMMANDS
    for name, summary in listed.items():
        sentence = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=sentence)
        if name == chosen:
            module = import_module(f"judge_hook.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command that the arguments name, and return its exit code."""
    words = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    code = _run(words)
    if code and words[0] == "hook" and any(word.startswith("agent-") for word in words[1:2]):
        return _AGENT_HOOK_FAILED
    return code


def _run(words: list[str]) -> int:
    """Run the command, and turn any error into one message."""
    try:
        arguments = build_parser(words[0]).parse_args(words)
        code: int = arguments.run(arguments)
        sys.stdout.flush()
        return code
    except JudgeError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    except BrokenPipeError:  # the reader has gone, and Python would complain again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return COULD_NOT_RUN
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        if os.environ.get("JUDGE_DEBUG"):
            raise
        return _fail(f"this is a bug in Judge: {type(error).__name__}: {error} (JUDGE_DEBUG=1 shows where)")


def _fail(message: str, code: int = COULD_NOT_RUN) -> int:
    """Print an error with any secret masked, and return the exit code."""
    from judge_hook.core.text import printable
    from judge_hook.secrets.masking import mask

    print(f"judge: error: {printable(mask(message))}", file=sys.stderr)
    return code
