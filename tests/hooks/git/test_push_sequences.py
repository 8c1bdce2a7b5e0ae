"""No line reaches the default branch through the hook without an accept, a decision or a "not accepted"."""

import pytest

from support.push_sequences import Sequence


@pytest.mark.parametrize("seed", [3, 6])
def test_random_work_brings_nothing_to_main_unread(tmp_path, model, seed):
    sequence = Sequence(tmp_path, model, seed).run(60)
    assert sequence.problems == []
    assert sequence.lines_checked
