import json
import re

import pytest

from judge_hook.core.records import Case
from judge_hook.harness import outbox
from judge_hook.harness.batch import export_requests
from judge_hook.harness.replies import import_replies
from judge_hook.setup import load_setup
from support.judges import (
    ANCHORS,
    MIXED,
    anchor_in,
    batch_output,
    case,
    distinct,
    fair,
    findings_of,
    read_lines,
    store,
    write_lines,
)
from support.model_server import ACCEPT, IMPROVE, completion, prompt_of
from support.samples import GOOD
from support.tokens import github_token

EXPORT = (
    "eval",
    "cases.jsonl",
    "--model",
    "openai/test",
    "--format",
    "json",
    "--export-requests",
    "in.jsonl",
)


def rounds(cli, answer=batch_output, *options):
    """Export and import until there is a report. Gives it, and the requests of each file."""
    done, files = cli(*EXPORT, *options), []
    while requests := read_lines("in.jsonl"):
        assert (done.code, done.json["status"], done.json["written"]) == (2, "waiting", len(requests))
        files.append(requests)
        assert len(files) < 12
        done = cli(*EXPORT, *options, "--import-replies", write_lines("out.jsonl", answer(requests)))
    return done, files


@pytest.mark.parametrize("rubric", ["kls", "hybrid"])
def test_a_batch_gives_the_report_of_a_live_run(cli, judge_model, rubric):
    write_lines("cases.jsonl", MIXED)
    done, files = rounds(cli, batch_output, "--rubric", rubric)
    assert judge_model.requests == []
    live = cli(*EXPORT[:-2], "--rubric", rubric, "--no-cache")
    assert (done.code, findings_of(done.json)) == (1, findings_of(live.json))
    exported = [json.dumps(request["body"] | {"stream": False}) for requests in files for request in requests]
    assert sorted(exported) == sorted(map(json.dumps, judge_model.requests))
    assert not (store() / "cache").exists()


def test_a_judge_that_looks_things_up_takes_a_pass_for_each_turn(cli, repo, monkeypatch):
    repo.commit({"one.py": "first_marker = 1\n", "two.py": "second_marker = 2\n"})
    repo.commit({"stats.py": GOOD})
    monkeypatch.chdir(repo.path)
    write_lines("cases.jsonl", [case("commit", "", repository=repo.path.name, range="HEAD")])

    def judge(body):
        prompt = prompt_of(body)
        if anchor_in(body):
            return fair(body)
        if "requests" not in body["response_format"]["json_schema"]["schema"]["properties"]:
            return IMPROVE
        if "second_marker" in prompt:
            return ACCEPT
        path = "two.py" if "first_marker" in prompt else "one.py"
        return json.dumps({"requests": [{"tool": "read", "path": path}]})

    done, files = rounds(cli, lambda lines: batch_output(lines, judge), "--repositories", repo.path.parent)
    longest = [max(len(request["body"]["messages"]) for request in requests) for requests in files]
    assert longest[:4] == [2, 2, 4, 6]
    assert (done.code, done.json["cases"][0]["outcome"]["verdict"]) == (0, "accept")


def test_no_key_is_needed_and_a_finished_batch_is_not_paid_again(cli):
    write_lines("cases.jsonl", distinct(2))
    done, files = rounds(cli)
    assert (done.code, done.json["advisory"], len(files)) == (0, False, 1)
    assert {(line["method"], line["url"], line["body"]["model"]) for line in files[0]} == {
        ("POST", "/v1/chat/completions", "test")
    }
    again = cli(*EXPORT[:-2])
    assert findings_of(again.json) == findings_of(done.json)
    assert "a batch has just finished" in again.err


def test_ids_are_stable_and_tell_nothing(cli):
    write_lines("cases.jsonl", [one | {"note": "private-remark"} for one in MIXED])
    cli(*EXPORT)
    first = read_lines("in.jsonl")
    renamed = [one | {"case_id": f"other-{n}", "label": "good"} for n, one in enumerate(reversed(MIXED))]
    write_lines("cases.jsonl", renamed)
    cli(*EXPORT)
    assert read_lines("in.jsonl") == first
    ids = [request["custom_id"] for request in first]
    assert ids == sorted(set(ids))
    assert all(re.fullmatch("judge-[0-9a-f]{32}", name) for name in ids)
    assert not re.search("private-remark|good-accepted|bad-rejected|leap-year", json.dumps(first))


def test_other_cases_get_their_own_anchors_and_reuse_the_rest(cli):
    write_lines("cases.jsonl", distinct(2))
    rounds(cli)
    write_lines("cases.jsonl", distinct(3))
    assert cli(*EXPORT).json["waiting"] == len(ANCHORS) + 1


def test_what_the_cache_holds_is_not_exported(cli, judge_model):
    write_lines("cases.jsonl", distinct(2))
    cli(*EXPORT[:-2])
    assert cli(*EXPORT).json["waiting"] == len(ANCHORS)


@pytest.mark.parametrize(("second", "reasons"), [(ACCEPT, []), ("{}", ["invalid_reply"])])
def test_an_invalid_reply_gets_one_retry(cli, second, reasons):
    write_lines("cases.jsonl", [case("one")])
    script = ["Looks good to me!", second]
    done, files = rounds(
        cli, lambda lines: batch_output(lines, lambda body: fair(body) if anchor_in(body) else script.pop(0))
    )
    assert [len(requests) for requests in files] == [len(ANCHORS) + 1, 1]
    assert files[1][0]["custom_id"] not in {request["custom_id"] for request in files[0]}
    assert done.json["cases"][0]["outcome"]["reasons"] == reasons


@pytest.mark.parametrize(
    "failure",
    [
        {"response": {"status_code": 400, "body": {"error": {"message": "too long"}}}, "error": None},
        {"response": {"status_code": 400, "request_id": "r", "body": None}, "error": {"message": "too long"}},
        {"response": None, "error": "too long"},
    ],
)
def test_an_engines_error_leaves_the_run_incomplete(cli, failure):
    write_lines("cases.jsonl", [case("one")])

    def answer(requests):
        pairs = zip(requests, batch_output(requests), strict=True)
        return [reply if anchor_in(request["body"]) else reply | failure for request, reply in pairs]

    done, files = rounds(cli, answer)
    assert (done.code, done.json["status"], len(files)) == (2, "incomplete", 2)
    assert "too long" in done.json["problems"][0]
    assert cli(*EXPORT, "--import-replies", write_lines("late.jsonl", batch_output(files[1]))).code == 0


@pytest.mark.parametrize(
    "response",
    [
        {"status_code": 200, "body": completion(None, refusal="Not this").body},
        {"status_code": 400, "body": {"error": {"message": "Not this", "code": "content_filter"}}},
    ],
)
def test_a_refusal_is_not_exported_again(cli, response):
    write_lines("cases.jsonl", [case("one")])

    def answer(requests):
        pairs = zip(requests, batch_output(requests), strict=True)
        return [
            reply if anchor_in(asked["body"]) else reply | {"response": response} for asked, reply in pairs
        ]

    done, files = rounds(cli, answer)
    assert (len(files), done.json["cases"][0]["outcome"]["reasons"]) == (1, ["refused"])


def test_a_waiting_batch_says_what_to_do_next(cli, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_REQUESTS", 5)
    words = ["eval", write_lines("cases.jsonl", distinct(1)), "--model", "openai/test"]
    wrote = cli(*words, "--export-requests", "in.jsonl").out
    assert f"wrote 5 requests for openai/test to in.jsonl ({len(ANCHORS) - 4} more follow)" in wrote
    replies = write_lines("out.jsonl", batch_output(read_lines("in.jsonl")))
    done = cli(*words, "--import-replies", replies, "--format", "junit")
    assert (done.code, done.out, "still unanswered" in done.err) == (2, "", True)


def test_expired_requests_are_exported_again_and_first_answers_stand(cli):
    write_lines("cases.jsonl", [case("one", "WRONG")])
    cli(*EXPORT)
    requests = read_lines("in.jsonl")
    first, *rest = batch_output(requests)
    expired = first | {"response": None, "error": {"code": "batch_expired", "message": "late"}}
    cli(*EXPORT, "--import-replies", write_lines("out.jsonl", [expired, *rest]))
    assert read_lines("in.jsonl") == requests[:1]
    cli(*EXPORT, "--import-replies", write_lines("out.jsonl", [first]))
    again = write_lines("out.jsonl", batch_output(requests, lambda body: ACCEPT))
    assert cli(*EXPORT, "--import-replies", again).json["cases"][0]["outcome"]["verdict"] == "reject"


@pytest.mark.parametrize("line", ['{"custom_id": "../x", "error": "e"}', '{"custom_id": "judge-', "request"])
def test_a_broken_reply_file_is_named_and_imports_nothing(cli, tmp_path, line):
    write_lines("cases.jsonl", distinct(1))
    cli(*EXPORT)
    requests = read_lines("in.jsonl")
    lines = [json.dumps(batch_output(requests)[0]), json.dumps(requests[1]) if line == "request" else line]
    (tmp_path / "out.jsonl").write_text("\n".join(lines))
    done = cli(*EXPORT, "--import-replies", "out.jsonl")
    assert (done.code, "out.jsonl:2: " in done.err) == (3, True)
    assert not (store() / "batch").exists()


def test_a_file_names_one_model_and_keeps_to_the_limits(monkeypatch, tmp_path):
    (tmp_path / ".judge.toml").write_text('[models]\nquick = "openai/small"\ndeep = "openai/large"\n')
    monkeypatch.setattr(outbox, "MAX_REQUESTS", 15)
    setup, models = load_setup(None), []
    cases = distinct(12, "UNSURE")
    while not (done := export_requests((Case(**one) for one in cases), setup, "in.jsonl")).report:
        requests = read_lines("in.jsonl")
        models.append(({request["body"]["model"] for request in requests}, len(requests)))
        import_replies(write_lines("out.jsonl", batch_output(requests)), setup)
    assert models == [({"small"}, 15), ({"small"}, 15), ({"small"}, len(ANCHORS) + 12 - 30), ({"large"}, 12)]
    assert done.report.escalated_count == 12


def test_secrets_reach_neither_the_requests_nor_the_store(cli):
    token = github_token()
    write_lines("cases.jsonl", [case("one") | {"input": f"Use {token}."}])
    leaky = lambda body: fair(body).replace("traced", token)  # noqa: E731
    done, files = rounds(cli, lambda requests: batch_output(requests, leaky))
    assert any("[masked" in prompt_of(request["body"]).partition("Use ")[2] for request in files[0])
    assert token not in json.dumps(files) + done.out
    assert not any(token in path.read_text() for path in store().rglob("*") if path.is_file())
