"""Run the reproducers of a judge's defects, and settle what each of them shows."""

from collections.abc import Collection, Sequence

from judge_hook.core.records import Defect, Proof
from judge_hook.core.threads import run_all
from judge_hook.evidence.scripts import ScriptRunner
from judge_hook.judges.quotes import is_in_task

MAX_REPRODUCERS = 3


def proven(
    defects: Sequence[Defect], runner: ScriptRunner, seconds: float, seen: Collection[str], task: str
) -> list[Defect]:
    """Run the reproducer of each serious defect, and attach the result to the defect as its proof.

    `seen` holds the scripts whose output the judge had read when it listed these defects.
    """
    serious = [defect.reproducer for defect in defects if defect.reproducer and not defect.is_remark]
    scripts = list(dict.fromkeys(serious))[:MAX_REPRODUCERS]
    proofs = dict(
        zip(scripts, run_all(lambda script: runner.reproduce(script, seconds), scripts), strict=True)
    )
    result = []
    for defect in defects:
        proof = proofs.get(defect.reproducer)
        if proof and defect.reproducer in seen:
            proof = _tied_to_task(proof, defect, task)
        result.append(defect.model_copy(update={"proof": proof}))
    return result


def _tied_to_task(proof: Proof, defect: Defect, task: str) -> Proof:
    """Count a script that fails before and after the change as proof, if its defect quotes the task.

    Such a script may just be broken, unless it shows a requirement to be unmet.
    """
    quotes_the_task = is_in_task(defect.requirement, task) or defect.found_in == "task"
    if proof.why == "fails_on_both" and quotes_the_task:
        return proof.model_copy(update={"status": "reproduced"})
    return proof


def with_earlier_failures(defects: Sequence[Defect], earlier: Sequence[Defect]) -> list[Defect]:
    """Carry over each defect's earlier failed reproduction, unless a new script has reproduced it."""
    not_shown = {one.id: one for one in earlier if one.proof and one.proof.status == "not_shown"}
    result = []
    for defect in defects:
        refuted = not_shown.get(defect.id)
        if refuted and not defect.is_reproduced:
            defect = defect.model_copy(update={"reproducer": refuted.reproducer, "proof": refuted.proof})
        result.append(defect)
    return result


def awaiting_answer(defects: Sequence[Defect], seen: Collection[str]) -> list[Defect]:
    """The defects whose scripts failed to reproduce them, and whose output the judge has not yet seen.

    The list is empty if any defect was reproduced.
    """
    if any(defect.is_reproduced for defect in defects):
        return []  # the verdict is settled
    return [defect for defect in defects if defect.proof and defect.reproducer not in seen]
