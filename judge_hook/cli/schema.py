"""The arguments of `schema`."""

import json
from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    """Describe the command, which has no arguments."""
    parser.epilog = "Each line of verdicts.jsonl fits it, and so does the output of `check --format json`."


def run(arguments: Namespace) -> int:
    """Print the schema."""
    from judge_hook.audit.schema import log_schema

    print(json.dumps(log_schema(), indent=2))
    return 0
