"""The `eval` command's arguments and exit codes."""

import math
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from judge_hook.cli.options import add_judge_options, options_from
from judge_hook.core.errors import JudgeError
from judge_hook.harness.formats import BY_SUFFIX, render
from judge_hook.render.console import LiveProgress, wants_color

if TYPE_CHECKING:
    from judge_hook.harness.command import EvalOptions

EXIT_CODES = {"passed": 0, "shard": 0, "failed": 1, "advisory": 2, "incomplete": 2, "waiting": 2}
_RUN_LIMITS = ("baseline", "min_pass_rate", "max_bad_accepted", "max_good_rejected")
_BASELINE_LIMITS = ("max_regressions", "max_score_drop")
_JUDGING = (
    "shard",
    "export_requests",
    "import_replies",
    "repositories",
    "run_cases",
    "model",
    "rubric",
    "config",
)


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("cases", nargs="?", metavar="CASES.jsonl", help="a case a line; - is standard input")
    source.add_argument(
        "--merge", nargs="+", type=Path, metavar="REPORT", help="join a run's shards, or show a saved run"
    )
    parser.add_argument("--repositories", metavar="DIR", help="holds the repositories that cases name")
    parser.add_argument(
        "--run-cases",
        action="store_true",
        default=None,
        help="also run cases that name commits, as [run] says",
    )
    parser.add_argument("--format", choices=BY_SUFFIX.values(), default="text")
    parser.add_argument(
        "--output",
        type=_report_path,
        action="append",
        default=[],
        metavar="FILE",
        help=f"also save the report, as {', '.join(BY_SUFFIX)}; may be repeated",
    )
    add_judge_options(parser)
    rate = _number(float, 0, 1)
    gate = parser.add_argument_group("what passes (default: every case must)")
    gate.add_argument("--baseline", type=Path, metavar="REPORT", help="no case may do worse than in this run")
    gate.add_argument("--max-regressions", type=_number(int, 0), metavar="N", help="but for this many")
    gate.add_argument("--max-score-drop", type=_number(float, 0), metavar="POINTS", help="from the baseline")
    gate.add_argument("--min-pass-rate", type=rate, metavar="RATE", help="from 0 to 1")
    gate.add_argument("--max-bad-accepted", type=rate, metavar="RATE", help="of the cases labelled bad")
    gate.add_argument("--max-good-rejected", type=rate, metavar="RATE", help="of the cases labelled good")
    add_pace_options(parser)
    scale = parser.add_argument_group("large sets")
    scale.add_argument("--shard", type=_shard, metavar="I/N", help="judge the Ith of N parts, from 1")
    scale.add_argument(
        "--export-requests", type=Path, metavar="FILE", help="write unanswered requests as an OpenAI batch"
    )
    scale.add_argument(
        "--import-replies", action="append", metavar="FILE", help="take in a batch's output; may be repeated"
    )
    parser.epilog = "Exit codes: 0 passed, 1 failed, 2 advisory or not finished, 3 could not run."


def add_pace_options(parser: ArgumentParser) -> None:
    """Declare the options that limit how fast models are asked."""
    group = parser.add_argument_group("rate limits, for each model")
    group.add_argument(
        "--concurrency", type=_number(int, 1, 512), metavar="N", help="requests at once (default: 8)"
    )
    group.add_argument("--rpm", type=_number(float, 0.1), metavar="N", help="requests a minute")


def run(arguments: Namespace) -> int:
    """Run the command, print its result, and return the exit code."""
    from judge_hook.harness.batch import Batch
    from judge_hook.harness.command import run_eval
    from judge_hook.harness.formats.batch import waiting_json, waiting_text

    _check_combination(arguments)
    with LiveProgress() as progress:
        result = run_eval(_eval_options(arguments), progress)
    if not isinstance(result, Batch):
        sys.stdout.writelines(render(arguments.format, result, wants_color(sys.stdout)))
        return EXIT_CODES[result.status]
    if arguments.format == "json":
        print(waiting_json(result))
    else:
        stream = sys.stdout if arguments.format == "text" else sys.stderr
        print(waiting_text(result, arguments.export_requests), file=stream)
    return EXIT_CODES["waiting"]


def _eval_options(arguments: Namespace) -> "EvalOptions":
    from judge_hook.harness.command import EvalOptions
    from judge_hook.harness.results import Shard
    from judge_hook.harness.thresholds import Thresholds

    return EvalOptions(
        judging=options_from(arguments),
        cases=arguments.cases or "",
        merge=arguments.merge or (),
        repositories=arguments.repositories,
        shard=Shard(*arguments.shard) if arguments.shard else None,
        concurrency=arguments.concurrency,
        per_minute=arguments.rpm,
        export_requests=arguments.export_requests,
        import_replies=arguments.import_replies or (),
        baseline=arguments.baseline,
        thresholds=Thresholds(**{name: getattr(arguments, name) for name in Thresholds._fields}),
        outputs=arguments.output,
        run=bool(arguments.run_cases),
    )


def _check_combination(arguments: Namespace) -> None:
    """Refuse options that have no effect beside the others."""

    def refuse(names: Sequence[str], why: str) -> None:
        for name in names:
            if getattr(arguments, name) is not None:
                raise JudgeError(f"--{name.replace('_', '-')} {why}")

    if arguments.shard:
        refuse(_RUN_LIMITS + _BASELINE_LIMITS, "cannot judge one shard; give it to --merge")
    if arguments.merge:
        refuse(_JUDGING, "has no meaning with --merge, which judges nothing")
    if not arguments.baseline:
        refuse(_BASELINE_LIMITS, "needs --baseline")


def _number(kind: type[float] | type[int], least: float, most: float = math.inf) -> Callable[[str], float]:
    """Make an argument type for a number within bounds."""

    def number(text: str) -> float:
        value = kind(text)
        if not least <= value <= most:
            bounds = f"from {least} to {most}" if most < math.inf else f"at least {least}"
            raise ArgumentTypeError(f"must be {bounds}")
        return value

    return number


def _shard(text: str) -> tuple[int, int]:
    parts = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise ArgumentTypeError("must be I/N with I from 1 to N, such as 1/4")
    return int(parts[1]), int(parts[2])


def _report_path(text: str) -> Path:
    if Path(text).suffix.lower() not in BY_SUFFIX:
        raise ArgumentTypeError(f"the name must end in one of {', '.join(BY_SUFFIX)}")
    return Path(text)
