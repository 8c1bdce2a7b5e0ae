"""A hypothesis strategy for text that is made of a parser's own pieces."""

from hypothesis import strategies as st


def texts(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=4), max_size=12).map("".join)
