import pytest

CONFLICT = f"{'<' * 7} HEAD\na\n{'=' * 7}\nb\n{'>' * 7} main\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "severity"),
    [
        ("a.md", "```\na\n" + "b\n" * 9 + "```\n", f"```\n{CONFLICT}" + "b\n" * 9 + "```\n", "block"),
        ("yarn.lock", "a\n", CONFLICT, "block"),
        ("a.yml", "a: 1\n", f"a: 1\n{'=' * 7}\n", "block"),
        ("tests/test_merge.py", "", f'TEXT = """\n{CONFLICT}"""\n', "note"),
    ],
    ids=range(4),
)
def test_conflict_markers_by_place(found, path, old, new, severity):
    findings = found({path: old}, {path: new})
    assert [one.severity for one in findings if one.rule == "conflict-marker"] == [severity]


def severities(findings):
    return [one.severity for one in findings if one.rule == "conflict-marker"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.txt", CONFLICT),
        ("a.c", f"int a;\n{'>' * 7} 1a2b3c4 (Add a)\n"),
        ("a.css", f"{'<' * 7} Updated upstream\n"),
        ("a.txt", CONFLICT.replace("\n", "\r\n")),
        ("CHANGELOG.rst", f"- Mend a conflict\n{CONFLICT}"),
        ("a.py", f'def merge():\n    """\n{CONFLICT}    """\n'),
        ("tests/test_a.py", CONFLICT),
    ],
    ids=range(7),
)
def test_markers_that_are_left_over(found, path, text):
    assert severities(found({}, {path: text})) == ["block"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", f"```\n{CONFLICT}```\n"),
        ("a.adoc", f"A conflict looks like this:\n\n----\n{CONFLICT}----\n"),
        ("a.html", f"<p>冲突</p>\n<pre>\n{CONFLICT}</pre>\n"),
        ("a.py", f'"""Reads a conflict:\n\n{CONFLICT}"""\n'),
        ("tests/example.ipynb.broken", CONFLICT),
        ("a.txt", CONFLICT.replace("HEAD", "SEARCH").replace("main", "REPLACE")),
    ],
    ids=range(6),
)
def test_markers_that_are_shown_on_purpose(found, path, text):
    assert severities(found({}, {path: text})) == ["note"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.rst", f"Heading\n{'=' * 7}\n"),
        ("a.c", f"/*\nHeading\n{'=' * 7}\n*/\n"),
        ("a.py", f'"""\nHeading\n{"=" * 7}\n"""\ndef f(:\n'),
        ("a.md", f"{'|' * 7}\n"),
        ("a.eml", f"{'>' * 7} as I said before\n{'>' * 7}\n"),
        ("a.bf", f"{'<' * 7}\n{'>' * 7} +++\n"),
    ],
    ids=range(6),
)
def test_lines_that_only_look_like_markers(found, path, text):
    assert severities(found({}, {path: text})) == []
