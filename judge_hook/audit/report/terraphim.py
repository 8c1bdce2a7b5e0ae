"""Read the verdict logs of Terraphim, another tool, as Judge's runs.

Each line is one round, with no run id and no digest, and with whatever fields its model wrote.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from sys import intern
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from judge_hook.audit.report.entries import UNDATED, Amount, CountedRound, Decision, Judges, Moment, Run
from judge_hook.audit.terms.naming import VERDICTS, labels
from judge_hook.audit.terms.thesaurus import Thesaurus
from judge_hook.core.reasons import Reason, low_score
from judge_hook.core.records import Defect, Mode, Outcome, Round, RoundVerdict, Verdict

TERRAPHIM = "terraphim"  # stands for the versions of the prompts and the rubric, which it does not log
_REJECT_BELOW = 2
_ROUND_VERDICTS: dict[str, RoundVerdict] = {
    "accept": "accept",
    "reject": "reject",
    "improve": "improve",
    "escalate": "improve",
}
_MODES: dict[str | None, Mode] = {"deep": "deep", "tiebreaker": "tiebreaker"}


def _or_none(value: object, read: ValidatorFunctionWrapHandler) -> object:
    try:
        return read(value)
    except ValidationError:
        return None


_Lenient = WrapValidator(_or_none)


class TerraphimLine(BaseModel):
    """A line of Terraphim's log. An optional field that is malformed counts as missing."""

    model_config = ConfigDict(defer_build=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    verdict: str
    task_id: str
    model: Annotated[str | None, _Lenient] = None
    mode: Annotated[str | None, _Lenient] = None
    judge_tier: Annotated[str | None, _Lenient] = None
    round: Annotated[int | None, _Lenient] = None
    timestamp: Annotated[Moment | None, _Lenient] = None
    scores: Annotated[dict[str, Amount] | None, _Lenient] = None
    average: Annotated[Amount | None, _Lenient] = None
    reasoning: Annotated[str | None, _Lenient] = None
    improvements: Annotated[list[Any] | None, _Lenient] = None

    def as_round(self, thesaurus: Thesaurus) -> Round:
        """Convert this line to a `Round`. Raises ValueError if no term file lists its verdict."""
        term = thesaurus.lookup(self.verdict)
        if not term or term.concept != VERDICTS or term.topic not in _ROUND_VERDICTS:
            raise ValueError("unknown verdict")
        return Round(
            task_id=self.task_id,
            model=self.model or "unknown model",
            mode=_MODES.get(self.judge_tier or self.mode, "quick"),
            round=self.round or 1,
            verdict=_ROUND_VERDICTS[term.topic],
            scores=self.scores or {},
            average=self.average,
            reasoning=self.reasoning or "",
            improvements=[_defect(listed) for listed in self.improvements or ()],
        )


def _defect(listed: object) -> Defect:
    fields = listed if isinstance(listed, dict) else {"issue": listed}
    names = ("dimension", "location", "issue", "suggestion")
    return Defect.model_validate({name: str(fields.get(name) or "") for name in names})


class TerraphimLog:
    """Groups the lines of one Terraphim log into runs.

    A later round, or a person's decision, belongs to the last run of its task.
    """

    def __init__(self, path: Path, thesaurus: Thesaurus) -> None:
        self._path = path
        self._thesaurus = thesaurus
        self._last_run_of_task: dict[str, Run] = {}

    def read(self, text: str, number: int) -> Run | Decision:
        """Parse a line into a run or a person's decision, or raise ValueError.

        For a later round, this updates the existing run and returns it again.
        """
        line = TerraphimLine.model_validate_json(text)
        round_ = line.as_round(self._thesaurus)
        run = self._last_run_of_task.get(line.task_id)
        if line.mode == "override" or line.model == "human":
            return _decision(line, round_, run)
        if not run or round_.round <= len(run.rounds):
            run = self._last_run_of_task[line.task_id] = self._new_run(line, round_, text)
        self._add_round(run, round_, number)
        return run

    def _new_run(self, line: TerraphimLine, first: Round, text: str) -> Run:
        name = hashlib.sha256(text.strip().encode()).hexdigest()[:12]  # the same in every copy of the log
        return Run(
            run_id=name,
            time=line.timestamp or UNDATED,
            task_id=intern(line.task_id),
            digest=name,
            judges=Judges(intern(first.model), TERRAPHIM, TERRAPHIM),
            verdict="escalate",
            path=self._path,
        )

    def _add_round(self, run: Run, round_: Round, number: int) -> None:
        run.verdict, run.reasons = _conclusion(round_)
        run.average = round_.average
        run.rounds += (CountedRound(intern(round_.model), round_.mode, round_.verdict, round_.average),)
        run.lines += (number,)
        if round_.verdict != "accept":
            terms = map(intern, labels(round_, self._thesaurus))
            run.terms = tuple(dict.fromkeys([*run.terms, *terms]))


def _decision(line: TerraphimLine, round_: Round, run: Run | None) -> Decision:
    if round_.verdict != "accept" and round_.verdict != "reject":
        raise ValueError("unknown decision")
    name = run.run_id if run else line.task_id
    return Decision(
        kind="override",
        run_id=name,
        time=line.timestamp or UNDATED,
        digest=name,
        verdict=round_.verdict,
        who="a person",
        reason=round_.reasoning,
    )


def _conclusion(last: Round) -> tuple[Verdict, tuple[str, ...]]:
    """The verdict and the reasons of a run that ends with this round."""
    if last.verdict == "accept":
        return "accept", ()
    if last.verdict == "reject":
        low = [name for name, score in last.scores.items() if score < _REJECT_BELOW] or ["score"]
        return "reject", tuple(intern(low_score(name)) for name in low)
    return "escalate", (Reason.NO_CONSENSUS if last.mode == "tiebreaker" else Reason.AMBIGUOUS,)


def terraphim_outcome(run: Run, lines: Sequence[str], thesaurus: Thesaurus) -> Outcome:
    """Build the full outcome of a Terraphim run from its log lines."""
    rounds = [TerraphimLine.model_validate_json(text).as_round(thesaurus) for text in lines]
    return Outcome(
        run_id=run.run_id,
        task_id=run.task_id,
        verdict=run.verdict,
        reasons=list(run.reasons),
        scores=rounds[-1].scores,
        average=run.average,
        digest=run.digest,
        rounds=rounds,
        judge_prompt_version=TERRAPHIM,
        rubric_version=TERRAPHIM,
    )
