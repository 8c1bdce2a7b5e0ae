"""`judge-hook github`: the step that the GitHub Action runs."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from judge_hook.cli.options import add_gate_options, options_from

_INPUTS_WITH_OPTIONS = ("task", "config", "mode", "reviewers", "fail_on", "store")


def _input(name: str) -> str:
    """Read an input of the GitHub Action. It comes through the environment, so no shell interprets it."""
    return os.environ.get(f"JUDGE_INPUT_{name.upper()}", "").strip()


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options. The Action's inputs are their defaults."""
    add_gate_options(parser)
    parser.add_argument("--mode", help="enforce or shadow")
    parser.add_argument(
        "--reviewers", metavar="NAMES", help="logins and ORG/TEAMs, separated by commas or spaces"
    )
    parser.add_argument("--fail-on", metavar="VERDICT", help="reject (default), escalate or never")
    parser.add_argument("--calibrate", action="store_true", help="check the judges instead of a change")
    parser.add_argument("--store", type=Path, metavar="FOLDER", help="for the log and the cache")
    parser.set_defaults(**{name: _input(name) or None for name in _INPUTS_WITH_OPTIONS})
    parser.set_defaults(calibrate=_input("calibrate").lower() == "true")
    parser.epilog = (
        "Reads GITHUB_TOKEN and the runner's GITHUB_* variables. Exit codes: 0, 1 failed, 3 could not run."
    )


def run(arguments: Namespace) -> int:
    """Run the Action's step, and return its exit code."""
    from judge_hook.github.handlers.inputs import Inputs
    from judge_hook.github.handlers.job import run_job

    inputs = Inputs(
        options=options_from(arguments),
        mode=(arguments.mode or "").lower(),
        reviewers=arguments.reviewers or "",
        fail_on=(arguments.fail_on or "").lower(),
        calibrate=arguments.calibrate,
        store=arguments.store,
        api_key=_input("api_key"),
        base_url=_input("base_url"),
        fallback_api_key=_input("fallback_api_key"),
        fallback_base_url=_input("fallback_base_url"),
    )
    return 0 if run_job(inputs) else 1
