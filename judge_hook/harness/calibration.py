"""Try each model by itself on the anchors, and store the result for the gate."""

import threading
from dataclasses import replace
from typing import Literal

from pydantic import Field, computed_field

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Masked, Record, Usage, now
from judge_hook.core.threads import run_all
from judge_hook.harness.anchors import Anchor, load_anchors
from judge_hook.harness.drift import check_anchors
from judge_hook.harness.measure import measure_anchor
from judge_hook.harness.meter import Meter
from judge_hook.harness.pools import DEFAULT_CONCURRENCY, cases_at_once, paced_pool
from judge_hook.harness.results import AnchorCheck, AnchorResult
from judge_hook.judges.panel import NAME_A_MODEL, Panel
from judge_hook.setup import Setup
from judge_hook.store.cache import Cache
from judge_hook.store.calibration import StoredCalibration


class ModelCalibration(AnchorCheck):
    """How one model did on the anchors."""

    model: Masked
    anchors: list[AnchorResult]


class Calibration(Record):
    """How all the models did. This is what `calibrate --format json` prints."""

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
        """Whether every model passed."""
        return all(model.status == "passed" for model in self.models)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def drifted(self) -> bool:
        """Whether any model failed. One that cannot be reached neither passes nor fails."""
        return any(model.status == "failed" for model in self.models)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        """A sentence for each model."""
        verbs = {"passed": "passed", "failed": "failed", "incomplete": "could not be calibrated"}
        return ". ".join(f"{one.model} {verbs[one.status]}: {one.summary}" for one in self.models)


def calibrate(
    setup: Setup, *, concurrency: int = DEFAULT_CONCURRENCY, per_minute: float | None = None
) -> Calibration:
    """Try each configured model on the anchors. Raises JudgeError if none is named.

    Each model takes all three roles, or a sure quick judge would hide a broken deep one.
    A model that cannot be reached keeps the result that it had.
    """
    panel = setup.panel
    if not panel.models:
        raise JudgeError(f"there is no model to calibrate; {NAME_A_MODEL}")
    anchors = load_anchors(setup)
    models = [_calibrate(model, anchors, setup, concurrency, per_minute) for model in _in_use(panel)]
    return Calibration(
        judge_prompt_version=panel.prompts.version,
        rubric_version=panel.rubric.id,
        usage=Usage.total(anchor.outcome.usage for model in models for anchor in model.anchors),
        models=models,
    )


def _in_use(panel: Panel) -> list[str]:
    """List the models and the fallbacks of the judges that the rubric asks."""
    if panel.first_mode == "quick":
        return panel.all_models
    return [named[panel.first_mode] for named in (panel.models, panel.fallbacks) if panel.first_mode in named]


def _calibrate(
    model: str, anchors: list[Anchor], setup: Setup, concurrency: int, per_minute: float | None
) -> ModelCalibration:
    stop = threading.Event()
    pool = paced_pool(setup, concurrency, per_minute, stop)
    panel = replace(setup.panel, models=dict.fromkeys(setup.panel.models, model), pool=pool, fallbacks={})
    alone = replace(setup, panel=panel)
    width = cases_at_once(panel, concurrency)
    results: list[AnchorResult] = []

    def check_so_far() -> AnchorCheck:
        unasked = [anchor.label for anchor in anchors[len(results) :]]
        return check_anchors(results, setup.config.calibration, unasked)

    def ask(position: int) -> None:
        results.append(measure_anchor(position, anchors[position], alone))
        if width == 1 and check_so_far().status == "failed":  # one at a time, the rest can take many minutes
            stop.set()

    run_all(ask, range(len(anchors)), width, stop=stop, on_wait=Meter(len(anchors), setup.progress).show)
    results.sort(key=lambda result: result.position)
    check = check_so_far()
    # The gate looks a model up by the name that its rounds record, which for `local` is longer.
    recorded = [round_.model for result in results for round_ in result.outcome.rounds]
    name = recorded[0] if recorded else model
    if check.status != "incomplete":
        _store(name, check, setup)
    return ModelCalibration(**dict(check), model=name, anchors=results)


def _store(model: str, check: AnchorCheck, setup: Setup) -> None:
    passed = check.status == "passed"
    try:
        before = setup.calibrations.load(model)
        was_failing = before is not None and not before.passed
    except JudgeError:  # the file may have held a failure
        before, was_failing = None, True
    last_passed = None
    if before:
        last_passed = before.timestamp if before.passed else before.last_passed
    if passed and was_failing:
        # What it said while it failed must not count now. A key does not tell whose reply it is.
        Cache(setup.store).forget_since(last_passed.timestamp() if last_passed else 0)
    setup.calibrations.save(
        StoredCalibration(
            model=model,
            passed=passed,
            last_passed=None if passed else last_passed,
            summary=check.summary,
            judge_prompt_version=setup.panel.prompts.version,
            rubric_version=setup.panel.rubric.id,
        )
    )
