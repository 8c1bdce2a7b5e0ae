"""Vitest. It names the tests that fail; several with the same error share one output."""

import re
from collections.abc import Iterator

from judge_hook.evidence.runners.report import (
    Failure,
    Report,
    count_of,
    kind_in_javascript,
    runs_in,
    sections,
)

_LAST_LINES = r"^ Test Files  .*\n +Tests  (.*)"
_HEADING = r"^ FAIL  (?:\|.+?\| +| \S+  )?(.+?)(?: \[ .+ \])?$"  # a project's name may come first


def read(output: str) -> Iterator[Report]:
    """Yield a report for each run of Vitest."""
    for text, last_lines in runs_in(output, _LAST_LINES):
        failures = []
        titles = []
        for heading, body in sections(text, _HEADING):
            titles.append(heading[1])
            if body:
                error = re.split(r"(?m)^⎯", body, maxsplit=1)[0].rstrip()
                failures += [_failure(title, error) for title in titles]
                titles = []
        yield Report(failures, count_of("passed", last_lines[1]), count_of("skipped", last_lines[1]))


def _failure(title: str, output: str) -> Failure:
    file, *names = title.split(" > ")
    if not names:
        return Failure(file, "build", output, file=file)
    return Failure(title, kind_in_javascript(output), output, names[-1], file)
