"""The JUnit XML files that Maven and Gradle write. They leave the sandbox at the end of the output."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError, fromstring

from judge_hook.evidence.runners.report import Failure, Kind, Report

_MARK = "judge-report-of "
_MODULES = ("", "*/", "*/*/", "*/*/*/")
_FAILED_CHECK = r"Assertion|ComparisonFailure|MultipleFailuresError"


def printing(runner: str, build_file: str, patterns: Sequence[str]) -> str:
    """Return shell code that prints a runner's XML reports, if the project has that runner's build file."""
    files = " ".join(module + pattern for module in _MODULES for pattern in patterns)
    return f"""\
for build in {build_file} */{build_file}; do
  [ -f "$build" ] || continue
  for file in {files}; do
    [ -f "$file" ] && printf '\\n{_MARK}{runner}\\n' && cat "$file"
  done
  break
done"""


def without_reports(output: str) -> str:
    """Return the output without the XML reports that were appended to it."""
    return output.partition(f"\n{_MARK}")[0]


def read_printed(runner: str, output: str) -> Iterator[Report]:
    """Yield a report for each file of that runner. One that is cut off is left out."""
    for printed in output.split(f"\n{_MARK}")[1:]:
        name, _, document = printed.partition("\n")
        if name == runner:
            with suppress(ParseError, ValueError):
                yield _report(fromstring(document.strip()))


def _report(suite: Element) -> Report:
    failures, passed, skipped = [], [], 0
    for case in suite.iter("testcase"):
        problems = [*case.findall("failure"), *case.findall("error")]
        if problems:
            failures.append(_failure(case, problems[0]))
        elif case.find("skipped") is not None:
            skipped += 1
        else:
            passed.append(_id_of(case))
    return Report(failures, len(passed), skipped, frozenset(passed))


def _id_of(case: Element) -> str:
    return ".".join(filter(None, [case.get("classname"), case.get("name")]))


def _failure(case: Element, problem: Element) -> Failure:
    output = (problem.text or problem.get("message", "")).strip()
    kind: Kind = "assertion" if re.search(_FAILED_CHECK, problem.get("type", "")) else "error"
    name = re.split(r"[(\[{]", case.get("name", ""))[0]
    outer_class = case.get("classname", "").partition("$")[0]
    return Failure(_id_of(case), kind, output, name, outer_class.replace(".", "/"))
