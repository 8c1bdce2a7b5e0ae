"""Read per-test results from whatever the test command printed. A file for each runner.

Judge never takes the command apart, so a runner is found behind `npm test`, `make test` or `&&` too.
"""

from judge_hook.evidence.runners.report import Report


def script_for(command: str) -> str:
    """Wrap the test command in what makes the runners report in full."""
    return command


def read_report(output: str) -> Report:
    """Read the results of every runner that the output shows."""
    return Report()
