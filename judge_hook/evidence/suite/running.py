"""Run a test command once in the sandbox, and read its results."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from judge_hook.core.records import SuiteRun
from judge_hook.core.text import shorten
from judge_hook.evidence.runners import read_output, script_for
from judge_hook.evidence.runners.report import Failure, Report
from judge_hook.evidence.sandbox.watchdog import Limits
from judge_hook.evidence.workspace import Layout, RunResult, Workspace

_OUTPUT_BYTES = 16 * 2**20
_PROCESSES = 1000
# The command does not fit this tree or this machine. That says nothing about the code.
_NOT_STARTED = (
    r": (?:command )?not found$",
    r"^(?:\S*sh|make|\S*/script): .*(?:No such file|Permission denied)",
    r"No module named [\w.]+$|can't open file|Failed to spawn|could not determine executable",
    r"[Mm]issing script|No rule to make target|no test specified",
    r"ERROR: file or directory not found|error: unrecognized arguments|Start directory is not importable",
    r"(?i:no tests ran)|No tests? (?:files )?found|Could not find '|matched no packages",
    r"^The sandbox could not start",
)


class SuiteResult(NamedTuple):
    """One run of the test command."""

    run: RunResult
    report: Report

    @property
    def passed(self) -> bool:
        """Whether the command succeeded."""
        return self.run.code == 0

    @property
    def why_not_started(self) -> str:
        """The line that says that the command found no program or no tests; empty if it did."""
        if self.passed or self.run.exceeded or self.report.tests_run or self.report.failures:
            return ""
        lines = self.run.output[-20_000:].splitlines()
        said = next((line for line in lines if re.search("|".join(_NOT_STARTED), line)), "")
        return shorten(said.strip(" ="), 200)

    def failures(self, command: str, is_partial: bool) -> Sequence[Failure]:
        """List what failed. If no runner names anything, the command itself stands for its tests.

        A part of a suite may pass and still fail the command, as by a lower bound on coverage.
        """
        if self.report.failures or self.run.code in (0, None) or self.why_not_started:
            return self.report.failures
        return [] if is_partial and self.report.tests_run else [Failure(command, "build", self.run.output)]

    def summary(self, command: str, nearest: Sequence[str] = ()) -> SuiteRun:
        """Describe the run for an outcome."""
        summary = SuiteRun(
            command=command,
            status="passed" if self.passed else "failed",
            runners=list(self.report.runners),
            passed=self.report.passed,
            failed=len(self.report.failures),
            skipped=self.report.skipped,
            seconds=self.run.seconds,
            nearest=list(nearest),
        )
        if self.run.exceeded:
            why = f"they were stopped at the limit on {self.run.exceeded}, after {self.run.seconds:.0f} s"
            return summary.model_copy(update={"status": "stopped", "why": why})
        if self.why_not_started:
            return summary.model_copy(update={"status": "cannot_run", "why": self.why_not_started})
        return summary


def run_suite(workspace: Workspace, layout: Layout, seconds: float, attempt: str = "") -> SuiteResult:
    """Run the config's test command on a layout, unless its result is known."""
    limits = Limits(seconds, output_bytes=_OUTPUT_BYTES, processes=_PROCESSES)
    run = workspace.run(layout, script_for(workspace.config.test or "true"), limits, attempt)
    report, output = read_output(run.output.replace("\r\n", "\n"))
    if run.code == 0:  # the runner has retried them, or they are only something that a test printed
        report = report._replace(failures=())
    return SuiteResult(run._replace(output=output), report)
