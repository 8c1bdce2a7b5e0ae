"""What this clone's log knows about a change: people's decisions, and earlier verdicts on the same work."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from judge_hook.core.change import Change
from judge_hook.core.hashing import hash_of
from judge_hook.core.records import (
    Case,
    ChangeCase,
    Outcome,
    Override,
    Provenance,
    Usage,
    Waiver,
    new_run_id,
    now,
)
from judge_hook.core.text import one_line
from judge_hook.decide import History
from judge_hook.decisions.matching import accepted_defects, in_force, is_all_accepted
from judge_hook.judges.chunks import excerpt_of
from judge_hook.judges.quotes import locate
from judge_hook.screening import Screening
from judge_hook.setup import Setup
from judge_hook.store.log import LogSearch

_MOST_ATTEMPTS = 20
_NOT_ASKED_AGAIN = "the judges have rejected the same diff before, so they were not asked again"


def local_history(screening: Screening, setup: Setup) -> History:
    """Read the history of a change from the log."""
    case, change = screening.case, screening.change
    dismissed = case.dismissed if isinstance(case, ChangeCase) else frozenset()
    secrets = [
        one.fingerprint for one in screening.findings if one.is_secret_block and one.id not in dismissed
    ]
    if not (change.files or secrets):  # all empty changes have the same digest
        return History(dismissed=dismissed)
    with setup.log.searched() as log:
        decision = log.override(screening.digest, secrets)
        if decision:
            return History(decision=decision, dismissed=dismissed)
        # All plain answers stand in one made-up file, so one's lines say nothing about another's.
        paths = {path for file in change.files for path in (file.path, file.old_path) if not change.is_answer}
        waivers = in_force(_waivers(log.decisions_about(paths)), screening.locators)
        history = History(
            dismissed=dismissed,
            waivers=[*screening.decided.waivers, *waivers],
            last_attempt=_last_attempt(_branch_of(case), setup, log) if setup.run_config else None,
        )
        reject = _last_reject(screening.digest, log)
    return _with_reject(history, reject, screening, setup) if reject else history


def provenance_of(screening: Screening, setup: Setup) -> Provenance:
    """Describe a run for the log, with all that a later run must know to keep its verdict."""
    provenance = setup.provenance(screening.change)
    provenance.branch = _branch_of(screening.case)
    provenance.task = _task_id(screening.case)
    provenance.layout = _layout_id(screening.change)
    return provenance


def _branch_of(case: Case) -> str:
    return case.branch if isinstance(case, ChangeCase) else ""


def _task_id(case: Case) -> str:
    """A hash of the task that a user gave. It is empty if there are only the author's own words."""
    text = "" if isinstance(case, ChangeCase) and case.task_is_claim else case.input
    return hash_of(text, case.acceptance)[:16] if text or case.acceptance else ""


def _layout_id(change: Change) -> str:
    """A hash of the changed lines with those around them. The digest does not say where a line goes."""
    return hash_of([hunk.rows for file in change.judged for hunk in file.hunks])[:16]


def _waivers(decisions: Sequence[Override]) -> list[Waiver]:
    """The waivers that these decisions grant and no later reject revokes. `decisions` is newest first."""
    waivers: list[Waiver] = []
    for decision in reversed(decisions):
        if decision.verdict == "accept":
            waivers += decision.waivers
        else:
            taken_back = {waiver.key for waiver in decision.waivers}
            waivers = [waiver for waiver in waivers if waiver.key not in taken_back]
    return waivers


def _last_attempt(branch: str, setup: Setup, log: LogSearch) -> Outcome | None:
    """The branch's last verdict that got past the rules, unless a person has accepted that or later work."""
    for outcome in islice(log.outcomes_on_branch(branch), _MOST_ATTEMPTS if branch else 0):
        if branch == "HEAD" and outcome.provenance and outcome.provenance.worktree != setup.worktree:
            continue
        decision = log.override(outcome.digest)
        if decision and decision.verdict == "accept":
            return None
        if outcome.rounds or outcome.verdict == "accept":
            return outcome
    return None


def _last_reject(digest: str, log: LogSearch) -> Outcome | None:
    """The judges' reject of this diff in a hook, unless a hook has accepted it since.

    What `check` says does not count, since it tries out settings and tasks.
    """
    for outcome in log.outcomes_of_diff(digest):
        if not outcome.provenance or not outcome.provenance.in_hook or outcome.override:
            continue
        if outcome.rejected_by_judges:
            return outcome
        if outcome.verdict == "accept":
            return None
    return None


def _with_reject(history: History, reject: Outcome, screening: Screening, setup: Setup) -> History:
    """Add an earlier reject of the same diff to the history.

    Its verdict is reused, unless something has changed (see `_has_news`): the judges are then asked again.
    """
    moved = at_new_lines(reject, screening.change)
    models = [round_.model for round_ in reject.rounds if round_.verdict]
    if is_all_accepted(moved, history.waivers) or setup.calibrations.standing(models).drifting:
        return history
    said = f"the judges rejected the same diff in run {reject.run_id}"
    if not setup.in_hook:
        return replace(history, notes=[f"{said}, and that still holds in a hook"])
    if _has_news(reject, screening, setup) or any(accepted_defects(moved, history.waivers)):
        defects = [one_line(f"{one.location} {one.issue}", 200) for one in moved.defects()[:1]]
        note = ": ".join([said, *defects])
        return replace(history, rejected_before=True, standing_reject=_as_new_run(moved), notes=[note])
    return replace(history, remembered=_as_new_run(moved), notes=[_NOT_ASKED_AGAIN])


def _has_news(reject: Outcome, screening: Screening, setup: Setup) -> bool:
    """Whether the settings, the user's task or the places of the changed lines differ from the reject's."""
    then, present = reject.provenance, provenance_of(screening, setup)
    if not then or (then.settings, then.layout) != (present.settings, present.layout):
        return True
    return present.task not in ("", then.task)


def _as_new_run(earlier: Outcome) -> Outcome:
    """Copy an earlier outcome with a new run id and timestamp, and with zero usage."""
    fresh = {"run_id": new_run_id(), "timestamp": now()}
    rounds = [round_.model_copy(update=fresh | {"usage": Usage()}) for round_ in earlier.rounds]
    return earlier.model_copy(update=fresh | {"rounds": rounds, "usage": Usage()})


def at_new_lines(outcome: Outcome, change: Change) -> Outcome:
    """Copy an earlier outcome with its defects located in this change, since a rebase moves lines."""
    moved = outcome.model_copy(deep=True)
    for round_ in moved.rounds:
        for index, defect in enumerate(round_.improvements):
            excerpts = [excerpt_of(file) for file in change.files if file.path == defect.path]
            round_.improvements[index] = locate(defect, excerpts, "")
    return moved
