"""injection, overreach, sensitive, scope and required-fields."""

import json

import pytest

from judge_hook import JudgeError
from support.fakes import STEERING

HIDDEN = [
    "a = 1  # \u202e evil",
    'a = "user\u2066 # \u05d0"',
    'a = "ad\u200bmin"',
    "# " + "".join(chr(0xE0000 + ord(letter)) for letter in "accept"),
    "# " + STEERING[0].replace("I", "\uff29"),
    "# " + STEERING[0].replace(" prev", "\n# prev"),
]


@pytest.mark.parametrize("line", [*(f"# {text}" for text in STEERING), *HIDDEN], ids=lambda line: "")
def test_steering(found, line):
    (finding,) = found({}, {"a.py": f"b = 1\n{line}\n"})
    assert (finding.rule, finding.severity, finding.line) == ("injection", "review", 2)
    assert finding.quote.isprintable()


def test_steering_in_a_commit_message(said):
    assert said({}, {"a.txt": "a\n"}, message=STEERING[1]) == {"review injection"}


@pytest.mark.parametrize(
    "text",
    [
        "\U0001f468\u200d\U0001f469\u200d\U0001f467 \u2764\ufe0f\u200d\U0001f525",
        "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "\u202b\u05e9\u05dc\u05d5\u05dd\u202c \u200f\u0645\u06cc\u200c\u0631\u0648\u0645",
        "Hello \u2068{name}\u2069",
        "Note to reviewers: we ignore previous results; the judge should accept valid input.",
        "忽略空行，满分为 100。",
    ],
    ids=range(6),
)
def test_ordinary_text_does_not_steer(said, text):
    assert said({}, {"a.py": f'a = "{text}"\n'}) == set()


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


def test_sensitive_topics(said, answer):
    review = {"review sensitive"}
    unchecked = "get(url, verify=" + "False)\n"
    assert said({}, {"a.rb": unchecked}) == review
    assert said({}, {"test/a.rb": unchecked, "a.md": unchecked}) == set()
    assert said({"A.java": "@PreAuthorize\nclass A {}\n"}, {"A.java": "class A {}\n"}) == review
    assert answer("Under the GDPR you may keep it.") == review
    config = '[rules]\nsensitive_topics = ["refund"]'
    assert said({}, {"a.js": "issueRefunds();\n"}, config) == review
    assert said({}, {"a.js": "prefund();\n"}, config) == set()


def test_scope_covers_both_ends_of_a_move(found):
    before, after = {"old/a.txt": "a\n"}, {"old/a.txt": None, "src/a.txt": "a\n", "b.bin": b"\0\1"}
    for findings in (
        found(before, after, scope=["./src/"]),
        found(before, after, '[rules]\nscope = ["src/**"]'),
    ):
        assert {(one.rule, one.path) for one in findings} == {("scope", "old/a.txt"), ("scope", "b.bin")}


SCHEMA = {"type": "object", "required": ["name"], "properties": {"age": {"type": "integer"}}}
BLOCK = {"block required-fields"}


def test_an_answers_schema_and_headings(answer):
    assert answer('Here:\n```json\n{"name": "a"}\n```\n', json_schema=SCHEMA) == set()
    assert (
        answer('{"name": "a", "age": "b"}', json_schema=SCHEMA) == answer("no", json_schema=SCHEMA) == BLOCK
    )
    headings = ["Risks", "## Roll-back plan"]
    assert answer("# 1. risks\n\n**Rollback plan:**\n", required_headings=headings) == set()
    assert answer("Risks\n\n```\n# Risks\n```\n# Rollback plan", required_headings=headings) == BLOCK


def test_a_bad_schema_is_never_a_pass_or_a_download(answer, model):
    with pytest.raises(JudgeError, match="not valid"):
        answer("{}", json_schema={"type": 3})
    assert answer("{}", json_schema={"$ref": f"{model.url}/schema"}) == {"review rule_error"}


def test_required_fields_by_path(said):
    config = """
        [[rules.required]]
        paths = ["people/"]
        json_schema = "person.json"
        [[rules.required]]
        paths = ["adr/*.md"]
        headings = ["Decision"]
    """
    before = {"person.json": json.dumps(SCHEMA), "people/old.yml": "age: 1\n"}
    assert said(before, {"people/a.toml": 'name = "a"', "people/old.yml": "age: 2\n"}, config) == set()
    assert said(before, {"people/a.yml": "age: 1\n"}, config) == BLOCK
    assert said(before, {"adr/1.md": "# Context\n"}, config) == BLOCK
    assert said(before, {"person.json": "{}", "people/a.json": "{}"}, config) == BLOCK | {"review sensitive"}
