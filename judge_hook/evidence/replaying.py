"""Run the reproducers of an earlier verdict again, with no model."""

from collections.abc import Sequence

from judge_hook.core.records import Defect, Outcome, Proof, Round, ScriptResult
from judge_hook.core.threads import run_all
from judge_hook.evidence.scripts import ScriptRunner
from judge_hook.evidence.signatures import signature

SECONDS = 20.0


def reproduced_defects(outcome: Outcome) -> list[Defect]:
    """List the defects of a verdict that a script has shown."""
    return [one for one in outcome.defects() if one.reproducer and one.is_reproduced and one.can_block]


def _proofs_now(defects: Sequence[Defect], runner: ScriptRunner) -> list[Proof]:
    """Run each defect's reproducer on the present change."""
    return run_all(lambda defect: runner.reproduce(defect.reproducer, SECONDS), defects)


def still_failing(defects: Sequence[Defect], runner: ScriptRunner) -> list[Defect]:
    """Return the defects that the present change has too, each with its new proof.

    A regression must still pass at the base: a bug that has landed since is not this change's.
    """
    return [
        defect.model_copy(update={"proof": proof.model_copy(update={"status": "reproduced"})})
        for defect, proof in zip(defects, _proofs_now(defects, runner), strict=True)
        if defect.proof and proof.why == defect.proof.why and fails_as_before(defect, proof.head)
    ]


def with_new_proofs(outcome: Outcome, runner: ScriptRunner) -> list[Round]:
    """Run an outcome's reproducers again, and return its rounds with the new proofs.

    A defect keeps its old proof if the new run is inconclusive.
    """
    defects = reproduced_defects(outcome)
    pairs = zip(defects, _proofs_now(defects, runner), strict=True)
    proofs = {defect.reproducer: proof for defect, proof in pairs if proof.status != "unproven"}
    rounds = [round_.model_copy(deep=True) for round_ in outcome.rounds]
    for defect in (defect for round_ in rounds for defect in round_.improvements):
        defect.proof = proofs.get(defect.reproducer, defect.proof)
    return rounds


def fails_as_before(defect: Defect, now: ScriptResult | None) -> bool:
    """Say whether a script fails just as it did. If it fails otherwise, it may merely be out of date."""
    before = defect.proof.head if defect.proof else None
    if not before or not now:
        return False
    return before.exit_code == now.exit_code and signature(before.output) == signature(now.output)
