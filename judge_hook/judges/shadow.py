"""Keep what the judges find in files in shadow mode from counting against the enforced files beside them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from judge_hook.core.change import Change
from judge_hook.core.records import IN_SHADOW, Case, ChangeCase, Defect, Round, Usage, open_defects

_JUDGED_APART = "judged apart"


def rests_on_shadow_alone(rounds: Sequence[Round], paths: Collection[str]) -> bool:
    """Whether every objection of the judges lies in `paths`, the files in shadow mode.

    A defect with no place, a requirement that is not met and a fault may each concern any file.
    """
    for chunk, last in {round_.chunk: round_ for round_ in rounds}.items():
        if last.fault or not all(requirement.met for requirement in last.requirements):
            return False
        is_accepted = last.verdict == "accept" and not last.unstable
        if not is_accepted and not open_defects([one for one in rounds if one.chunk == chunk]):
            return False
    defects = open_defects(rounds)
    return bool(defects) and all(defect.path in paths for defect in defects)


def enforced_part(case: Case, change: Change, paths: Collection[str]) -> tuple[Case, Change]:
    """The case and the change without these files. What is left need not do all of the task."""
    files = [replace(file, skipped=_JUDGED_APART) if file.path in paths else file for file in change.files]
    if isinstance(case, ChangeCase):
        case = case.model_copy(update={"whole": False})
    return case, replace(change, files=files)


def softened(rounds: Sequence[Round], paths: Collection[str]) -> list[Round]:
    """Copy the rounds, with the defects in `paths` downgraded to remarks, which never block."""
    copies = [round_.model_copy() for round_ in rounds]
    for round_ in copies:
        if all(defect.path not in paths for defect in round_.improvements):
            continue
        round_.improvements = [_softened(defect, paths) for defect in round_.improvements]
        if round_.verdict == "reject" and not any(defect.can_block for defect in round_.improvements):
            round_.verdict = "improve"  # as for any reject that rests on remarks alone
    return copies


def with_remarks_of(first: Sequence[Round], second: Sequence[Round], paths: Collection[str]) -> list[Round]:
    """Copy the `second` rounds, adding the defects, requirements and cost of the `first`.

    `first` judged the whole change, and `second` only its enforced files.
    """
    *earlier, last = (round_.model_copy(deep=True) for round_ in second)
    answered = next((round_ for round_ in reversed([*earlier, last]) if round_.verdict), last)
    answered.improvements += [_softened(defect, paths) for defect in open_defects(first)]
    answered.requirements = next((one.requirements for one in reversed(first) if one.requirements), [])
    last.usage = Usage.total([last.usage, *(round_.usage for round_ in first)])
    return [*earlier, last]


def _softened(defect: Defect, paths: Collection[str]) -> Defect:
    if defect.path not in paths or defect.is_remark:
        return defect
    return defect.model_copy(update={"severity": "minor", "issue": IN_SHADOW + defect.issue})
