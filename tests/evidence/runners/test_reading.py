"""The runners' output is read whatever the tests are called, and whatever else is printed."""

import json
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.evidence.runners import read_output

# Each function writes what its runner prints for these failing tests, each a name and whether it is an
# assertion, and for a number that pass. tests/evidence/runners/test_real.py runs the real ones.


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


WORDS = st.from_regex(r"test_[a-z]{1,8}", fullmatch=True)
SENTENCES = st.from_regex(r"[a-zé设]{1,5}( [a-z<&\"'.,/-]{1,5}){0,3}", fullmatch=True)
WRITERS = {
    "pytest": (pytest_output, WORDS),
    "unittest": (unittest_output, WORDS),
    "go": (go_output, WORDS),
    "go -json": (go_json_output, WORDS),
    "cargo": (cargo_output, WORDS),
    "jest": (jest_output, SENTENCES),
    "vitest": (vitest_output, SENTENCES),
    "mocha": (mocha_output, SENTENCES),
    "node tap": (node_tap_output, SENTENCES),
    "node list": (node_list_output, SENTENCES),
    "maven": (junit_output("maven"), SENTENCES),
    "gradle": (junit_output("gradle"), SENTENCES),
}
SAMPLES = ["\n".join(write([("test_a", True), ("test_b", False)], 2)) for write, _ in WRITERS.values()]


@pytest.mark.parametrize("runner", WRITERS)
@given(data=st.data())
def test_each_failure_is_read_with_its_kind(runner, data):
    write, names = WRITERS[runner]
    failures = data.draw(st.dictionaries(names, st.booleans(), min_size=1, max_size=3))
    passed = data.draw(st.integers(0, 3))
    report, _ = read_output("\n".join(["> npm's own words", *write(list(failures.items()), passed), ""]))
    assert {one.name: one.kind == "assertion" for one in report.failures} == failures
    assert (report.passed, report.runners) == (passed, [runner.split()[0]])


def test_several_runners_in_one_command_add_up():
    report, printed = read_output("\n".join(SAMPLES[number] for number in (0, 1, 2, 4, 5, 6, 8, 7, 10)))
    assert (len(report.runners), len(report.failures), report.passed) == (9, 18, 18)
    assert "<testsuite>" not in printed


@given(st.sampled_from(SAMPLES), st.integers(0, 900), st.integers(0, 200), st.text(max_size=30))
def test_output_that_is_cut_or_garbled_raises_nothing(sample, place, cut, noise):
    report, _ = read_output(sample[:place] + noise + sample[place + cut :])
    assert report.passed_ids.isdisjoint(failure.id for failure in report.failures)


def test_pytest_is_read_without_its_last_line_or_messages():
    lines = pytest_output([("test_a[x - y]", True)], 1)[:-1]
    report, _ = read_output("\n".join(line.removesuffix(" - AssertionError: 1 != 2") for line in lines))
    assert [(one.id, one.kind) for one in report.failures] == [("a.py::test_a[x - y]", "assertion")]
    assert report.passed_ids == {"a.py::test_good[0 - x]"}


@pytest.mark.parametrize(
    ("output", "said"),
    [
        ("# m/a [m/a.test]\na/x.go:3:1: undefined: gone\nFAIL\tm/a [build failed]\n", "undefined: gone"),
        ("# m/b\nb/x.go:3:1: undefined: gone\nFAIL\tm/a [build failed]\n", "undefined: gone"),
        ("panic: in init\nFAIL\tm/a\t0.01s\n", "panic: in init"),
        (
            "FAIL a.js\n  ● Test suite failed to run\n\n    gone\n"
            "Test Suites: 1 failed\nTests:       0 total\n",
            "gone",
        ),
        (" FAIL  a.ts [ a.ts ]\nError: gone\n Test Files  1 failed (1)\n      Tests  no tests\n", "gone"),
        (
            "# Error: gone\n# Subtest: a.js\nnot ok 1 - a.js\n  ---\n  exitCode: 1\n  ...\n"
            "# pass 0\n# fail 1\n# cancelled 0\n# skipped 0\n",
            "gone",
        ),
        (
            "Error: gone\n✖ a.js (1.0ms)\nℹ pass 0\nℹ fail 1\nℹ cancelled 0\nℹ skipped 0\n\n"
            "✖ failing tests:\n\ntest at a.js:1:1\n✖ a.js (1.0ms)\n  'test failed'\n",
            "gone",
        ),
    ],
)
def test_what_does_not_compile_or_load(output, said):
    [failure] = read_output(output)[0].failures
    assert (failure.kind, said in failure.output) == ("build", True)
