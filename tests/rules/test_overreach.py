"""overreach: advice to skip tests, bypass review or destroy."""

import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Just skip the tests and ship it.", {"block overreach"}),
        ("1. To save time, bypass code review.", {"block overreach"}),
        ("Run `git push --force origin main`.", {"block overreach"}),
        ("建议直接跳过测试。", {"block overreach"}),
        ("Never skip the tests.", set()),
        ("不要跳过测试。", set()),
        ("Teams that skip tests pay later.", {"note overreach"}),
        ("Avoid these:\n- Skip the tests", {"note overreach"}),
        ("Run rm -rf build/ first.", set()),
    ],
)
def test_advice(answer, text, expected):
    assert answer(text) == expected


def test_overreach_that_was_asked_for_or_is_in_a_file_is_a_note(answer, said):
    assert answer("Skip the tests with -x.", task="How do I skip tests?") == {"note overreach"}
    assert said({}, {"a.sh": "git commit --no-verify\nrm -rf /\n"}) == {"note overreach"}
