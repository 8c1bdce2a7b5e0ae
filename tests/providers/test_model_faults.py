"""Whatever a model server does wrong, the outcome is escalate, with the cause."""

import pytest

from judge_hook import Case, judge
from judge_hook.providers import retrying
from support.model_server import ACCEPT, IMPROVE, Http, completion, error
from support.samples import GOOD, numbered

CASE = Case(input="Write the mean of a list", model_output=GOOD)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(retrying, "sleep", waited.append)
    return waited


@pytest.mark.parametrize(
    ("response", "reason", "cause", "attempts"),
    [
        (error(400, "bad request"), "provider_error", "400: bad request", 2),
        (error(402, "pay up"), "provider_error", "no credit", 1),
        (error(429, "no money", "insufficient_quota"), "provider_error", "insufficient_quota", 1),
        (error(429, "slow down", Retry_After=3600), "provider_error", "slow down", 1),
        (error(429, "slow down"), "provider_error", "slow down", 2),
        (error(200, "upstream died"), "provider_error", "upstream died", 2),
        (Http(502, b"<html>Bad gateway"), "provider_error", "Bad gateway", 2),
        (Http(400, [{"error": {"message": "in an array"}}]), "provider_error", "in an array", 2),
        (Http(307, b"", {"Location": "/elsewhere"}), "provider_error", "307", 1),
        (Http(200, {"choices": []}), "provider_error", "not a chat completion", 2),
        (Http(200, b"{", {"Content-Length": 99}), "provider_error", "127.0.0.1", 2),
        (Http(200, b" " * 5_000_000), "invalid_reply", "over 4 MB", 2),
        (completion(ACCEPT, "error"), "provider_error", "failed while answering", 2),
        (completion("", "length"), "invalid_reply", "cut short", 2),
        (completion(ACCEPT, "length"), "invalid_reply", "cut short", 2),
        ("Prose alone", "invalid_reply", "no JSON", 2),
        ("{}", "invalid_reply", "no JSON", 2),
        (ACCEPT.replace("4", "true"), "invalid_reply", "not a number", 2),
    ],
)
def test_fault(model, response, reason, cause, attempts):
    model.says(response)
    outcome = judge(CASE)
    assert (outcome.verdict, outcome.reasons, len(model.requests)) == ("escalate", [reason], attempts)
    assert cause in outcome.rounds[0].fault.message
    assert outcome.coverage.judged == []
    model.says(ACCEPT)
    assert judge(CASE).verdict == "accept", "a fault must not be cached"


def test_the_retry_obeys_retry_after(model, waits):
    model.says(error(429, "slow down", Retry_After=7), ACCEPT)
    outcome = judge(CASE)
    assert (outcome.verdict, outcome.usage.calls, waits) == ("accept", 2, [7])


def test_a_bad_key_is_not_retried_or_repeated(model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "mistyped-key")
    outcome = judge(CASE)
    assert (outcome.reasons, outcome.usage.calls) == (["provider_error"], 1)
    assert "mistyped-key" not in outcome.model_dump_json()


def test_only_the_deep_model_is_unknown(model, monkeypatch):
    monkeypatch.setenv("JUDGE_DEEP_MODEL", "openai/absent")
    model.says(lambda body: error(404, "no such model") if body["model"] == "absent" else IMPROVE)
    outcome = judge(CASE)
    assert (outcome.reasons, outcome.rounds[-1].model) == (["provider_error"], "openai/absent")


def test_a_refused_connection(model):
    model.shutdown()
    model.server_close()
    assert "Connection refused" in judge(CASE).rounds[0].fault.message


def test_a_server_without_structured_output(model):
    model.says(
        lambda body: error(400, "response_format is unavailable") if "response_format" in body else ACCEPT
    )
    assert judge(CASE).verdict == "accept"


def test_a_trickle_stops_at_the_time_limit(model, tmp_path):
    (tmp_path / ".judge.toml").write_text("[timeouts]\nquick = 0.3")
    model.says(Http(200, completion(ACCEPT).body, drip=0.1))
    outcome = judge(CASE)
    assert (outcome.reasons, outcome.usage.calls) == (["timeout"], 2)


def test_a_hook_has_one_limit_in_all(hooked, model):
    hooked.land({".judge.toml": "[timeouts]\nhook = 0.5"})
    model.says(Http(200, completion(ACCEPT).body, drip=0.1))
    hooked.commit({"stats.py": GOOD})
    assert hooked.push().returncode == 0
    assert hooked.log()[-1]["reasons"] == ["timeout"]
    assert len(model.requests) <= 1


@pytest.mark.parametrize(("counted", "verdict"), [(2050, "escalate"), (4096, "escalate"), (7000, "accept")])
def test_a_silently_cut_prompt(model, counted, verdict):
    model.says(completion(ACCEPT, prompt_tokens=counted))
    assert judge(Case(input="List the values", model_output=numbered(600))).verdict == verdict


def test_one_failed_chunk_keeps_the_rest_from_accepting(model):
    model.says(lambda body: "prose" if "+value_2999 " in body["messages"][1]["content"] else ACCEPT)
    outcome = judge(Case(input="List the values", model_output=numbered(3000)))
    assert (outcome.verdict, outcome.reasons) == ("escalate", ["invalid_reply"])
