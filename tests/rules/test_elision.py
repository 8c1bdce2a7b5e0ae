import pytest

BODY = "a = 1\nb = 2\nc = 3\nd = 4\n"


@pytest.mark.parametrize(
    ("path", "comment"),
    [
        ("a.py", "# ... rest of the file unchanged ..."),
        ("a.py", "# (Other methods remain the same)"),
        ("a.py", "# 其余代码保持不变"),
        ("a.js", "// ... existing code ..."),
        ("a.js", "/* Rest of the implementation */"),
        ("a.rb", "# remaining tests omitted for brevity"),
        ("a.md", "[Rest of the document unchanged]"),
        ("a.html", "<!-- ... rest of the content ... -->"),
    ],
)
def test_code_replaced_by_a_comment(said, path, comment):
    assert said({path: "z = 0\n" + BODY}, {path: f"z = 0\n{comment}\n"}) == {"block elision"}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "# The rest of the file is read lazily.\n"),
        ("a.py", "# Existing code relies on this order...\n"),
        ("a.py", 'PROMPT = """\n# ... existing code ...\n"""\n'),
        ("a.js", "f(\n  ...existing\n);\n"),
        ("a.md", "```js\n// ... existing code ...\n```\n"),
    ],
)
def test_ordinary_comments_and_examples(said, path, text):
    assert said({}, {path: text}) == set()


@pytest.mark.parametrize(
    ("path", "comment"),
    [
        ("a.rs", "/// fn main() {\n///     // ... rest of the application code goes here ...\n/// }\n"),
        ("a.js", "/**\n * init();\n * // ... rest of your code ...\n */\n"),
        ("a.js", "/*\ninit();\n// ... rest of your code ...\n*/\n"),
        ("a.go", "// Usage:\n//\n//\tinit()\n//\t... rest of the code here\n"),
        ("a.py", "# Usage:\n#     # ... existing code ...\n"),
        ("a.py", "# ... your other code goes here ...\n"),
    ],
)
def test_an_example_in_a_comment_never_blocks(found, path, comment):
    new_file = found({}, {path: comment})
    in_place_of_a_comment = found({path: "/**\n * a\n * b\n * c\n */\n"}, {path: comment})
    assert not [
        one for one in new_file + in_place_of_a_comment if (one.rule, one.severity) == ("elision", "block")
    ]


@pytest.mark.parametrize(
    "new",
    [
        "# Other fields stay the same\n",
        "# The existing logic remains\nz += 1\n",
        "# Previous code\n",
        "# ...\n",
    ],
)
def test_a_comment_that_may_describe_a_shorter_version_is_a_note(said, new):
    assert said({"a.py": "z = 0\n" + BODY + "e = 5\n"}, {"a.py": "z = 0\n" + new}) == {"note elision"}


def test_where_no_code_was_lost_it_is_a_note(said, answer):
    assert said({}, {"a.py": "a = 1\n# ... existing code ...\n"}) == {"note elision"}
    assert answer("```js\n// ... existing code ...\n```\n") == {"note elision"}
