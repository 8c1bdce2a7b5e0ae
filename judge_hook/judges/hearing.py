"""Put a whole change before the panel: cut it, and hear the chunks in parallel."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from judge_hook.core.change import TOO_LARGE, Change, Files
from judge_hook.core.reasons import Reason
from judge_hook.core.records import Case, Finding, Round
from judge_hook.core.threads import run_all
from judge_hook.evidence.scripts import ScriptRunner
from judge_hook.judges.brief import has_task
from judge_hook.judges.briefing import briefs_for
from judge_hook.judges.fitting import Budget, fit
from judge_hook.judges.panel import Panel
from judge_hook.judges.rounds import hear_chunk, hear_whole
from judge_hook.providers.base import NoModel

MAX_TASK_CHARS = 100_000


class Hearing(NamedTuple):
    """What the judges said about a change, and what they did not read."""

    rounds: Sequence[Round] = ()
    unread: Mapping[str, str] = {}  # why, by path
    obstacle: Reason | None = None  # why some or all of the change got no judge
    notes: Sequence[str] = ()

    def rounds_by_chunk(self) -> list[list[Round]]:
        """Each chunk's rounds, in order."""
        chunks: dict[int, list[Round]] = {}
        for round_ in self.rounds:
            chunks.setdefault(round_.chunk, []).append(round_)
        return list(chunks.values())


def hear(
    case: Case,
    change: Change,
    findings: Sequence[Finding],
    panel: Panel,
    policy: Files,
    runner: ScriptRunner | None = None,
) -> Hearing:
    """Ask the judges about a change, if there is a model and something to read."""
    if panel.config.rules_only or not (change.judged or _has_too_large_file(change)):
        return without_judges(change)
    try:
        max_chars = panel.chunk_chars()
    except NoModel as missing:
        return Hearing(obstacle=Reason.NO_MODEL, notes=[str(missing)])
    if len(case.input) + len(case.acceptance) > MAX_TASK_CHARS:
        return _too_large(change, f"the task is longer than {MAX_TASK_CHARS:,} characters")
    return _hear_chunks(case, change, findings, panel, policy, max_chars, runner)


def without_judges(change: Change) -> Hearing:
    """The hearing of a change that only the rules read."""
    if not change.files:
        return Hearing(obstacle=Reason.NO_CHANGE)
    if _has_too_large_file(change):
        return Hearing(obstacle=Reason.TOO_LARGE, notes=["part of the change is too large for the rules"])
    return Hearing(obstacle=Reason.RULES_ONLY)


def _has_too_large_file(change: Change) -> bool:
    return any(file.skipped == TOO_LARGE for file in change.files)


def _hear_chunks(
    case: Case,
    change: Change,
    findings: Sequence[Finding],
    panel: Panel,
    policy: Files,
    max_chars: int,
    runner: ScriptRunner | None,
) -> Hearing:
    fitted = fit(change, Budget(panel.config.max_chunks, max_chars))
    chunks, unread = fitted.chunks, dict(fitted.unread)
    obstacle = Reason.TOO_LARGE if fitted.is_too_large else None
    if not chunks:
        return Hearing(unread=unread, obstacle=obstacle or Reason.RULES_ONLY, notes=fitted.notes)

    briefs = briefs_for(
        case, fitted.as_told(change), chunks, findings, panel.config, policy, max_chars, runner
    )
    hearings = [partial(hear_chunk, brief, panel) for brief in briefs]
    if len(chunks) > 1:
        hearings.append(partial(hear_whole, briefs[0], fitted.excerpts, panel, max_chars))
    heard = run_all(lambda hearing: hearing(), hearings)

    notes = [] if has_task(case) else ["no task was found, so the change was judged on its own terms"]
    notes += fitted.notes
    for chunk, rounds in zip(chunks, heard, strict=False):
        if rounds[0].fault:
            unread |= {excerpt.path: "no valid reply" for excerpt in chunk}
    return Hearing([round_ for rounds in heard for round_ in rounds], unread, obstacle, notes)


def _too_large(change: Change, note: str) -> Hearing:
    unread = {file.path: TOO_LARGE for file in change.files}
    return Hearing(unread=unread, obstacle=Reason.TOO_LARGE, notes=[note])
