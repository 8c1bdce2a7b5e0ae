"""The pipeline: the rules, then the judges, then `decide`. Every interface goes through it.

`judge` does it all with the history in the local log. A caller that keeps its own history,
such as the Action or `eval`, calls `screening.screen` and then `conclude`, and logs the outcome itself.
"""

import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from judge_hook.core.change import Change
from judge_hook.core.reasons import Reason
from judge_hook.core.records import (
    Case,
    ChangeCase,
    Coverage,
    Finding,
    Outcome,
    Round,
    Skipped,
    Usage,
    Waiver,
)
from judge_hook.decide import History, Ruling, decide, needs_judges
from judge_hook.decisions.matching import waivers_used
from judge_hook.decisions.waivers import add_locators, notes_on_waivers
from judge_hook.history import local_history, provenance_of
from judge_hook.judges.hearing import Evidence, Hearing, hear, without_judges
from judge_hook.runs import ChangeRuns
from judge_hook.screening import Screening, screen, subject_of
from judge_hook.setup import Setup, find_repository, load_setup
from judge_hook.store.calibration import Calibrations, Standing

# The fields in which a remembered outcome still tells of the run that judged it.
_OF_ITS_RUN = ("run_id", "timestamp", "coverage", "usage", "judge_prompt_version", "rubric_version")


def judge(
    case: Case,
    setup: Setup | None = None,
    *,
    model: str | None = None,
    rubric: str | None = None,
    config: str | Path | None = None,
    cache: bool = True,
) -> Outcome:
    """Judge one case and log the outcome.

    Without a `setup`, settings come from the keywords, the environment and the current repository.
    Raises JudgeError if Judge cannot run. A model's fault is an outcome, not an error.
    """
    if not setup:
        flags = {"model": model, "rubric": rubric}
        setup = load_setup(find_repository(), config_path=config, flags=flags, cache=cache)
    setup.log.check_writable()  # before a model is paid
    screening = screen(case, setup)
    outcome = conclude(screening, setup, local_history(screening, setup), setup.calibrations)
    change = screening.change
    outcome.provenance = provenance_of(screening, setup)
    if change.files or change.commits or outcome.findings:
        setup.log.append([*outcome.rounds, outcome])
    return outcome


def conclude(
    screening: Screening, setup: Setup, history: History, calibrations: Calibrations | None
) -> Outcome:
    """Ask the judges if the verdict is still open, and decide. Nothing is logged.

    Without `calibrations` every model is trusted, as it must be while it is being measured.
    """
    of_team = [one for one in screening.decided.waivers if one not in history.waivers]
    history = replace(history, waivers=[*of_team, *history.waivers])
    runs = ChangeRuns(subject_of(screening.case, screening.change, setup), screening.shadow, setup, history)
    by_rules = history.open_findings(screening.findings)
    history = runs.start(by_rules)
    hearing = _hearing(screening, by_rules, setup, history, runs)
    findings = [*by_rules, *runs.findings()]
    execution = runs.execution()
    models = [name for one in hearing.rounds if one.verdict for name in (one.model, *one.other_models)]
    standing = calibrations.standing(models) if calibrations else Standing()
    ruling = decide(findings, hearing, history, standing, setup.panel.rubric, runs.summary())

    rounds = [_without_defects(round_, history.dismissed) for round_ in hearing.rounds]
    if history.standing_reject and ruling.verdict == "reject" and Reason.REJECTED_BEFORE in ruling.reasons:
        rounds += history.standing_reject.rounds  # they hold its defects
    waivers = _waivers_used([*screening.findings, *runs.found()], rounds, history)
    notes = [*notes_on_waivers(waivers), *history.notes]
    notes += [*hearing.notes, *standing.notes, *_notes_on(screening, setup, bool(rounds))]
    notes += execution.caveats() if execution else []
    notes += setup.terms.enrich(rounds, setup.panel.rubric.dimensions)
    outcome = Outcome(
        task_id=screening.case.case_id,
        verdict=ruling.verdict,
        reasons=list(ruling.reasons),
        scores=ruling.deciding.scores if ruling.deciding else {},
        average=ruling.deciding.average if ruling.deciding else None,
        base=screening.change.base,
        head=screening.change.head,
        digest=screening.digest,
        findings=findings,
        rounds=rounds,
        coverage=_coverage(screening.change, hearing, ruling),
        execution=execution,
        usage=Usage.total(round_.usage for round_ in rounds),
        judge_prompt_version=setup.panel.prompts.version,
        rubric_version=setup.panel.rubric.id,
        shadow=screening.shadow.is_whole,
        override=history.decision,
        waivers=waivers,
        notes=list(dict.fromkeys(notes)),
    )
    add_locators(outcome, screening.locators)
    outcome.usage.seconds = round(time.monotonic() - screening.began, 3)
    if history.remembered:
        outcome = outcome.model_copy(update={name: getattr(history.remembered, name) for name in _OF_ITS_RUN})
    for round_ in outcome.rounds:
        round_.run_id, round_.task_id = outcome.run_id, outcome.task_id
    return outcome


def _hearing(
    screening: Screening, findings: Sequence[Finding], setup: Setup, history: History, runs: ChangeRuns
) -> Hearing:
    if history.remembered:
        return runs.remembered_hearing(history.remembered)
    if not needs_judges(findings, history):
        return Hearing()
    if runs.sent_back:
        return runs.sent_back
    if history.restrictions.rules_only:
        return without_judges(screening.change)
    case, change, policy = screening.case, screening.change, setup.policy.attributes
    decided = screening.decided._replace(waivers=history.waivers)
    evidence = Evidence(findings, decided, tests=runs.news, runner=runs.scripts)
    return hear(case, change, setup.panel, policy, evidence, screening.shadow.paths)


def _waivers_used(findings: Sequence[Finding], rounds: Sequence[Round], history: History) -> list[Waiver]:
    """The waivers on which the outcome rests.

    A remembered outcome's own waivers are included, since it may have lost its rounds.
    """
    kept = history.remembered.waivers if history.remembered else []
    used = [*kept, *waivers_used(findings, rounds, history.waivers)]
    return list({waiver.key: waiver for waiver in used}.values())


def _without_defects(round_: Round, dismissed: Collection[str]) -> Round:
    kept = [defect for defect in round_.improvements if defect.id not in dismissed]
    return round_.model_copy(update={"improvements": kept})


def _notes_on(screening: Screening, setup: Setup, was_heard: bool) -> list[str]:
    """What a reader should know about how the change was found and which policy judged it."""
    case, change, policy, path = screening.case, screening.change, setup.policy, setup.config_path
    notes = []
    if policy.branch and change.after and change.after.read(path) not in (None, policy.files.read(path)):
        notes.append(
            f"judged by {path} of {policy.branch}; this change's own applies once it has landed there"
        )
    if setup.ignores_settings:
        notes.append(f"{path} is not committed, so its settings that would let more through do not apply")
    if isinstance(case, ChangeCase):
        notes += case.left_out
    if isinstance(case, ChangeCase) and was_heard:
        notes += case.notes
    return notes


def _coverage(change: Change, hearing: Hearing, ruling: Ruling) -> Coverage:
    """List every file as read by a judge, or as skipped and why."""
    why_none = "" if hearing.rounds else _why_no_judge(hearing, ruling)
    judged, skipped = [], []
    for file in change.files:
        why = file.skipped or hearing.unread.get(file.path)
        if why:
            skipped.append(Skipped(path=file.path, why=why))
        elif why_none:
            skipped.append(Skipped(path=file.path, why=why_none, unasked=True))
        else:
            judged.append(file.path)
    return Coverage(judged=judged, skipped=skipped)


def _why_no_judge(hearing: Hearing, ruling: Ruling) -> str:
    if hearing.obstacle == Reason.NO_MODEL:
        return "no model"
    if Reason.OVERRIDE in ruling.reasons:
        return "a person decided"
    if ruling.verdict == "reject" and Reason.NOT_ACCEPTED not in ruling.reasons:
        return "a rule blocked the change"
    return "rules only"
