"""What each test runner prints, as lines.

Each writer takes the failing tests, each a name and whether it is an assertion, and the number that pass.
tests/evidence/runners/test_real.py runs the real ones.
"""

import json
from xml.sax.saxutils import escape, quoteattr


def python_error(is_check):
    return "AssertionError: 1 != 2" if is_check else "TypeError: no good"


def pytest_output(failures, passed):
    lines = ["=" * 30 + " FAILURES " + "=" * 30]
    for name, is_check in failures:
        lines += [f"_____ {name} _____", f"a.py:1: in {name}", f"E   {python_error(is_check)}"]
    lines.append("===== short test summary info =====")
    lines += [f"FAILED a.py::{name} - {python_error(is_check)}" for name, is_check in failures]
    lines += [f"PASSED a.py::test_good[{number} - x]" for number in range(passed)]
    return [*lines, f"{len(failures)} failed, {passed} passed in 0.12s"]


def unittest_output(failures, passed):
    lines = []
    for name, is_check in failures:
        word = "FAIL" if is_check else "ERROR"
        lines += ["=" * 70, f"{word}: {name} (a.Tests.{name})", "-" * 70, python_error(is_check), ""]
    return [*lines, "-" * 70, f"Ran {len(failures) + passed} tests in 0.001s", "", "FAILED (failures=1)"]


def go_output(failures, passed):
    lines = [f"--- PASS: TestGood{number} (0.00s)" for number in range(passed)]
    for name, is_check in failures:
        said = "    a_test.go:4: no good" if is_check else "panic: no good"
        lines += [f"=== RUN   {name}", said, f"--- FAIL: {name} (0.00s)"]
    return [*lines, "FAIL", "FAIL\texample.com/a\t0.01s"]


def go_json_output(failures, passed):
    events = (
        {"Action": "output", "Package": "example.com/a", "Output": f"{line}\n"}
        for line in go_output(failures, passed)
    )
    return [json.dumps(event, separators=(",", ":")) for event in events]


def cargo_output(failures, passed):
    lines = ["     Running unittests src/lib.rs (target/debug/deps/a-0123456789abcdef)", "", "failures:", ""]
    for name, is_check in failures:
        said = "assertion failed: false" if is_check else "called `Option::unwrap()` on a `None` value"
        lines += [f"---- tests::{name} stdout ----", "thread 'x' panicked at src/lib.rs:1:1:", said, ""]
    lines += ["failures:", *(f"    tests::{name}" for name, _ in failures), ""]
    return [*lines, f"test result: FAILED. {passed} passed; {len(failures)} failed; 0 ignored; 0 measured"]


def jest_output(failures, passed):
    lines = ["FAIL unit a.test.js (5.1 s)", "  ● Console", "", "    console.log", ""]
    for name, is_check in failures:
        lines += [
            f"  ● suite › {name}",
            "",
            "    expect(received).toBe(expected)" if is_check else "    TypeError: x",
            "",
        ]
    lines += ["Summary of all failing tests", *lines]
    return [*lines, "Test Suites: 1 failed, 1 total", f"Tests:       1 failed, {passed} passed, 9 total"]


def vitest_output(failures, passed):
    lines = []
    for name, is_check in failures:
        lines += [f" FAIL  |unit| a.test.ts > suite > {name}", python_error(is_check), "", "⎯⎯⎯⎯[1/2]⎯", ""]
    return [*lines, " Test Files  1 failed (1)", f"      Tests  1 failed | {passed} passed (9)"]


def mocha_output(failures, passed):
    lines = [f"  {passed} passing (5ms)", f"  {len(failures)} failing", ""]
    for number, (name, is_check) in enumerate(failures, 1):
        lines += [f"  {number}) suite", f"       {name}:", f"     {python_error(is_check)}", ""]
    return lines


def node_tap_output(failures, passed):
    lines = ["TAP version 13"]
    for name, is_check in failures:
        error = python_error(is_check).partition(":")[0]
        lines += [f"# Subtest: {name}", f"not ok 1 - {name}", "  ---", f"  name: '{error}'", "  ..."]
    return [*lines, f"# pass {passed}", "# fail 1", "# cancelled 0", "# skipped 0"]


def node_list_output(failures, passed):
    lines = [f"ℹ pass {passed}", "ℹ fail 1", "ℹ cancelled 0", "ℹ skipped 0", "", "✖ failing tests:", ""]
    for name, is_check in failures:
        lines += ["test at a.test.js:1:1", f"✖ {name} (0.6ms)", f"  {python_error(is_check)}", ""]
    return lines


def junit_output(runner):
    def output(failures, passed):
        cases = [f'<testcase classname="a.ATest" name="good{number}"/>' for number in range(passed)]
        for name, is_check in failures:
            error = python_error(is_check)
            failure = f"<failure type={quoteattr(error.partition(':')[0])}>{escape(error)}</failure>"
            cases.append(f'<testcase classname="a.ATest" name={quoteattr(name)}>{failure}</testcase>')
        return ["", f"judge-report-of {runner}", "<testsuite>", *cases, "</testsuite>"]

    return output


WRITERS = {
    "pytest": pytest_output,
    "unittest": unittest_output,
    "go": go_output,
    "go -json": go_json_output,
    "cargo": cargo_output,
    "jest": jest_output,
    "vitest": vitest_output,
    "mocha": mocha_output,
    "node tap": node_tap_output,
    "node list": node_list_output,
    "maven": junit_output("maven"),
    "gradle": junit_output("gradle"),
}
SAMPLES = ["\n".join(write([("test_a", True), ("test_b", False)], 2)) for write in WRITERS.values()]
