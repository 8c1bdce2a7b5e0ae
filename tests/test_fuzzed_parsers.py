"""What the fuzzer checks of each parser, on a few seeded inputs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.parsers.targets import PARSERS


@pytest.mark.parametrize("parser", PARSERS)
@given(st.data())
def test_what_the_fuzzer_checks(parser, data):
    check, samples, words = PARSERS[parser]
    text = data.draw(st.sampled_from(samples))
    for word in data.draw(st.lists(st.sampled_from(words) | st.text(max_size=3), max_size=3)):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + word + text[at:]
    check(text.encode())
