"""Judge one case as a measurement: it is not logged, and no person's decision overrides it."""

from dataclasses import replace

from judge_hook.core.reasons import Reason
from judge_hook.core.records import Case, ChangeCase, Outcome
from judge_hook.core.text import shorten
from judge_hook.decide import History, Restrictions, decide
from judge_hook.gate import conclude
from judge_hook.harness.anchors import Anchor, anchor_setup
from judge_hook.harness.cases import CutOffCase, DeferredCase
from judge_hook.harness.results import AnchorResult, CaseResult
from judge_hook.judges.hearing import Hearing
from judge_hook.screening import screen
from judge_hook.secrets.masking import mask
from judge_hook.setup import Setup
from judge_hook.store.calibration import Calibrations, Standing

_TASK_CHARS = 200


def measure_case(
    position: int, case: Case, setup: Setup, calibrations: Calibrations | None = None
) -> CaseResult:
    """Put a case through the rules and the judges, with no history.

    Without `calibrations` every model is trusted.
    """
    if isinstance(case, DeferredCase):
        case = case.read()
    outcome = _cut_off(case, setup) if isinstance(case, CutOffCase) else _judged(case, setup, calibrations)
    start_of_task = mask(case.input)[: 2 * _TASK_CHARS]
    return CaseResult(
        position=position,
        case_id=case.case_id,
        layer=case.layer,
        label=case.label,
        task=shorten(" ".join(start_of_task.split()), _TASK_CHARS),
        outcome=outcome,
    )


def _judged(case: Case, setup: Setup, calibrations: Calibrations | None) -> Outcome:
    setup = replace(setup, panel=replace(setup.panel, fallbacks={}))  # a report is about the named models
    if isinstance(case, ChangeCase) and case.change.before:
        # The attributes and the guidance are those of the case's own repository.
        setup = replace(setup, policy=setup.policy._replace(attributes=case.change.before))
    history = History(restrictions=Restrictions(may_run=setup.runs_cases))
    return conclude(screen(case, setup), setup, history, calibrations)


def _cut_off(case: CutOffCase, setup: Setup) -> Outcome:
    """Make the outcome of a case that cannot be judged because a shallow clone lacks its commits."""
    panel = setup.panel
    ruling = decide([], Hearing(obstacle=Reason.SHALLOW_CLONE), History(), Standing(), panel.rubric)
    return Outcome(
        task_id=case.case_id,
        verdict=ruling.verdict,
        reasons=list(ruling.reasons),
        digest="",
        judge_prompt_version=panel.prompts.version,
        rubric_version=panel.rubric.id,
        notes=[case.why],
    )


def measure_anchor(position: int, anchor: Anchor, setup: Setup) -> AnchorResult:
    """Put an anchor to the judges, and see how far they are from its known score."""
    result = measure_case(position, anchor, anchor_setup(setup))
    drift = anchor.drift(result.outcome.average, setup.panel.rubric)
    return AnchorResult(**dict(result), drift=drift)
