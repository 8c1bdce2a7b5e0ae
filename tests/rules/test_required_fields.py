import json

import pytest

from judge_hook import JudgeError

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


SERVICE = {"type": "object", "required": ["on"], "properties": {"on": {"type": ["string", "boolean"]}}}
BY_SCHEMA = '[[rules.required]]\npaths = ["a/*"]\njson_schema = "schema.json"'


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a/a.yml", "on: push\n", set()),
        ("a/a.yml", "on: 2020-01-01\n---\non: true\n---\n", set()),
        ("a/a.yml", "on: !Ref a\nb: !Join [a]\nc: !Sub {a: 1}\n", set()),
        ("a/a.json", '// why\n{"on": "a",}\n', set()),
        ("a/a.toml", 'on = "a"\n', set()),
        ("a/a.yml", "$ANSIBLE_VAULT;1.1;AES256\n6162\n", {"note required-fields"}),
        ("a/a.yml", "on: a\n---\noff: b\n", {"block required-fields"}),
        ("a/a.yml", "on: 1\n", {"block required-fields"}),
        ("a/a.yml", "on: [\n", {"block required-fields", "block syntax"}),
        ("a/a.yml", "a: &a 1\nb: [" + "*a, " * 31 + "]\n", {"review rule_error"}),
    ],
)
def test_data_is_read_as_its_own_reader_would(said, path, text, expected):
    assert said({"schema.json": json.dumps(SERVICE)}, {path: text}, BY_SCHEMA) == expected


@pytest.mark.parametrize(
    ("path", "text"),
    [("a.rst", "Context\n~~~~~~~\n"), ("a.adoc", "== Context\n"), ("a.md", "\ufeff**Context**:\r\n")],
)
def test_headings_in_other_forms(said, path, text):
    assert said({}, {path: text}, '[[rules.required]]\npaths = ["a.*"]\nheadings = ["context"]') == set()


@pytest.mark.parametrize(
    ("files", "message"), [({}, "no schema file"), ({"schema.json": "{"}, "not valid JSON")]
)
def test_a_missing_or_broken_schema_file_is_named(said, files, message):
    with pytest.raises(JudgeError, match=message):
        said(files, {"a/a.json": "{}"}, BY_SCHEMA)
