"""The anchors alone, put to each model by itself, with the result stored for the gate."""

import threading
from dataclasses import replace
from typing import Literal

from pydantic import Field, computed_field

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Masked, Record, Usage, now
from judge_hook.core.threads import run_all
from judge_hook.harness.anchors import Anchor, anchor_setup, load_anchors
from judge_hook.harness.drift import check_anchors
from judge_hook.harness.meter import Meter
from judge_hook.harness.plan import judge_anchor
from judge_hook.harness.results import AnchorCheck, AnchorResult
from judge_hook.harness.run import DEFAULT_CONCURRENCY, paced_pool, useful_width
from judge_hook.harness.suspects import forget_since
from judge_hook.judges.panel import NAME_A_MODEL
from judge_hook.setup import Setup
from judge_hook.store.calibration import StoredCalibration


class ModelCalibration(AnchorCheck):
    model: Masked
    anchors: list[AnchorResult]


class Calibration(Record):
    schema_version: Literal[1] = 1
    kind: Literal["calibration"] = "calibration"
    timestamp: str = Field(default_factory=now)
    judge_prompt_version: str
    rubric_version: Masked
    usage: Usage
    models: list[ModelCalibration]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return all(model.status == "passed" for model in self.models)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def drifted(self) -> bool:
        """Neither this nor `passed` holds if a model could not be reached."""
        return any(model.status == "failed" for model in self.models)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        verbs = {"passed": "passed", "failed": "failed", "incomplete": "could not be calibrated"}
        return ". ".join(f"{one.model} {verbs[one.status]}: {one.summary}" for one in self.models)


def calibrate(
    setup: Setup, *, concurrency: int = DEFAULT_CONCURRENCY, per_minute: float | None = None
) -> Calibration:
    """Each model sits in all three tiers in turn, or a sure quick judge would hide a broken deep one.

    A model that cannot be reached keeps the result that it had. Raises JudgeError if none is named.
    """
    panel = setup.panel
    if not panel.models:
        raise JudgeError(f"there is no model to calibrate; {NAME_A_MODEL}")
    anchors = load_anchors(setup)
    in_use = panel.models.values() if panel.first_mode == "quick" else [panel.models[panel.first_mode]]
    models = [_calibrate(model, anchors, setup, concurrency, per_minute) for model in dict.fromkeys(in_use)]
    return Calibration(
        judge_prompt_version=panel.prompts.version,
        rubric_version=panel.rubric.id,
        usage=Usage.total(anchor.outcome.usage for model in models for anchor in model.anchors),
        models=models,
    )


def _calibrate(
    model: str, anchors: list[Anchor], setup: Setup, concurrency: int, per_minute: float | None
) -> ModelCalibration:
    stop = threading.Event()
    pool = paced_pool(setup, concurrency, per_minute, stop)
    panel = replace(setup.panel, models=dict.fromkeys(setup.panel.models, model), pool=pool)
    alone = anchor_setup(replace(setup, panel=panel))
    width = useful_width(panel, concurrency)
    results: list[AnchorResult] = []

    def checked() -> AnchorCheck:
        unasked = [anchor.label for anchor in anchors[len(results) :]]
        return check_anchors(results, setup.config.calibration, unasked)

    def ask(position: int) -> None:
        results.append(judge_anchor(position, anchors[position], alone))
        if width == 1 and checked().status == "failed":  # one at a time, the rest can take many minutes
            stop.set()

    run_all(ask, range(len(anchors)), width, stop=stop, on_wait=Meter(len(anchors), setup.progress).show)
    results.sort(key=lambda result: result.position)
    check = checked()
    # The name that rounds record, which is what the gate looks up.
    name = next((round_.model for result in results for round_ in result.outcome.rounds), model)
    if check.status != "incomplete":
        _store(name, check, setup)
    return ModelCalibration(**dict(check), model=name, anchors=results)


def _store(model: str, check: AnchorCheck, setup: Setup) -> None:
    calibrations, passed = setup.calibrations, check.status == "passed"
    try:
        before = calibrations.load(model)
        was_failing = bool(before and not before.passed)
    except JudgeError:
        before, was_failing = None, True
    last_passed = (before.timestamp if before.passed else before.last_passed) if before else None
    if passed and was_failing:
        forget_since(setup.store, last_passed)
    calibrations.save(
        StoredCalibration(
            model=model,
            passed=passed,
            last_passed=None if passed else last_passed,
            summary=check.summary,
            judge_prompt_version=setup.panel.prompts.version,
            rubric_version=setup.panel.rubric.id,
        )
    )
