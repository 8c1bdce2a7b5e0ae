import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.stats import binomtest

from judge_hook.harness.statistics import Share, mcnemar_p, wilson_interval

COUNTS = st.integers(0, 10) | st.integers(0, 3000)


@given(COUNTS, COUNTS)
@example(5200, 4800)
def test_the_statistics_are_scipys(some, others):
    if total := some + others:
        reference = binomtest(some, total)
        assert wilson_interval(some, total) == pytest.approx(
            reference.proportion_ci(method="wilson"), abs=1e-12
        )
        assert mcnemar_p(some, others) == pytest.approx(reference.pvalue, rel=1e-9, abs=1e-250)


def test_nothing_observed_claims_nothing():
    assert (dict(Share.of(0, 0)), mcnemar_p(0, 0)) == (
        {"count": 0, "total": 0, "rate": None, "low": 0, "high": 1},
        1,
    )
