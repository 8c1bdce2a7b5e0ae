"""The `eval` command's arguments and exit codes."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from judge_hook.cli import runs
from judge_hook.cli.options import add_judge_options
from judge_hook.cli.runs import number
from judge_hook.harness.formats import BY_SUFFIX, render
from judge_hook.render.console import LiveProgress, wants_color

if TYPE_CHECKING:
    from judge_hook.harness.command import EvalOptions

EXIT_CODES = {"passed": 0, "shard": 0, "failed": 1, "advisory": 2, "incomplete": 2}
_RUN_LIMITS = ("baseline", "min_pass_rate", "max_bad_accepted", "max_good_rejected")
_BASELINE_LIMITS = ("max_regressions", "max_score_drop")


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("cases", nargs="?", metavar="CASES.jsonl", help="a case a line; - is standard input")
    source.add_argument(
        "--merge", nargs="+", type=Path, metavar="REPORT", help="join a run's shards, or show a saved run"
    )
    parser.add_argument("--repositories", metavar="DIR", help="holds the repositories that cases name")
    runs.add_report_options(parser, list(BY_SUFFIX.values()))
    add_judge_options(parser)
    rate = number(float, 0, 1)
    gate = parser.add_argument_group("what passes (default: every case must)")
    gate.add_argument("--baseline", type=Path, metavar="REPORT", help="no case may do worse than in this run")
    gate.add_argument("--max-regressions", type=number(int, 0), metavar="N", help="but for this many")
    gate.add_argument("--max-score-drop", type=number(float, 0), metavar="POINTS", help="from the baseline")
    gate.add_argument("--min-pass-rate", type=rate, metavar="RATE", help="from 0 to 1")
    gate.add_argument("--max-bad-accepted", type=rate, metavar="RATE", help="of the cases labelled bad")
    gate.add_argument("--max-good-rejected", type=rate, metavar="RATE", help="of the cases labelled good")
    runs.add_run_options(parser)
    parser.epilog = "Exit codes: 0 passed, 1 failed, 2 advisory or not finished, 3 could not run."


def run(arguments: Namespace) -> int:
    """Run the command, print its result, and return the exit code."""
    from judge_hook.harness.batch import Batch
    from judge_hook.harness.command import run_eval

    _check_combination(arguments)
    with LiveProgress() as progress:
        result = run_eval(_eval_options(arguments), progress)
    if isinstance(result, Batch):
        return runs.show_waiting(result, arguments)
    sys.stdout.writelines(render(arguments.format, result, wants_color(sys.stdout)))
    return EXIT_CODES[result.status]


def _eval_options(arguments: Namespace) -> "EvalOptions":
    from judge_hook.harness.command import EvalOptions
    from judge_hook.harness.thresholds import Thresholds

    return EvalOptions(
        running=runs.run_options(arguments),
        cases=arguments.cases or "",
        merge=arguments.merge or (),
        repositories=arguments.repositories,
        baseline=arguments.baseline,
        thresholds=Thresholds(**{name: getattr(arguments, name) for name in Thresholds._fields}),
        outputs=arguments.output,
    )


def _check_combination(arguments: Namespace) -> None:
    """Raise JudgeError for an option that has no effect in combination with the others."""
    if arguments.shard:
        runs.refuse(arguments, _RUN_LIMITS + _BASELINE_LIMITS, "cannot judge one shard; give it to --merge")
    runs.refuse_beside_merge(arguments, ["repositories"])
    if not arguments.baseline:
        runs.refuse(arguments, _BASELINE_LIMITS, "needs --baseline")
