"""The options and output shared by the long-running commands, such as `eval` and `backtest`."""

import math
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from judge_hook.cli.options import options_from
from judge_hook.core.errors import JudgeError
from judge_hook.harness.formats import BY_SUFFIX

if TYPE_CHECKING:
    from judge_hook.harness.batch import Batch
    from judge_hook.harness.running import RunOptions

NOT_FINISHED = 2
_JUDGING = ("shard", "export_requests", "import_replies", "model", "rubric", "config", "run_code")


def add_report_options(parser: ArgumentParser, formats: Collection[str]) -> None:
    """Declare the options that say in which of these formats the report is shown and saved."""
    suffixes = [suffix for suffix, name in BY_SUFFIX.items() if name in formats]

    def report_path(text: str) -> Path:
        if Path(text).suffix.lower() not in suffixes:
            raise ArgumentTypeError(f"the name must end in one of {', '.join(suffixes)}")
        return Path(text)

    parser.add_argument("--format", choices=formats, default="text")
    parser.add_argument(
        "--output",
        type=report_path,
        action="append",
        default=[],
        metavar="FILE",
        help=f"also save the report, as {', '.join(suffixes)}; may be repeated",
    )


def add_pace_options(parser: ArgumentParser) -> None:
    """Declare the options that limit how fast models are asked."""
    group = parser.add_argument_group("rate limits, for each model")
    group.add_argument(
        "--concurrency", type=number(int, 1, 512), metavar="N", help="requests at once (default: 8)"
    )
    group.add_argument("--rpm", type=number(float, 0.1), metavar="N", help="requests a minute")


def add_run_options(parser: ArgumentParser) -> None:
    """Declare the options for running code, for rate limits, and for shards and batches."""
    parser.add_argument(
        "--run",
        dest="run_code",
        action="store_const",
        const=True,
        help="also run tests and scripts in the sandbox, as [run] says",
    )
    add_pace_options(parser)
    scale = parser.add_argument_group("large sets")
    scale.add_argument("--shard", type=_shard, metavar="I/N", help="judge the Ith of N parts, from 1")
    scale.add_argument(
        "--export-requests", type=Path, metavar="FILE", help="write unanswered requests as an OpenAI batch"
    )
    scale.add_argument(
        "--import-replies", action="append", metavar="FILE", help="take in a batch's output; may be repeated"
    )


def run_options(arguments: Namespace) -> "RunOptions":
    """Gather the options that `add_run_options` and `add_judge_options` declared."""
    from judge_hook.harness.results import Shard
    from judge_hook.harness.running import RunOptions

    return RunOptions(
        judging=options_from(arguments),
        shard=Shard(*arguments.shard) if arguments.shard else None,
        concurrency=arguments.concurrency,
        per_minute=arguments.rpm,
        export_requests=arguments.export_requests,
        import_replies=arguments.import_replies or (),
        runs_code=bool(arguments.run_code),
    )


def refuse(arguments: Namespace, names: Sequence[str], why: str) -> None:
    """Raise JudgeError if one of these options was given."""
    for name in names:
        if getattr(arguments, name) is not None:
            raise JudgeError(f"--{name.removesuffix('_code').replace('_', '-')} {why}")


def refuse_beside_merge(arguments: Namespace, own_names: Sequence[str]) -> None:
    """Raise JudgeError if `--merge` was given with an option for judging, or with one of `own_names`."""
    if arguments.merge:
        refuse(arguments, (*_JUDGING, *own_names), "has no meaning with --merge, which judges nothing")


def show_waiting(batch: "Batch", arguments: Namespace) -> int:
    """Say how far a batch has come, and return the exit code."""
    from judge_hook.harness.formats.batch import waiting_json, waiting_text

    if arguments.format == "json":
        print(waiting_json(batch))
    else:
        stream = sys.stdout if arguments.format == "text" else sys.stderr
        print(waiting_text(batch, arguments.export_requests), file=stream)
    return NOT_FINISHED


def number(kind: type[float] | type[int], least: float, most: float = math.inf) -> Callable[[str], float]:
    """Make an argument type for a number within bounds."""

    def number(text: str) -> float:  # argparse's error quotes this name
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
