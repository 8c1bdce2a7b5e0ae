import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.rules.common import markdown
from judge_hook.rules.common.limits import PastLimit

PIECES = ["\n", "```", "~~~", "[a](b)", "[", "](", "<!--", "-->", "# h", " ", "`", "=", "> ", "- ", "\r\n"]


def test_links_have_their_lines():
    text = 'a\n[b](1) <img src="2">\n[c][d] [^e]\n\n'
    text += '<p>\n<!-- <a href="0"> -->\n<a href="3">\n\n[d]: 4\n[^e]: f\n'
    assert sorted(markdown.links(text)) == [(2, "1"), (2, "2"), (7, "3"), (9, "4")]


def test_a_fence_in_a_list_or_a_component_is_code():
    assert markdown.fenced_lines("1. a\n   ```\n   b\n   ```\n\nc\n") == {2, 3, 4}
    assert 3 in markdown.fenced_lines("<Tabs>\n```\nb\n```\n</Tabs>\n")


def test_anchors_come_from_every_kind_of_heading():
    text = "# A `b`\n\nC\n=\n\n<h2>D</h2>\n\n## [E](f) {#g}\n\n<!-- # H -->\n\n```\n# I\n```\n"
    assert markdown.anchors(text) - markdown.anchors("") == {"ab", "c", "d", "e", "g"}


def test_a_document_of_too_many_elements_is_refused(monkeypatch):
    monkeypatch.setattr(markdown, "MAX_MARKDOWN_TOKENS", 10)
    with pytest.raises(PastLimit, match="Markdown elements"):
        markdown.headings("# a\n" * 10)


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_a_link_lies_in_the_text_and_outside_code(text):
    for link in markdown.links(text):
        assert 1 <= link.line <= text.count("\n") + 1
        assert link.line not in markdown.fenced_lines(text)
