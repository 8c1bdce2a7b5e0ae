"""Read per-test results from whatever the test command printed. A file for each runner.

Judge never takes the command apart, so a runner is found behind `npm test`, `make test` or `&&` too.
Each file has `read(output)`, which yields a report for each run that it recognises. It may have
`BEFORE` and `AFTER`: shell code around the command that makes the runner report in full.
"""

from judge_hook.evidence.runners import cargo, go, gradle, jest, maven, mocha, node, pytest, unittest, vitest
from judge_hook.evidence.runners.junit import without_reports
from judge_hook.evidence.runners.report import Report, combined

_RUNNERS = (pytest, unittest, go, cargo, jest, vitest, node, mocha, maven, gradle)


def script_for(command: str) -> str:
    """Wrap the test command in what makes the runners report in full."""
    before = [runner.BEFORE for runner in _RUNNERS if hasattr(runner, "BEFORE")]
    after = [runner.AFTER for runner in _RUNNERS if hasattr(runner, "AFTER")]
    return "\n".join([*before, "(", command, ")", "status=$?", *after, 'exit "$status"'])


def read_output(output: str) -> tuple[Report, str]:
    """Return the results of every runner that the output shows, and what the command itself printed."""
    reports = [
        report._replace(runners=[runner.__name__.rpartition(".")[2]])
        for runner in _RUNNERS
        for report in runner.read(output)
    ]
    return combined(reports), without_reports(output)
