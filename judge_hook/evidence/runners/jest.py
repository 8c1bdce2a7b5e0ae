"""Jest. It names the files that pass, and the tests that fail."""

from collections.abc import Iterator
from textwrap import dedent

from judge_hook.evidence.runners.report import (
    Failure,
    Report,
    count_of,
    kind_in_javascript,
    runs_in,
    sections,
)

_LAST_LINES = r"^Test Suites: .*\nTests: ++(.*total)$"
_FILE = r"^ ?(PASS|FAIL) ++(?:\S++ ++)??(\S+\.\w+)(?: \(.*\))?$"  # a project's name may come first
_TEST = r"^  ● (.+)$"
_NOT_LOADED = "Test suite failed to run"
_NO_TESTS = ("Console", "Cannot log after tests are done")


def read(output: str) -> Iterator[Report]:
    """Yield a report for each run of Jest."""
    for text, last_lines in runs_in(output, _LAST_LINES):
        failures = [
            _failure(file[2], test[1], dedent(body))
            for file, results in sections(text, _FILE)
            if file[1] == "FAIL"
            for test, body in sections(results, _TEST)
            if not test[1].startswith(_NO_TESTS)
        ]
        yield Report(failures, count_of("passed", last_lines[1]), count_of("skipped", last_lines[1]))


def _failure(file: str, title: str, output: str) -> Failure:
    if title == _NOT_LOADED:
        return Failure(file, "build", output, file=file)
    return Failure(f"{file} › {title}", kind_in_javascript(output), output, title.rpartition(" › ")[2], file)
