import math
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from judge_hook.cli.options import add_judge_options, options_from
from judge_hook.core.errors import JudgeError
from judge_hook.core.text import plural, printable
from judge_hook.harness.formats import BY_SUFFIX, render
from judge_hook.render.console import LiveProgress, wants_color

if TYPE_CHECKING:
    from judge_hook.core.progress import Progress
    from judge_hook.harness.batch import Batch
    from judge_hook.harness.results import Report

WAITING = 2
_GATE = ("baseline", "min_pass_rate", "max_bad_accepted", "max_good_rejected")
_OF_BASELINE = ("max_regressions", "max_score_drop")
_OF_CASES = ("shard", "export_requests", "import_replies", "repositories", "model", "rubric", "config")


def add_arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("cases", nargs="?", metavar="CASES.jsonl", help="a case a line; - is standard input")
    source.add_argument(
        "--merge", nargs="+", type=Path, metavar="REPORT", help="join a run's shards, or show a saved run"
    )
    parser.add_argument("--repositories", metavar="DIR", help="holds the repositories that cases name")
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
    group = parser.add_argument_group("rate limits, for each model")
    group.add_argument(
        "--concurrency", type=_number(int, 1, 512), metavar="N", help="requests at once (default: 8)"
    )
    group.add_argument("--rpm", type=_number(float, 0.1), metavar="N", help="requests a minute")


def run(arguments: Namespace) -> int:
    from judge_hook.harness.baseline import compare, load_baseline
    from judge_hook.harness.stored import merge
    from judge_hook.harness.thresholds import EXIT_CODES, Thresholds, settle

    _check_options(arguments)
    baseline = load_baseline(arguments.baseline) if arguments.baseline else None
    with LiveProgress() as progress:
        report = merge(arguments.merge) if arguments.merge else _judge(arguments, progress)
    if isinstance(report, tuple):
        _show_waiting(report, arguments)
        return WAITING
    thresholds = Thresholds(*(getattr(arguments, name) for name in Thresholds._fields))
    report = settle(compare(report, baseline) if baseline else report, thresholds)
    for path in arguments.output:
        with _sparing_a_baseline(path, report).open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(render(BY_SUFFIX[path.suffix.lower()], report))
    sys.stdout.writelines(render(arguments.format, report, wants_color(sys.stdout)))
    return EXIT_CODES[report.status]


def _sparing_a_baseline(path: Path, report: "Report") -> Path:
    from judge_hook.harness.baseline import load_baseline

    if report.status not in ("incomplete", "advisory") or path.suffix.lower() != ".json":
        return path
    try:
        load_baseline(path)
    except JudgeError:
        return path
    beside = path.with_suffix(f".{report.status}.json")
    print(printable(f"judge: {path} is kept; this {report.status} run is in {beside}"), file=sys.stderr)
    return beside


def _judge(arguments: Namespace, progress: "Progress") -> "Report | Batch":
    from judge_hook.harness.batch import finished_batch, run_batch
    from judge_hook.harness.cases import CaseFile
    from judge_hook.harness.plan import Plan
    from judge_hook.harness.replies import import_replies
    from judge_hook.harness.results import Shard
    from judge_hook.harness.run import DEFAULT_CONCURRENCY, run_live
    from judge_hook.setup import find_repository, setup_from

    setup = setup_from(options_from(arguments), find_repository(), progress)
    progress.status("reading the cases")
    shard = Shard(*arguments.shard) if arguments.shard else None
    plan = Plan(CaseFile(arguments.cases, arguments.repositories), setup, shard)
    for path in arguments.import_replies or ():
        new, known, unanswered = import_replies(path, setup)
        progress.say(f"{path}: {new:,} new, {known:,} known already, {unanswered:,} not run by the engine")
    if arguments.export_requests or arguments.import_replies:
        batch = run_batch(plan, arguments.export_requests)
        return batch.report or batch
    if report := finished_batch(plan):
        progress.say("a batch has just finished this run, so this is its report; --no-cache asks anew")
        return report
    return run_live(plan, arguments.concurrency or DEFAULT_CONCURRENCY, arguments.rpm)


def _show_waiting(batch: "Batch", arguments: Namespace) -> None:
    import json

    if arguments.format == "json":
        counts = {name: value for name, value in batch._asdict().items() if name != "report"}
        print(json.dumps({"schema_version": 1, "kind": "batch", "status": "waiting"} | counts, indent=2))
        return
    text = f"{plural(batch.waiting, 'request')} still unanswered; write them out with --export-requests FILE"
    if batch.written:
        later = f" ({batch.waiting - batch.written:,} more follow)" if batch.waiting > batch.written else ""
        wrote = f"wrote {plural(batch.written, 'request')} for {batch.model} to {arguments.export_requests}"
        text = f"{wrote}{later}; run them, and pass the engine's output to --import-replies"
    print(printable(f"judge: {text}"), file=sys.stdout if arguments.format == "text" else sys.stderr)


def _check_options(arguments: Namespace) -> None:
    """Before a model is paid."""
    for applies, names, why in (
        (arguments.shard, _GATE + _OF_BASELINE, "cannot judge one shard; give it to --merge"),
        (arguments.merge, _OF_CASES, "has no meaning with --merge, which judges nothing"),
        (not arguments.baseline, _OF_BASELINE, "needs --baseline"),
    ):
        for name in names:
            if applies and getattr(arguments, name) is not None:
                raise JudgeError(f"--{name.replace('_', '-')} {why}")
    read = [arguments.cases, arguments.baseline, *(arguments.merge or ()), *(arguments.import_replies or ())]
    taken = {Path(path).resolve() for path in read if path}
    for path in filter(None, [*arguments.output, arguments.export_requests]):
        if path.resolve() in taken:
            raise JudgeError(f"{path} is named twice, and would be overwritten")
        if path.is_dir() or not path.parent.is_dir():
            raise JudgeError(f"cannot write {path}: it must be a file in a folder that exists")
        taken.add(path.resolve())


def _number(kind: type[float] | type[int], least: float, most: float = math.inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            bounds = f"from {least} to {most}" if most < math.inf else f"at least {least}"
            raise ArgumentTypeError(f"must be {bounds}")
        return value

    return number


def _shard(text: str) -> tuple[int, int]:
    if not (parts := re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)) or not 1 <= int(parts[1]) <= int(parts[2]):
        raise ArgumentTypeError("must be I/N with I from 1 to N, such as 1/4")
    return int(parts[1]), int(parts[2])


def _report_path(text: str) -> Path:
    if Path(text).suffix.lower() not in BY_SUFFIX:
        raise ArgumentTypeError(f"the name must end in one of {', '.join(BY_SUFFIX)}")
    return Path(text)
