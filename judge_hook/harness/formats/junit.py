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
    root = Element("testsuites", name="judge-hook eval")
    suites = {"run": SubElement(root, "testsuite", name="run", timestamp=report.timestamp[:19])}
    properties = SubElement(suites["run"], "properties")
    for name in _PROPERTIES:
        SubElement(properties, "property", name=name, value=printable(getattr(report, name) or ""))
    # A tool that reads only this file must not see green for a run that did not pass.
    whole = SubElement(suites["run"], "testcase", classname="run", name="the run passes", time="0")
    if mark := _RUN_MARKS.get(report.status):
        SubElement(whole, mark, type=report.status, message=printable(headline(report)))
    regressions = (
        {flip.case_id for flip in report.baseline.flipped if flip.regression} if report.baseline else ()
    )
    for result in report.cases:
        name = printable(f"cases.{result.layer}" if result.layer else "cases")
        if name not in suites:
            suites[name] = SubElement(root, "testsuite", name=name)
        known = report.baseline and result.status != "passed" and result.case_id not in regressions
        excuse = "no worse than in the baseline" if known and not result.fault else ""
        _add_case(suites[name], result, "the run is advisory" if report.status == "advisory" else excuse)
    for element in (root, *suites.values()):
        tags = Counter(inner.tag for inner in element.iter())
        seconds = sum(float(test.attrib["time"]) for test in element.iter("testcase"))
        element.attrib |= {name: str(tags[tag]) for name, tag in _COUNTS.items()}
        element.attrib |= {"tests": str(tags["testcase"]), "time": f"{seconds:.3f}"}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{_NOT_XML.sub("?", tostring(root, "unicode"))}\n'


def _add_case(suite: Element, result: CaseResult, excuse: str) -> None:
    seconds = f"{result.outcome.usage.seconds:.3f}"
    name = printable(result.case_id)
    test = SubElement(suite, "testcase", classname=suite.attrib["name"], name=name, time=seconds)
    if excuse:
        SubElement(test, "skipped", message=f"{fate(result)}; {excuse}")
    elif result.status != "passed":
        message = printable(f"{fate(result)}: {why(result)}")
        mark = SubElement(test, "error" if result.fault else "failure", type=result.status, message=message)
        mark.text = Terminal().render(result.outcome)
