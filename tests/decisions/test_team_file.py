import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.core.records import Locator, Waiver
from judge_hook.decisions.team_file import MAX_BYTES, TeamDecision, lines_to_offer, parse

TEXT = "# Why\nbilling/ | Floats are fine here, as Zoë said\n\na.py | meant | drops a page | x = a | b\n"
READ = [
    TeamDecision("billing/", "Floats are fine here, as Zoë said"),
    TeamDecision("a.py", "meant", "drops a page", "x = a | b"),
]


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", " \t\n  ").encode(),
        TEXT.rstrip().encode(),
    ],
)
def test_it_is_read_however_it_was_saved(data):
    assert parse(data) == (READ, "", None)


@pytest.mark.parametrize(
    "line", ["no bar", "a.py |", "| why", "a | b | c", "=======", "a\\ | why", "a\0 | b"]
)
def test_a_broken_line_is_named_and_the_others_are_read(line):
    read = parse(f"{TEXT}{line}\n".encode())
    assert (read.decisions, read.line, read.problem[:8]) == (READ, 5, "line 5: ")


def test_a_file_that_cannot_be_read_says_why():
    assert "is not UTF-8 (see line 2)" in parse(TEXT.encode("latin-1")).problem
    assert "larger than 256 KB" in parse(b"#" * (MAX_BYTES + 1)).problem


@given(st.binary(max_size=60) | st.text("ab|#\\![*/ \n\r\0", max_size=30).map(str.encode))
def test_no_content_crashes_the_parser(data):
    for decision in parse(data).decisions:
        assert decision.reason and decision.applies_to(["a/b"]) in (True, False)


WORDS = st.text(min_size=1, max_size=20).filter(lambda text: text.strip() and text.isprintable())


@given(st.text("ab#]!*", min_size=1, max_size=5), st.text(max_size=20), WORDS, WORDS)
def test_an_offered_line_is_read_back(path, reason, words, code):
    waiver = Waiver(id="1", words=words, locator=Locator(path=path, code=code), who="ann", reason=reason)
    (line,) = lines_to_offer([waiver])
    (decision,) = parse(line.encode()).decisions
    assert decision.applies_to([path]) and decision.code == waiver.locator.code.strip()
