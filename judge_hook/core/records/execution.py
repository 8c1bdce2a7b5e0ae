"""Whether a change was run, and how its tests ended."""

from typing import Literal

from pydantic import Field

from judge_hook.core.records.base import Masked, Record
from judge_hook.core.text import first_of


class SuiteRun(Record):
    """Which of the project's tests ran on the change, and how they ended."""

    command: Masked
    status: Literal["passed", "failed", "stopped", "cannot_run"] = Field(
        description="`failed` also where no failure is the change's fault; the findings say which are"
    )
    runners: list[str] = Field(default=[], description="Whose results were read; empty if only the exit code")
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    seconds: float = 0
    nearest: list[Masked] = Field(
        default=[], description="The test files that ran, if the whole suite is too slow; otherwise empty"
    )
    why: Masked = Field(default="", description="Why the tests were stopped, or could not run")


class Execution(Record):
    """Whether the change was run in the sandbox, and if not, why."""

    sandbox: str = Field(default="", description="The sandbox's program; empty if nothing could be run")
    not_run: Literal["no_sandbox", "not_landed", "fork", "setup_failed", "installed_copy"] | None = None
    why: Masked = Field(default="", description="`not_run` in words")
    fix: Masked = Field(default="", description="The command that lets the change be run, if there is one")
    tests: SuiteRun | None = Field(default=None, description="Null if no test command was run")

    @property
    def ran(self) -> bool:
        """Whether there was a sandbox, and the tests, if any, could be started in it."""
        return not self.not_run and not (self.tests and self.tests.status == "cannot_run")

    def caveats(self) -> list[str]:
        """Say what was not run. These sentences are among the outcome's notes."""
        if self.not_run:
            return [": ".join(filter(None, ["not run", self.why, self.fix]))]
        if not self.tests:
            return []
        caveats = []
        if self.tests.nearest:
            files = ", ".join(first_of(self.tests.nearest, 5))
            caveats.append(f"the whole suite is too slow, so only the tests nearest the change ran: {files}")
        if self.tests.status == "cannot_run":
            caveats.append(f"not run: the tests could not start: {self.tests.why}")
        if self.tests.status == "stopped":
            caveats.append(f"the tests did not finish: {self.tests.why}")
        return caveats
