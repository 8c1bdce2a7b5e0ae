"""The runners' output is read whatever the tests are called, and whatever else is printed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.evidence.runners import read_output
from support.parsers.runner_output import SAMPLES, WRITERS, pytest_output

WORDS = st.from_regex(r"test_[a-z]{1,8}", fullmatch=True)
SENTENCES = st.from_regex(r"[a-zé设]{1,5}( [a-z<&\"'.,/-]{1,5}){0,3}", fullmatch=True)
NAMED_BY_WORDS = ("pytest", "unittest", "go", "go -json", "cargo")


@pytest.mark.parametrize("runner", WRITERS)
@given(data=st.data())
def test_each_failure_is_read_with_its_kind(runner, data):
    write, names = WRITERS[runner], WORDS if runner in NAMED_BY_WORDS else SENTENCES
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


def test_deeply_indented_lines_that_are_no_title_of_mochas_are_passed_over():
    indented = f"{' ' * 30}a line of a diff\n" * 20
    report, _ = read_output(
        f"  0 passing (5ms)\n  1 failing\n  1) a:\n  Error\n  2) in its message\n{indented}"
    )
    assert [failure.name for failure in report.failures] == ["a"]


def test_half_a_character_in_gos_events_can_be_stored():
    events = "\n".join(WRITERS["go -json"]([("TestA", True)], 0)).replace("no good", r"\ud800 no good")
    [failure] = read_output(events)[0].failures
    assert b"no good" in failure.output.encode()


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
