import pytest

from judge_hook.core.records import Finding
from judge_hook.secrets.quoting import quote_line, safe_quote
from support.tokens import github_token, noise


@pytest.mark.parametrize(
    ("line", "quote"),
    [
        ('API_KEY = "{}"  # and tulip', 'API_KEY = "[masked github-token]'),
        ('{{"pin": "tulip", "token": "{}"}}', '"token": "[masked github-token]'),
        ("bob,tulip,{},daisy", "[masked github-token]"),
        ("tulip:{}", "[masked github-token]"),
    ],
)
def test_only_the_name_before_a_secret_is_quoted(line, quote):
    line = line.format(github_token())
    assert safe_quote(line) == safe_quote(quote) == quote
    assert Finding(rule="no-print", severity="note", message="", quote=line).quote == quote


def test_other_lines_are_quoted_whole():
    assert safe_quote("print(total)  # why\nreturn") == "print(total)  # why\nreturn"


def test_a_line_is_masked_in_the_light_of_its_neighbours():
    lines = ["env:", "- name: DB_PASSWORD", f"  value: {noise(16)}", "image: app"]
    assert [quote_line(lines, index) for index in (2, 3)] == ["[masked password]", "image: app"]
