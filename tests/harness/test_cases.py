import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Case
from judge_hook.harness.cases import CaseFile
from support.judges import anchor_in, case, distinct, write_lines
from support.model_server import prompt_of
from support.samples import GOOD

TWO = [case("一", "line\u2028separator", label="good"), case("two")]
LINES = [json.dumps(one, ensure_ascii=False) for one in TWO]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"case_id": "x", "inp', "not valid JSON"),
        (b"[1]", "one JSON object"),
        pytest.param(b"[" * 1_000_000, "nested too deeply", id="deep"),
        (b'{"case_id": "caf\xe9"}', "not UTF-8"),
        (b'{"case_id": "x", "label": "good", "label": "bad"}', "'label' is given twice"),
        (case("case-0"), "case_id 'case-0' is repeated; it is also at cases.jsonl:1"),
        (case(" "), "case_id is missing"),
        ({"case_id": "x", "input": "task"}, "model_output: Field required"),
        (case("x", lable="bad"), "did you mean 'label'"),
        (case("x", expected_constraint={}), "did you mean 'expected_constraints'"),
        (case("x", must_include=["a"]), "belongs inside 'expected_constraints'"),
        (case("x", expected_constraints={"json_schema": {"type": "objekt"}}), "Schema is not valid"),
        (case("x", label="fine"), "label: should be 'good' or 'bad'"),
        (case("x", expected_constraints={"must_inclde": ["a"]}), "did you mean 'must_include'"),
        (case("x", expected_constraints={"must_include": "a"}), "must_include: should be a valid list"),
        (case("x", "", repository="project", range="HEAD"), "--repositories"),
    ],
)
def test_a_bad_line_is_named_before_any_model_is_paid(cli, model, line, message):
    path = Path(write_lines("cases.jsonl", distinct(2)))
    path.write_bytes(path.read_bytes() + b"\n" + (line if type(line) is bytes else json.dumps(line).encode()))
    done = cli("eval", path)
    assert (done.code, model.requests) == (3, [])
    assert "cases.jsonl:4: " in done.err and message in done.err


def test_an_empty_file_does_not_pass(cli):
    done = cli("eval", write_lines("cases.jsonl", []), "--model", "none")
    assert (done.code, "holds no cases" in done.err) == (3, True)


@pytest.mark.parametrize(
    "data",
    [
        "\r\n".join(LINES).encode("utf-8-sig"),
        "\r\n".join(LINES).encode("utf-16"),
        "\r".join(LINES).encode(),
        ("\n\n" + " \n\t\n".join(LINES) + "\n\n").encode(),
        b"".join((line + "\n").encode("utf-8-sig") for line in LINES),
        "\n".join(LINES).replace('"good"', '" Good", "layer": null, "rubric": null').encode(),
    ],
)
def test_files_as_people_save_them(data):
    Path("cases.jsonl").write_bytes(data)
    assert list(CaseFile("cases.jsonl")) == [Case(**one) for one in TWO]


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["scope", "x"]), inner),
    max_leaves=4,
)
_LINE = st.dictionaries(st.sampled_from([*Case.model_fields, "repository", "range"]), _JSON, max_size=3)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.binary(max_size=40) | _LINE.map(lambda fields: json.dumps(case("x") | fields).encode()))
def test_any_file_gives_cases_or_a_message(data):
    Path("cases.jsonl").write_bytes(data)
    with suppress(JudgeError):
        assert all(one.case_id for one in CaseFile("cases.jsonl", "."))


def test_standard_input(repo):
    done = repo.judge("eval", "-", "--model", "none", input="\n".join(LINES))
    assert (done.returncode, "2 of 2 cases passed" in done.stdout) == (0, True)


def from_repository(name, revisions):
    line = {"case_id": "one", "input": "Mend the mean.", "repository": name, "range": revisions}
    return write_lines("cases.jsonl", [line | {"claims": "unknown-field"}])


def test_a_case_can_name_a_range(cli, repo, judge_model):
    repo.commit({"stats.py": GOOD})
    done = cli("eval", from_repository("project", "HEAD~1..HEAD"), "--repositories", ".", "--format", "json")
    assert done.json["cases"][0]["outcome"]["coverage"]["judged"] == ["stats.py"]
    (prompt,) = (prompt_of(body) for body in judge_model.requests if not anchor_in(body))
    assert "sum(values)" in prompt and "unknown-field" not in prompt


@pytest.mark.parametrize(
    ("folder", "name", "revisions", "message"),
    [
        ("allowed", "../project", "HEAD", "there is no folder"),
        ("allowed", "link", "HEAD", "there is no folder"),
        (".", "project.git", "HEAD", "not the top of a git work tree"),
        (".", "project", "--all", "unknown revision"),
        (".", "project", "HEAD..HEAD", "holds no commits"),
    ],
)
def test_a_case_reaches_only_the_named_folder(cli, repo, model, folder, name, revisions, message):
    Path("allowed").mkdir()
    Path("allowed/link").symlink_to(repo.path)
    done = cli("eval", from_repository(name, revisions), "--repositories", folder)
    assert (done.code, "cases.jsonl:1: " in done.err, message in done.err) == (3, True, True)
    assert model.requests == []
