"""The `calibrate` command's arguments and exit codes."""

import sys
from argparse import ArgumentParser, Namespace

from judge_hook.cli.main import COULD_NOT_RUN
from judge_hook.cli.options import add_judge_options, options_from
from judge_hook.cli.runs import add_pace_options
from judge_hook.render.console import LiveProgress, wants_color


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_judge_options(parser)
    add_pace_options(parser)
    parser.epilog = "Exit codes: 0 every model passed, 1 one failed, 3 could not run or reach a model."


def run(arguments: Namespace) -> int:
    """Run the command, print its result, and return the exit code."""
    from judge_hook.harness.calibration import calibrate
    from judge_hook.harness.formats.text import calibration_text
    from judge_hook.harness.pools import DEFAULT_CONCURRENCY
    from judge_hook.setup import find_repository, setup_from

    with LiveProgress() as progress:
        setup = setup_from(options_from(arguments), find_repository(), progress)
        concurrency = arguments.concurrency or DEFAULT_CONCURRENCY
        calibration = calibrate(setup, concurrency=concurrency, per_minute=arguments.rpm)
    if arguments.format == "json":
        print(calibration.model_dump_json(indent=2))
    else:
        print(calibration_text(calibration, wants_color(sys.stdout)))
    if calibration.passed:
        return 0
    return 1 if calibration.drifted else COULD_NOT_RUN
