"""Cases whose verdict and score are known, for checking the judges themselves."""

from dataclasses import replace
from io import BytesIO
from typing import Literal, Self

from pydantic import model_validator

from judge_hook.config import Config
from judge_hook.config.table import parse_toml
from judge_hook.core.bundled import bundled
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Case
from judge_hook.gate import screen
from judge_hook.git.policy import Policy
from judge_hook.harness.cases import CaseIds, parse_case
from judge_hook.harness.json_lines import read_objects
from judge_hook.judges.rubric import Rubric
from judge_hook.setup import Setup

_KNOWN_SCORES = {"good": (4.0, 5.0), "bad": (1.0, 3.0)}


class Anchor(Case):
    label: Literal["good", "bad"]
    known_score: tuple[float, float] | None = None  # lowest and highest, on a scale of 1 to 5

    @model_validator(mode="after")
    def _check_score(self) -> Self:
        if self.known_score and not 1 <= self.known_score[0] <= self.known_score[1] <= 5:
            raise ValueError("known_score must be [lowest, highest], from 1 to 5")
        return self

    def drift(self, average: float | None, rubric: Rubric) -> float | None:
        if average is None:
            return None
        score = 1 + 4 * (average - rubric.lowest) / (rubric.highest - rubric.lowest)
        lowest, highest = self.known_score or _KNOWN_SCORES[self.label]
        return round(max(lowest - score, score - highest, 0), 4)


class _NoFiles:
    def read(self, path: str) -> None:
        return None


def anchor_setup(setup: Setup) -> Setup:
    """The same judges without the project's rules, exclusions and guidance, which would answer for them."""
    policy = Policy(_NoFiles(), _NoFiles())
    return replace(setup, config=Config(), policy=policy)


def load_anchors(setup: Setup) -> list[Anchor]:
    """The built-in anchors, then the project's own."""
    built_in = parse_toml((bundled("prompts") / "anchors.toml").read_bytes(), "anchors.toml")["anchors"]
    anchors = [Anchor.model_validate(values) for values in built_in]
    if not (name := setup.config.calibration.anchors):
        return anchors
    if (data := setup.policy.files.read(name.removeprefix("./"))) is None:
        raise JudgeError(f"there is no anchor file {name}")
    ids = CaseIds({anchor.case_id: "the built-in anchors" for anchor in anchors})
    plain_setup = anchor_setup(setup)
    for place, values in read_objects(BytesIO(data), name):
        anchor = parse_case(Anchor, values, place)
        ids.add(anchor.case_id, place)
        findings = screen(anchor, plain_setup).findings
        if reasons := [finding.code for finding in findings if finding.severity != "note"]:
            raise JudgeError(f"{place}: a rule decides this anchor ({reasons[0]}), so it cannot test a model")
        anchors.append(anchor)
    return anchors
