import pytest
from hypothesis import given

from judge_hook.github.state.tasks import split_criteria, without_comments
from support.github.texts import texts


@pytest.mark.parametrize("heading", ["## Acceptance Criteria", "**Done when:**", "acceptance criteria:"])
def test_criteria(heading):
    body = f"Do it.\n{heading}\n- [ ] one\n```\n# code\n```\n## Notes\nLater."
    assert split_criteria(body) == ("Do it.\n## Notes\nLater.", "- [ ] one\n```\n# code\n```")


@given(texts("## Acceptance criteria\n", "# Other\n", "```\n", "\nkeep\n"))
def test_splitting_an_issue_loses_no_line(body):
    assert "".join(split_criteria(body)).count("keep") == body.count("keep")


@given(texts("<!--", "-->", "a"))
def test_an_unclosed_comment_hides_nothing(text):
    assert without_comments(text + "end").endswith("end")
