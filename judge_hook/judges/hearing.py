"""Have the judges review a whole change: split it into chunks, and judge those in parallel."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from judge_hook.core.change import TOO_LARGE, Change, Files
from judge_hook.core.reasons import Reason
from judge_hook.core.records import Case, ChangeCase, Finding, Round, Usage
from judge_hook.core.threads import run_all
from judge_hook.decisions.telling import NOTHING_DECIDED, Decided
from judge_hook.evidence.scripts import AwaitTests, ScriptRunner, SuiteNews
from judge_hook.judges.brief import has_task
from judge_hook.judges.briefing import briefs_for
from judge_hook.judges.fitting import Budget, fit
from judge_hook.judges.panel import Panel
from judge_hook.judges.protocol import conclusion
from judge_hook.judges.rounds import hear_chunk, hear_whole
from judge_hook.providers.base import NoModel
from judge_hook.tasks.documents import with_documents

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


class Evidence(NamedTuple):
    """What the judges can draw on besides the task and the repository."""

    findings: Sequence[Finding] = ()
    decided: Decided = NOTHING_DECIDED
    tests: AwaitTests = SuiteNews
    runner: ScriptRunner | None = None


def hear(
    case: Case,
    change: Change,
    panel: Panel,
    policy: Files,
    evidence: Evidence,
    shadow_paths: Collection[str] = (),
) -> Hearing:
    """Ask the judges about a change, if there is a model and something to read.

    What they find in `shadow_paths` does not count against the change's other files.
    """
    if panel.config.rules_only or not (change.judged or _has_too_large_file(change)):
        return without_judges(change)
    panel = panel.for_one_change()
    try:
        max_chars = panel.chunk_chars()
    except NoModel as missing:
        return Hearing(obstacle=Reason.NO_MODEL, notes=[str(missing)])
    if len(case.input) + len(case.acceptance) > MAX_TASK_CHARS:
        return _too_large(change, f"the task is longer than {MAX_TASK_CHARS:,} characters")
    notes: list[str] = []
    if isinstance(case, ChangeCase):
        case, notes = with_documents(case, policy, panel.config.exclude, min(max_chars, MAX_TASK_CHARS))

    def hear_all(case: Case, change: Change) -> Hearing:
        hear_cut = partial(_hear_chunks, case, change, panel, policy, evidence)
        hearing = hear_cut(panel.chunk_chars())
        if _needs_smaller_chunks(hearing):
            return _with_usage_of(hearing, hear_cut(panel.chunk_chars()))
        return hearing

    hearing = hear_all(case, change)
    if shadow_paths:
        hearing = _for_enforced_files(hearing, case, change, shadow_paths, hear_all)
    budget_notes = panel.allowance.notes if panel.allowance else []
    hearing = hearing._replace(notes=[*notes, *hearing.notes, *panel.notes, *budget_notes])
    return _in_view_of_documents(hearing, case) if isinstance(case, ChangeCase) else hearing


def _for_enforced_files(
    whole: Hearing,
    case: Case,
    change: Change,
    shadow_paths: Collection[str],
    hear_all: Callable[[Case, Change], Hearing],
) -> Hearing:
    """Adjust the judges' result so that files in shadow mode do not count against the enforced ones.

    If the judges object only to files in shadow mode, the enforced files need an accept of their own.
    """
    from judge_hook.judges import shadow

    too_large = [path for path, why in whole.unread.items() if why == TOO_LARGE]
    if whole.rounds and too_large and all(path in shadow_paths for path in too_large):
        whole = whole._replace(obstacle=None)
    softened = whole._replace(rounds=shadow.softened(whole.rounds, shadow_paths))
    if not shadow.rests_on_shadow_alone(whole.rounds, shadow_paths):
        return softened
    part = hear_all(*shadow.enforced_part(case, change, shadow_paths))
    note = "the judges objected only to files in shadow mode, so the verdict is that of the other files"
    if not part.rounds:
        return softened._replace(obstacle=part.obstacle, notes=[*whole.notes, note])
    rounds = shadow.with_remarks_of(whole.rounds, part.rounds, shadow_paths)
    return Hearing(rounds, {**whole.unread, **part.unread}, part.obstacle, [*whole.notes, note])


def _in_view_of_documents(hearing: Hearing, case: ChangeCase) -> Hearing:
    """Adjust the judges' result for the plans and tickets that the task names.

    An unread one rules out an accept. If a ticket was read, the judges' own words are not posted.
    """
    if case.unread_documents and hearing.rounds and hearing.obstacle != Reason.TOO_LARGE:
        hearing = hearing._replace(obstacle=Reason.TASK_UNREAD)
    if not case.is_posted or all(document.kind != "ticket" for document in case.documents):
        return hearing
    from judge_hook.judges.withholding import NOTE, without_words

    return hearing._replace(rounds=list(map(without_words, hearing.rounds)), notes=[*hearing.notes, NOTE])


def _needs_smaller_chunks(hearing: Hearing) -> bool:
    """Whether to retry with smaller chunks: one was too large for a fallback model, and none was rejected."""
    if not any(round_.fault and round_.fault.code == "too_large" for round_ in hearing.rounds):
        return False
    return all(conclusion(rounds).verdict != "reject" for rounds in hearing.rounds_by_chunk())


def _with_usage_of(abandoned: Hearing, hearing: Hearing) -> Hearing:
    """Add an abandoned attempt's usage to the result of its retry, since those calls were paid for."""
    if not hearing.rounds:
        return abandoned
    first = hearing.rounds[0]
    first.usage = Usage.total(round_.usage for round_ in (first, *abandoned.rounds))
    return hearing


def without_judges(change: Change) -> Hearing:
    """Return the result for a change that no judge is asked about, with the reason why."""
    if not change.files:
        return Hearing(obstacle=Reason.NO_CHANGE)
    if _has_too_large_file(change):
        return Hearing(obstacle=Reason.TOO_LARGE, notes=["part of the change is too large for the rules"])
    return Hearing(obstacle=Reason.RULES_ONLY)


def _has_too_large_file(change: Change) -> bool:
    return any(file.skipped == TOO_LARGE for file in change.files)


def _hear_chunks(
    case: Case, change: Change, panel: Panel, policy: Files, evidence: Evidence, max_chars: int
) -> Hearing:
    panel = replace(panel, cut_for=max_chars)
    fitted = fit(change, Budget(panel.config.max_chunks, max_chars))
    chunks, unread = fitted.chunks, dict(fitted.unread)
    obstacle = Reason.TOO_LARGE if fitted.is_too_large else None
    if not chunks:
        return Hearing(unread=unread, obstacle=obstacle or Reason.RULES_ONLY, notes=fitted.notes)

    briefs = briefs_for(
        case,
        fitted.as_told(change),
        chunks,
        evidence.findings,
        panel.config,
        policy,
        max_chars,
        evidence.runner,
    )
    briefs = [brief._replace(decided=evidence.decided) for brief in briefs]
    hearings = [partial(hear_chunk, brief, panel, evidence.tests) for brief in briefs]
    if len(chunks) > 1:
        hearings.append(partial(hear_whole, briefs[0], fitted.excerpts, panel, max_chars, evidence.tests))
    heard = run_all(lambda hearing: hearing(), hearings)

    notes = [] if has_task(case) else ["no task was found, so the change was judged on its own terms"]
    notes += fitted.notes
    notes += [note for brief in briefs for note in brief.guidance_notes]
    for chunk, rounds in zip(chunks, heard, strict=False):
        if fault := rounds[0].fault:
            why = "the budget was spent" if fault.code == "budget_spent" else "no valid reply"
            unread |= {excerpt.path: why for excerpt in chunk}
    return Hearing([round_ for rounds in heard for round_ in rounds], unread, obstacle, notes)


def _too_large(change: Change, note: str) -> Hearing:
    unread = {file.path: TOO_LARGE for file in change.files}
    return Hearing(unread=unread, obstacle=Reason.TOO_LARGE, notes=[note])
