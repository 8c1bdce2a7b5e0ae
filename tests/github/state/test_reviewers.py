import pytest
from hypothesis import given

from judge_hook.github.state.reviewers import code_owners
from support.github.texts import texts


@pytest.mark.parametrize(
    ("path", "owners"),
    [
        ("a.txt", ["all"]),
        ("src/deep/a.py", ["py", "acme/team"]),
        ("docs/a.md", ["docs"]),
        ("docs/deep/a.md", ["all"]),
        ("vendor/a.py", []),
        ("my app/[id].js", ["spaced"]),
    ],
)
def test_code_owners(path, owners):
    lines = ["# note", "* @all", "", "*.py @Py @acme/team a@example.com # @not", "docs/* @docs", "/vendor/"]
    assert code_owners("\r\n".join([*lines, r"my\ app/[id].js @spaced", "!a.txt @not"]), [path]) == owners


@given(texts("*", "/", "\\", "[", "!", "#", " @a", "\n", "**"))
def test_any_code_owners_file_can_be_read(text):
    assert all(f"@{name}" in text.lower() for name in code_owners(text, ["a/b.py"]))
