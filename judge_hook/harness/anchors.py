"""Cases whose verdict and score are known, for checking the judges themselves."""

from dataclasses import replace
from io import BufferedReader, BytesIO
from typing import Literal, Self

from pydantic import model_validator

from judge_hook.config import Config
from judge_hook.config.budget import BudgetConfig
from judge_hook.config.table import parse_toml
from judge_hook.core.bundled import bundled
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Case
from judge_hook.git.policy import Policy
from judge_hook.harness.cases import CaseIds, parse_case
from judge_hook.harness.input_files import read_objects
from judge_hook.judges.rubric import Rubric
from judge_hook.screening import screen
from judge_hook.setup import Setup

_KNOWN_SCORES = {"good": (4.0, 5.0), "bad": (1.0, 3.0)}


class Anchor(Case):
    """A case whose right verdict, and roughly whose score, is known."""

    label: Literal["good", "bad"]
    known_score: tuple[float, float] | None = None  # lowest and highest, on a scale of 1 to 5

    @model_validator(mode="after")
    def _check_score(self) -> Self:
        if self.known_score and not 1 <= self.known_score[0] <= self.known_score[1] <= 5:
            raise ValueError("known_score must be [lowest, highest], from 1 to 5")
        return self

    def drift(self, average: float | None, rubric: Rubric) -> float | None:
        """Measure how far a score lies outside the known range, on a scale of 1 to 5."""
        if average is None:
            return None
        score = 1 + 4 * (average - rubric.lowest) / (rubric.highest - rubric.lowest)
        lowest, highest = self.known_score or _KNOWN_SCORES[self.label]
        return round(max(lowest - score, score - highest, 0), 4)


class _NoFiles:
    def read(self, path: str) -> None:
        return None


def anchor_setup(setup: Setup) -> Setup:
    """Return the set-up for judging anchors, in which only the model decides.

    The project's rules, exclusions, guidance and budget are left out.
    """
    policy = Policy(_NoFiles(), _NoFiles())
    uncapped = setup.panel.config.model_copy(update={"budget": BudgetConfig()})
    return replace(setup, config=Config(), policy=policy, panel=replace(setup.panel, config=uncapped))


def load_anchors(setup: Setup) -> list[Anchor]:
    """Read the built-in anchors, and then the project's own. Raises JudgeError."""
    built_in = parse_toml((bundled("prompts") / "anchors.toml").read_bytes(), "anchors.toml")["anchors"]
    anchors = [Anchor.model_validate(values) for values in built_in]
    name = setup.config.calibration.anchors
    if not name:
        return anchors
    data = setup.policy.files.read(name.removeprefix("./"))
    if data is None:
        raise JudgeError(f"there is no anchor file {name}")
    ids = CaseIds({anchor.case_id: "the built-in anchors" for anchor in anchors})
    plain_setup = anchor_setup(setup)
    for place, values in read_objects(BufferedReader(BytesIO(data)), name):
        anchor = parse_case(Anchor, values, place)
        ids.add(anchor.case_id, place)
        findings = screen(anchor, plain_setup).findings
        reasons = [finding.code for finding in findings if finding.severity != "note"]
        if reasons:
            raise JudgeError(f"{place}: a rule decides this anchor ({reasons[0]}), so it cannot test a model")
        anchors.append(anchor)
    return anchors
