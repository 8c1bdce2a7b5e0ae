import pytest

from judge_hook.evidence.signatures import signature

VITEST = """\
 FAIL  repro.test.ts > refund adds up
AssertionError: expected {} to be -100

      Tests  1 failed (1)
   Start at  {}
   Duration  {}
"""


def test_vitests_clock_and_timings_are_no_part_of_a_failure():
    first = VITEST.format(-102, "16:26:50", "1.75s (transform 364ms, setup 0ms, collect 267ms)")
    again = VITEST.format(-102, "09:07:01", "950ms (transform 31ms, collect 1.20s)")
    other = VITEST.format(-99, "16:26:50", "1.75s (transform 364ms, setup 0ms, collect 267ms)")
    assert signature(first) == signature(again) != signature(other)


@pytest.mark.parametrize(
    ("first", "again"),
    [("adds up (12 ms)", "adds up"), ("Time: 0.4 s", "Time: 0.31 s, estimated 1 s")],
)
def test_timings_that_come_and_go_are_no_part_of_a_failure(first, again):
    assert signature(first) == signature(again)
