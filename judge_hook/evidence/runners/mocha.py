"""Mocha, with any reporter that ends in its usual list of failures."""

import re
from collections.abc import Iterator
from textwrap import dedent

from judge_hook.evidence.runners.report import Failure, Report, count_of, kind_in_javascript, sections

_COUNTS = r"^  \d+ passing \(\w+\)(?:\n  \d+ pending)?(?:\n  \d+ failing)?$"
# The suites and the test's name, each on a line of its own and further in. The last ends in a colon.
_TITLE = r"^  \d+\) ((?:.*\n {7,}+){0,20}?.*):$"
_FRAME = r"(?m)^ +at (?:.*\()?(?:file:/*)?(?!node:)([^\s():]+):\d+"


def read(output: str) -> Iterator[Report]:
    """Yield a report for each run of Mocha."""
    for counts, text in sections(output, _COUNTS):
        listed = list(sections(text, _TITLE))[: count_of("failing", counts[0])]
        failures = [_failure(title[1], body) for title, body in listed]
        yield Report(failures, count_of("passing", counts[0]), count_of("pending", counts[0]))


def _failure(title: str, body: str) -> Failure:
    names = [name.strip() for name in title.split("\n")]
    indented = re.split(r"\n\n\n(?=\S)", body, maxsplit=1)[0]  # what follows is another program's
    output = dedent(indented).strip()
    own_files = [file for file in re.findall(_FRAME, output) if "node_modules" not in file]
    file = own_files[-1] if own_files else ""
    return Failure(" › ".join(names), kind_in_javascript(output), output, names[-1], file)
