"""Python's unittest, and Django's runner on top of it. It names only the tests that fail."""

import re
from collections.abc import Iterator

from judge_hook.evidence.runners.report import Failure, Kind, Report, runs_in, sections

_LAST_LINES = r"^-{70}\nRan (\d{1,9}) tests? in [\d.]+s\n+(?:OK|FAILED)(.*)"
_HEADING = r"^={70}\n(FAIL|ERROR): (\S+) \((\S+)\)(.*)\n(?:.*\n)??-{70}$"
_NOT_LOADED = "unittest.loader._FailedTest"


def read(output: str) -> Iterator[Report]:
    """Yield a report for each run of unittest."""
    for text, last_lines in runs_in(output, _LAST_LINES):
        failures = [_failure(heading, body) for heading, body in sections(text, _HEADING)]
        skips = re.search(r"skipped=(\d{1,9})", last_lines[2])
        skipped = int(skips[1]) if skips else 0
        failed = len({(failure.file, failure.id.partition(" ")[0]) for failure in failures})
        yield Report(failures, max(int(last_lines[1]) - failed - skipped, 0), skipped)


def _failure(heading: re.Match[str], output: str) -> Failure:
    word, name, place, subtest = heading.groups()
    if place.startswith(_NOT_LOADED):
        return Failure(name, "build", output, file=f"{name.replace('.', '/')}.py")
    test_class = place.removesuffix(f".{name}")  # Python 3.11 and later add the name
    module = test_class.rpartition(".")[0] or test_class
    kind: Kind = "assertion" if word == "FAIL" else "error"
    return Failure(f"{test_class}.{name}{subtest}", kind, output, name, f"{module.replace('.', '/')}.py")
