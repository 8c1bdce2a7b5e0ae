"""pytest: its short summary names each test, and the sections above that hold their output."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import pairwise

from judge_hook.evidence.runners.report import Failure, Kind, Report, count_of, sections

BEFORE = 'export PYTEST_ADDOPTS="-rfEp --tb=short --continue-on-collection-errors $PYTEST_ADDOPTS"'

_LAST_LINE = r"(?m)^(?:=+ )?\d+ [a-z].* in \d+\.\d+s\b"
_SUMMARY = r"(?m)^=+ short test summary info =+$"
# The bounds keep the time for a long line in proportion to its length.
_RESULT = (
    r"(?m)^(?P<word>PASSED|FAILED|ERROR|SUBFAIL(?:ED)?(?:\[.{0,1000}?\])? ?(?:\(.*?\))?) "
    r"(?P<file>\S.{0,400}?\.\w+)(?:::(?P<test>[^\[\s]+(?:\[.*?\])?))?(?: - (?P<message>.*))?$"
)
_HEADING = r"^(?:_+ (?!_ )(?P<title>.+) _+|=+ .+ =+)$"
_TITLE_PREFIX = r"^(?:ERROR collecting|ERROR at \w+ of|\[doctest\]) "
_FAILED_CHECK = r"(?m)^(?:E +)?(?:assert\b|AssertionError\b|Failed: |Expected:$)"


def read(output: str) -> Iterator[Report]:
    """Yield a report for each run of pytest."""
    for details, after in pairwise(re.split(_SUMMARY, output)):
        last_line = re.search(_LAST_LINE, after)  # `-qq` leaves it out
        results = list(re.finditer(_RESULT, after[: last_line.start()] if last_line else after))
        passed = frozenset(_id_of(result) for result in results if result["word"] == "PASSED")
        outputs = _outputs(details)
        failures = [_failure(result, outputs) for result in results if result["word"] != "PASSED"]
        if last_line:
            counts = last_line[0]
            yield Report(failures, count_of("passed", counts), count_of("skipped", counts), passed)
        else:
            yield Report(failures, len(passed), 0, passed)


def _id_of(result: re.Match[str]) -> str:
    return "::".join(filter(None, [result["file"], result["test"]]))


def _outputs(details: str) -> dict[str, deque[str]]:
    """Split pytest's failure details into each test's output, keyed by the section's title.

    Tests of one name in several files come in the summary's order.
    """
    outputs: dict[str, deque[str]] = defaultdict(deque)
    for heading, text in sections(details, _HEADING):
        if heading["title"]:
            title = re.sub(_TITLE_PREFIX, "", heading["title"])
            without_subtest = re.sub(r"^([\w.]+) [\[(].*", r"\1", title)
            outputs[without_subtest].append(text)
    return outputs


def _failure(result: re.Match[str], outputs: dict[str, deque[str]]) -> Failure:
    test, bracket, parameters = (result["test"] or "").partition("[")
    title = test.replace("::", ".") + bracket + parameters or result["file"]
    message = result["message"] or ""
    output = outputs[title].popleft() if outputs[title] else message
    kind: Kind = "error"
    if not test:
        kind = "build"
    elif result["word"] != "ERROR" and re.match(_FAILED_CHECK, message or _last_error(output)):
        kind = "assertion"
    return Failure(_id_of(result), kind, output, test.rpartition("::")[2], result["file"])


def _last_error(output: str) -> str:
    """Return the last block of pytest's `E` lines, for when the summary had no room for the message."""
    errors = re.findall(r"(?m)(?:^E .*\n?)+|^Expected:$", output)
    return str(errors[-1]) if errors else ""
