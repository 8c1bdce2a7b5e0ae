"""Calibration on a schedule, with one issue for as long as a model drifts."""

from judge_hook.github.issues import DRIFT
from judge_hook.github.ledger import Ledger
from judge_hook.github.run import Run
from judge_hook.harness.calibration import calibrate
from judge_hook.render.markdown import code, plain
from judge_hook.render.wording import describe_usage


def calibrate_judges(run: Run) -> tuple[bool, str]:
    """Whether every model passed, and a report in Markdown."""
    if run.setup.config.rules_only:
        return True, "There is no model to calibrate: only the rules judge."
    calibration = calibrate(run.setup)
    lines = [f"- {code(one.model)}, {one.status}: {plain(one.summary)}" for one in calibration.models]
    report = "\n".join(
        ["### Judge: calibration", "", *lines, "", f"Cost: {describe_usage(calibration.usage)}."]
    )
    with run.trying("update the issue about drift"):
        old = run.issues.find(DRIFT)
        if calibration.drifted:
            text = (
                f"{report}\n\nA model that fails on cases with known verdicts neither passes nor blocks a "
                "change: its verdicts go to a person as `judge_drift`. Name another model, or wait for the "
                f"next calibration, which closes this issue if all pass. [The run]({run.url})"
            )
            kept = run.setup.calibrations
            stored = (kept.load(one.model) for one in calibration.models if one.status == "failed")
            ledger = Ledger(topic=DRIFT, failures=list(filter(None, stored)))
            run.issues.put(old, ledger, "Judge: a model fails its calibration", text)
        elif old and calibration.passed:
            run.issues.close(old, f"Settled: every model passes again.\n\n{report}")
    return calibration.passed, report
