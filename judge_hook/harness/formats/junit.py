"""JUnit XML: a test for each case, a suite for each layer, and a test for the run itself."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from judge_hook.core.text import printable
from judge_hook.harness.formats.outline import fate, headline, why
from judge_hook.harness.results import CaseResult, Report
from judge_hook.render.terminal import Terminal

_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}
_RUN_MARKS = {"failed": "failure", "advisory": "error", "incomplete": "error", "shard": "error"}
_PROPERTIES = ("run_id", "status", "judge_prompt_version", "rubric_version", "baseline_version")
_NOT_XML = re.compile("[\ufffe\uffff]")  # `printable` has dealt with the rest


def to_junit(report: Report) -> str:
    """Write a report as JUnit XML."""
    root = Element("testsuites", name="judge-hook eval")
    suites = {"run": _add_run_suite(root, report)}
    flips = report.baseline.flipped if report.baseline else []
    regressions = {flip.case_id for flip in flips if flip.regression}
    for result in report.cases:
        name = printable(f"cases.{result.layer}" if result.layer else "cases")
        if name not in suites:
            suites[name] = SubElement(root, "testsuite", name=name)
        _add_case(suites[name], result, _excuse(report, result, regressions))
    for element in (root, *suites.values()):
        _add_totals(element)
    indent(root)
    xml = _NOT_XML.sub("?", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{xml}\n'


def _add_run_suite(root: Element, report: Report) -> Element:
    """Add a test of the run itself, so that no tool shows green for a run that did not pass."""
    suite = SubElement(root, "testsuite", name="run", timestamp=report.timestamp[:19])
    properties = SubElement(suite, "properties")
    for name in _PROPERTIES:
        SubElement(properties, "property", name=name, value=printable(getattr(report, name) or ""))
    test = SubElement(suite, "testcase", classname="run", name="the run passes", time="0")
    if report.status in _RUN_MARKS:
        SubElement(test, _RUN_MARKS[report.status], type=report.status, message=printable(headline(report)))
    return suite


def _excuse(report: Report, result: CaseResult, regressions: set[str]) -> str:
    """Say why a case is marked as skipped. Empty if it is not."""
    if report.status == "advisory":
        return "the run is advisory"
    if not report.baseline or result.status == "passed" or result.fault:
        return ""
    return "" if result.case_id in regressions else "no worse than in the baseline"


def _add_totals(element: Element) -> None:
    tags = Counter(inner.tag for inner in element.iter())
    seconds = sum(float(test.attrib["time"]) for test in element.iter("testcase"))
    element.attrib |= {name: str(tags[tag]) for name, tag in _COUNTS.items()}
    element.attrib |= {"tests": str(tags["testcase"]), "time": f"{seconds:.3f}"}


def _add_case(suite: Element, result: CaseResult, excuse: str) -> None:
    seconds = f"{result.outcome.usage.seconds:.3f}"
    name = printable(result.case_id)
    test = SubElement(suite, "testcase", classname=suite.attrib["name"], name=name, time=seconds)
    if excuse:
        SubElement(test, "skipped", message=f"{fate(result)}; {excuse}")
    elif result.status != "passed":
        message = printable(f"{fate(result)}: {why(result.outcome)}")
        mark = SubElement(test, "error" if result.fault else "failure", type=result.status, message=message)
        mark.text = Terminal().render(result.outcome)
