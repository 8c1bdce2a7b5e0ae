"""What a test runner's output says, in the same terms for every runner."""

import re
from collections.abc import Iterable, Iterator, Sequence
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


def sections(text: str, heading: str) -> Iterator[tuple[re.Match[str], str]]:
    """Yield each match of a pattern for whole lines, with the text from there to the next one."""
    headings = list(re.finditer(heading, text, re.MULTILINE))
    ends = [found.start() for found in headings[1:]] + [len(text)]
    for found, end in zip(headings, ends, strict=False):
        yield found, text[found.end() : end].strip("\n")


def runs_in(output: str, last_line: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Split output into test runs, each ending at a match of `last_line`. Yields its text and that match."""
    start = 0
    for closing in re.finditer(last_line, output, re.MULTILINE):
        yield output[start : closing.start()], closing
        start = closing.end()


def count_of(word: str, summary: str) -> int:
    """Read a count such as "3 passed"."""
    found = re.search(rf"\b(\d{{1,9}}) {word}\b", summary)
    return int(found[1]) if found else 0


def kind_in_javascript(output: str) -> Kind:
    """Tell a failed check of any of the usual assertion libraries from a crash, by the error's first line."""
    first_line = output.strip().partition("\n")[0]
    is_check = re.match(r"Assertion|assert\b|(?:Error: )?(?:expect\b|Snapshot\b)", first_line)
    return "assertion" if is_check else "error"
