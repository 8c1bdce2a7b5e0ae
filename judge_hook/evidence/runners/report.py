"""What a test runner's output says, in the same terms for every runner."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

# "assertion": a check did not hold. "error": the test crashed.
# "build": a file or a package did not compile or load, so its tests never began.
Kind = Literal["assertion", "error", "build"]


class Failure(NamedTuple):
    """A test that failed, or a file or a package that could not be tested."""

    id: str  # the same on both sides of a change, so it holds no line number
    kind: Kind
    output: str
    name: str = ""  # as it stands in the source
    file: str = ""  # as the runner gives it, which may be from a folder below the root


class Report(NamedTuple):
    """The results of one run of the tests."""

    failures: Sequence[Failure] = ()
    passed: int = 0
    skipped: int = 0
    passed_ids: frozenset[str] = frozenset()  # empty where the runner names only its failures
    runners: Sequence[str] = ()

    @property
    def tests_run(self) -> int:
        """How many tests began, whether they passed or not."""
        return self.passed + sum(failure.kind != "build" for failure in self.failures)


def combined(reports: Iterable[Report]) -> Report:
    """Add up several reports. A test that failed in one of them counts as failed."""
    reports = list(reports)
    failures: dict[str, Failure] = {}
    for report in reports:
        for failure in report.failures:
            failures.setdefault(failure.id, failure)
    return Report(
        failures=list(failures.values()),
        passed=sum(report.passed for report in reports),
        skipped=sum(report.skipped for report in reports),
        passed_ids=frozenset().union(*(report.passed_ids for report in reports)).difference(failures),
        runners=list(dict.fromkeys(name for report in reports for name in report.runners)),
    )
