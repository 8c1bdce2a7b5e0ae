"""The `mark` command: sample verdicts for a person to review, and record whether one was right."""

import shlex
from itertools import chain, islice
from pathlib import Path

from judge_hook.audit.history import lines
from judge_hook.audit.history.finding import run_with_id
from judge_hook.audit.history.listing import as_text, rows_of
from judge_hook.audit.history.search import PastRuns, backtested_runs, distinct_outcomes, gated_runs
from judge_hook.audit.history.showing import Shown, render
from judge_hook.audit.report.agreement import counted_for_enforcement
from judge_hook.audit.report.entries import NOT_VERDICTS, OutcomeLine, Run, latest
from judge_hook.audit.sources import Sources
from judge_hook.core.agent_shell import confirm_person, require_terminal
from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import own_command
from judge_hook.core.records import Mark, Outcome
from judge_hook.core.text import UTF8, encoding_of, printable
from judge_hook.git.identity import person
from judge_hook.store.log import Log

SAMPLE_SIZE = 10
RUNS_TO_DRAW_FROM = 1000


def check_appendable(path: Path) -> None:
    """Raise JudgeError unless a mark can be added to this log."""
    if not path.is_file():
        raise JudgeError(f"--log takes one log file, and {path} is none")
    with path.open("rb") as file:
        if encoding_of(file.read(4)) != UTF8:
            raise JudgeError(f"{path} is in UTF-16, where a mark would be lost; save it as UTF-8")


def mark(sources: Sources, run_id: str | None, is_right: bool, reason: str) -> str:
    """Record whether a person finds a run's verdict right, and return the message to show them.

    With no `run_id`, the last verdict is marked.
    """
    require_terminal("mark a verdict")
    outcome = _chosen(gated_runs(sources), sources, run_id)
    if outcome.verdict == "escalate":
        raise JudgeError(
            f"run {outcome.run_id} escalated, so it is neither right nor wrong; `override` decides it"
        )
    should_accept = (outcome.verdict == "accept") == is_right
    confirm_person("mark a verdict")
    entry = Mark(
        run_id=outcome.run_id,
        task_id=outcome.task_id,
        who=person(sources.repository),
        verdict="accept" if should_accept else "reject",
        reason=reason.strip(),
        digest=outcome.digest,
    )
    named = sources.named[0] if sources.named else None
    log = Log(named.parent, named.name) if named else sources.own_log
    log.append([entry])
    view = "right" if is_right else "wrong"
    return printable(f"judge: the {outcome.verdict} of {entry.task_id} (run {entry.run_id}) is marked {view}")


def present(sources: Sources, run_id: str, color: bool) -> str:
    """Write out the run that a person is about to review."""
    past = gated_runs(sources)
    (row,) = rows_of([_chosen(past, sources, run_id)], past, sources.repository)
    return render(Shown(row), "text", color)


def suggest(sources: Sources, color: bool) -> str:
    """List a fair sample of the recent verdicts that nobody has reviewed."""
    past = gated_runs(sources)
    newest_first = chain(past.outcome_lines(), backtested_runs(sources).outcome_lines())
    recent = list(islice(newest_first, RUNS_TO_DRAW_FROM))
    runs = _own_verdicts(recent)
    if not runs:
        raise JudgeError(_nothing_judged(sources))
    reviewed = past.reviewed_digests()
    counted = latest(counted_for_enforcement(runs))
    waiting = [run for run in counted if run.verdict != "escalate" and run.digest not in reviewed]
    among = f" among the last {RUNS_TO_DRAW_FROM:,} runs" if len(recent) == RUNS_TO_DRAW_FROM else ""
    if not waiting:
        return f"judge: every accept and reject of the current judges{among} has been reviewed"

    # A digest is a hash, so its order is a draw that nobody chose, and the same one when asked again.
    drawn = sorted(waiting, key=lambda run: run.digest)[:SAMPLE_SIZE]
    outcomes = list(distinct_outcomes(recent[run.lines[0]] for run in drawn))
    options = _options_to_repeat(sources)
    return "\n".join(
        [
            f"judge: {len(waiting):,} to review{among}; these are drawn at random",
            as_text(rows_of(outcomes, past, sources.repository), color),
            printable(f"See one:  {own_command()} mark {options}"),
            printable(f"Mark it:  {own_command()} mark right {options}  (or wrong)"),
        ]
    )


def _own_verdicts(newest_first: list[bytes]) -> list[Run]:
    """Parse the runs in which Judge itself gave a verdict, the oldest first.

    Each run's `lines` holds its index in `newest_first`.
    """
    runs = []
    for index, line in enumerate(newest_first):
        entry = lines.parse(OutcomeLine, line)
        if entry and not entry.override and NOT_VERDICTS.isdisjoint(entry.reasons):
            runs.append(entry.run(Path(), index))
    return runs[::-1]


def _chosen(past: PastRuns, sources: Sources, run_id: str | None) -> Outcome:
    if run_id is None:
        last = next(filter(_is_own_verdict, distinct_outcomes(past.outcome_lines())), None)
        if not last:
            raise JudgeError(_nothing_judged(sources))
        return last
    outcome = run_with_id(past, run_id) or run_with_id(backtested_runs(sources), run_id)
    if not outcome or not _is_own_verdict(outcome):
        raise JudgeError(f"the gate gave no verdict in a run {run_id}; for the Action's runs, add --github")
    return outcome


def _is_own_verdict(outcome: Outcome) -> bool:
    return not outcome.override and NOT_VERDICTS.isdisjoint(outcome.reasons)


def _nothing_judged(sources: Sources) -> str:
    return "nothing was judged in that time" if sources.since else "nothing was judged yet"


def _options_to_repeat(sources: Sources) -> str:
    words = ["--github"] if sources.github else []
    for path in sources.named:
        words += ["--log", str(path)]
    return shlex.join([*words, "--run-id", "ID"])
