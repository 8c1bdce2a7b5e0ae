"""scope and required-fields."""

import json

import pytest

from judge_hook import JudgeError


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
