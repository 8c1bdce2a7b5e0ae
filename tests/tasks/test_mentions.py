import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.tasks.mentions import mentions_in


def followed(text):
    return [one.name for one in mentions_in(text) if one.is_followed]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("implement @PLAN.md", "PLAN.md"),
        ("@notes.md", "notes.md"),
        ("step 2 of docs/plans/totals.md", "docs/plans/totals.md"),
        ("Do steps 2, 3 and 4 of ./docs/totals.md.", "docs/totals.md"),
        ("Add the mean, as described in `docs/my totals.md`", "docs/my totals.md"),
        ("Add the mean according to\ndocs\\totals.rst", "docs/totals.rst"),
        ("Add the mean\n\nPlan: docs/totals.md", "docs/totals.md"),
        ("Add the mean (step 2 of totals.md)", "totals.md"),
        ("Implement [the plan](docs/totals.md)", "docs/totals.md"),
        ("Implement docs/totals.md#step-2 and update README.md", "docs/totals.md"),
        ("Fix the bugs described in BUGS.TXT", "BUGS.TXT"),
        ("Implement the endpoints specified in api/openapi.yaml", "api/openapi.yaml"),
        ("请按照docs/计划.md实现求和", "docs/计划.md"),
    ],
)
def test_a_plan_to_follow(text, name):
    assert followed(text) == [name]


@pytest.mark.parametrize(
    "text",
    [
        "Write PLAN.md",
        "Create a plan in @docs/plans/totals.md",
        "Update step 2 of PLAN.md",
        "Updating step 2 of PLAN.md",
        "Fix a typo in @README.md",
        "Add the spec docs/totals.md",
        "Remove the install section from README.md",
        "Clarify the install section of README.md",
        "Read the list of tasks from tasks.txt",
        "Load the rest of words.txt lazily",
        "Implement robots.txt",
        "Implement llms.txt support",
        "Implement config.json",
        "Bump requests in requirements.txt",
        "Implement https://example.com/docs/plan.md",
        "Implement plan.md.bak",
        "Thanks to dev@example.org",
        "Follow python.org",
        "Use one line per README.md entry",
        "Add the mean of a list",
    ],
)
def test_no_plan_to_follow(text):
    assert followed(text) == []


def test_a_plan_that_is_to_be_written_first():
    (mention,) = mentions_in("Write PLAN.md, then implement PLAN.md")
    assert mention.is_followed and mention.is_written


def test_a_name_alone_can_make_a_file_worth_reading():
    (mention,) = mentions_in("Add the mean; see docs/specs/totals.md and CHANGELOG.md")
    assert (mention.name, mention.is_followed) == ("docs/specs/totals.md", False)


@given(st.lists(st.sampled_from(["implement ", "@", "`", "a", "/", ".md", ".", " ", "\n", "\\", "按照"])))
def test_every_name_is_one_line_with_a_suffix(pieces):
    for mention in mentions_in("".join(pieces)):
        assert mention.name.endswith(".md") and "\n" not in mention.name
