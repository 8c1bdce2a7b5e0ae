"""Calibrate on a schedule, and keep one issue open for as long as a model fails."""

from typing import NamedTuple

from judge_hook.core.errors import JudgeError
from judge_hook.github.api.issues import OwnIssue
from judge_hook.github.handlers.run import Run
from judge_hook.github.state.ledger import DriftLedger
from judge_hook.github.state.packing import DRIFT_TITLE
from judge_hook.render.markdown_text import code, plain
from judge_hook.render.wording import describe_usage
from judge_hook.store.calibration import Calibrations

_WHAT_IT_MEANS = (
    "A model that fails on cases with known verdicts neither passes nor blocks a change: its verdicts go "
    "to a person as `judge_drift`. Name another model, or wait for the next calibration, which closes "
    "this issue if all pass."
)


class Calibrated(NamedTuple):
    """The result of a calibration: whether every model passed, and a report in Markdown."""

    passed: bool
    report: str


def known_calibrations(run: Run) -> Calibrations:
    """The stored calibrations, overruled by the failures in the issue about drift.

    The Actions cache may be stale or gone. So if the issue cannot be read, no model can be trusted,
    and this raises JudgeError.
    """
    failures = []
    for own in run.issues.listed(DriftLedger):
        if own.ledger.damaged:
            raise JudgeError(
                f"the record in issue #{own.issue.number} of which models fail their calibration is damaged; "
                "run the calibration again, or close the issue"
            )
        failures += own.ledger.failures
    return run.setup.calibrations.including(failures)


def calibrate_judges(run: Run) -> Calibrated:
    """Test each model on the anchors, and open or close the issue about drift."""
    from judge_hook.harness.calibration import calibrate

    if run.setup.config.rules_only:
        return Calibrated(True, "There is no model to calibrate: only the rules judge.")
    calibration = calibrate(run.setup)
    lines = [f"- {code(one.model)}, {one.status}: {plain(one.summary)}" for one in calibration.models]
    listed = "\n".join(lines)
    report = f"### Judge: calibration\n\n{listed}\n\nCost: {describe_usage(calibration.usage)}."

    open_issues = []
    with run.trying("look for the issue about drift"):  # a second issue is better than none
        open_issues = list(run.issues.listed(DriftLedger))
    with run.trying("update the issue about drift"):
        if calibration.drifted:
            models = [one.model for one in calibration.models if one.status != "passed"]
            _report_drift(run, models, report, open_issues)
        elif calibration.passed:
            for own in open_issues:
                run.issues.close(own, f"Settled: every model passes again.\n\n{report}")
    return Calibrated(calibration.passed, report)


def _report_drift(run: Run, models: list[str], report: str, open_issues: list[OwnIssue[DriftLedger]]) -> None:
    """Open or update the drift issue for `models`, which have not passed, and close any duplicates.

    A model that could not be reached keeps the failure that it had.
    """
    failures = {failure.model: failure for own in open_issues for failure in own.ledger.failures}
    for model in models:
        stored = run.setup.calibrations.load(model)
        if stored and not stored.passed:
            failures[model] = stored
    ledger = DriftLedger(failures=[failures[model] for model in models if model in failures])
    newest = open_issues[0] if open_issues else None
    issue = run.issues.put(newest, ledger, DRIFT_TITLE, f"{report}\n\n{_WHAT_IT_MEANS} [The run]({run.url})")
    for own in open_issues[1:]:
        run.issues.close(own, f"See #{issue.number}.")
