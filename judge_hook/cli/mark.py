from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from judge_hook.cli.report import add_log_options, read_logs
from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import own_command
from judge_hook.core.text import UTF8, encoding_of, printable

if TYPE_CHECKING:
    from judge_hook.audit.report.entries import Run

SAMPLE_SIZE = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "view", nargs="?", choices=("right", "wrong"), help="without it: show --run-id, or verdicts to review"
    )
    parser.add_argument("--run-id", metavar="ID", help="default: the last judged change")
    parser.add_argument("--reason", default="", metavar="TEXT", help="why; it goes into the log")
    parser.add_argument("--log", type=Path, metavar="PATH", help="the log to read and to add the mark to")
    add_log_options(parser)
    parser.epilog = "A mark counts in `report` and decides nothing; `override` decides."


def run(arguments: Namespace) -> int:
    from judge_hook.render.terminal import Terminal

    if arguments.log:
        _check_appendable(arguments.log)
    logs, _ = read_logs([arguments.log] if arguments.log else [], arguments)
    if not (runs := [run for run in logs.runs if not run.overridden]):
        raise JudgeError("nothing was judged yet" + " in that time" * bool(arguments.since))
    if arguments.view:
        _mark(_chosen(runs, arguments.run_id), arguments)
    elif arguments.run_id:
        chosen = _chosen(runs, arguments.run_id)
        outcome = logs.outcomes([chosen.run_id]).get(chosen.run_id)
        print(_line(chosen))
        if outcome:
            print(Terminal().render(outcome))
            if outcome.base and outcome.head:
                print(printable(f"The change: git diff {outcome.base[:12]} {outcome.head[:12]}"))
    else:
        _suggest(runs, {decision.digest for decision in logs.decisions}, arguments)
    return 0


def _check_appendable(path: Path) -> None:
    if not path.is_file():
        raise JudgeError(f"--log takes one log file, and {path} is none")
    with path.open("rb") as file:
        if encoding_of(file.read(4)) != UTF8:
            raise JudgeError(f"{path} is in UTF-16, where a mark would be lost; save it as UTF-8")


def _chosen(runs: list["Run"], run_id: str | None) -> "Run":
    if run_id is None:
        return runs[-1]
    if len(found := [run for run in runs if run.run_id.startswith(run_id)]) > 1:
        raise JudgeError(f"{len(found):,} runs start with {run_id!r}; give more of the id")
    if not found:
        raise JudgeError(f"the gate gave no verdict in a run {run_id}; for the Action's runs, add --github")
    return found[0]


def _mark(run: "Run", arguments: Namespace) -> None:
    from judge_hook.core.records import Mark
    from judge_hook.git.identity import person
    from judge_hook.setup import find_repository, store_folder
    from judge_hook.store.log import Log

    if run.verdict == "escalate":
        raise JudgeError(
            f"run {run.run_id} escalated, so it is neither right nor wrong; `override` decides it"
        )
    repository = find_repository()
    mark = Mark(
        run_id=run.run_id,
        task_id=run.task_id,
        who=person(repository),
        verdict="accept" if (run.verdict == "accept") == (arguments.view == "right") else "reject",
        reason=arguments.reason.strip(),
        digest=run.digest,
    )
    log = Log(arguments.log.parent, arguments.log.name) if arguments.log else Log(store_folder(repository))
    log.append([mark])
    print(
        printable(f"judge: the {run.verdict} of {mark.task_id} (run {run.run_id}) is marked {arguments.view}")
    )


def _suggest(runs: list["Run"], reviewed: set[str], arguments: Namespace) -> None:
    """A digest is a hash, so its order is a draw that nobody chose, and the same one when asked again."""
    import shlex

    from judge_hook.audit.report.agreement import counted_for_enforcement
    from judge_hook.audit.report.tallies import latest

    waiting = [run for run in latest(counted_for_enforcement(runs)) if run.digest not in reviewed]
    drawn = sorted((run for run in waiting if run.verdict != "escalate"), key=lambda run: run.digest)
    if not drawn:
        print("judge: every accept and reject of the current judges has been reviewed")
        return
    print(f"judge: {len(drawn):,} to review; these are drawn at random")
    for run in drawn[:SAMPLE_SIZE]:
        print(_line(run))
    where = ["--github"] * arguments.github + (["--log", str(arguments.log)] if arguments.log else [])
    ending = shlex.join([*where, "--run-id", "ID"])
    print(printable(f"See one:  {own_command()} mark {ending}"))
    print(printable(f"Mark it:  {own_command()} mark right {ending}  (or wrong)"))


def _line(run: "Run") -> str:
    from judge_hook.audit.report.summary import Listed

    listed = Listed.of(run)
    day = f"{listed.timestamp:%Y-%m-%d}" if listed.timestamp else "no date"
    return printable(
        f"  run {listed.run_id}  {day}  {run.verdict}  {listed.task_id}  {', '.join(listed.reasons)}"
    ).rstrip()
