"""Calibrate a newly configured model on the anchors, which are cases with known verdicts."""

from collections.abc import Iterator

from judge_hook.core.programs import own_command
from judge_hook.core.text import plural
from judge_hook.harness.anchors import load_anchors
from judge_hook.harness.calibration import calibrate
from judge_hook.render.wording import describe_usage
from judge_hook.setup import Setup


def calibrate_once(setup: Setup) -> Iterator[str]:
    """Calibrate the models unless there is a stored result, and yield what to tell the user meanwhile."""
    panel, calibrations = setup.panel, setup.calibrations
    first = panel.model(panel.first_mode).info.name
    standing = calibrations.standing([first])
    if first not in standing.uncalibrated:
        yield from standing.notes
        return
    cases = plural(len(load_anchors(setup)), "case")
    has_local = any(model.partition("/")[0] == "local" for model in panel.all_models)
    download = ", and downloads the model if it is not here yet" if has_local else ""
    yield (
        f"trying each model on {cases} with known verdicts. This costs one to three requests a case, "
        f"with none of your code{download}. --no-calibrate skips it, and Ctrl-C leaves the set-up whole"
    )
    calibration = calibrate(setup)
    yield f"{calibration.summary} ({describe_usage(calibration.usage)})"
    if calibration.drifted:
        again = f"{own_command()} init --model NAME"
        yield f"a model that fails can neither pass nor block a change: choose another with `{again}`"
    elif not calibration.passed:
        yield f"once it answers, run `{own_command()} calibrate`"
