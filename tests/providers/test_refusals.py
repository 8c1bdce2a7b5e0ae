"""A refusal is no outage: its category is named, it is not retried, and a person is asked."""

import pytest

from judge_hook import judge
from support.model_server import ACCEPT, Http, completion, error
from tests.providers.stand_in import StandIn, claude, opencode
from tests.providers.vendors import CASE, message


def refusal(details):
    return Http(200, message(ACCEPT, "refusal").body | {"stop_details": details})


def assert_goes_to_a_person(outcome, named):
    assert (outcome.verdict, outcome.reasons, outcome.usage.calls) == ("escalate", ["refused"], 1)
    assert (outcome.needs_person, outcome.model_failed) == (True, False)
    assert named in outcome.rounds[0].fault.message
    assert outcome.coverage.judged == []


@pytest.mark.parametrize(
    ("provider", "response", "named"),
    [
        ("anthropic", refusal({"category": "cyber", "explanation": "Too risky."}), "cyber: Too risky."),
        ("anthropic", refusal({"category": "brand_new", "explanation": None}), "category brand_new"),
        ("anthropic", refusal({"category": None, "explanation": None}), "no category"),
        ("anthropic", refusal(None), "no category"),
        ("openai", completion(None, refusal="I cannot"), "I cannot"),
        ("openai", completion(ACCEPT, "content_filter"), "content_filter"),
        ("openai", error(403, "Not this one.", "cyber_policy"), "cyber_policy"),
        ("openai", error(400, "It may violate our usage policy.", "invalid_prompt"), "invalid_prompt"),
        ("gemini", Http(200, {"choices": [{"finish_reason": "content_filter: RECITATION"}]}), "RECITATION"),
        ("azure", error(400, "The prompt was filtered", "content_filter"), "content_filter"),
        ("openrouter", error(403, 'Your input was flagged for "violence"', 403), "violence"),
    ],
)
def test_a_service_refuses(vendor, provider, response, named):
    server = vendor(provider)
    server.says(response, ACCEPT)
    assert_goes_to_a_person(judge(CASE, model=f"{provider}/m"), named)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("program", "events", "named"),
    [
        ("claude", claude("Safeguards flagged it", is_error=True, stop_reason="refusal"), "Safeguards"),
        ("claude", claude("It appears to violate our Usage Policy", is_error=True), "Usage Policy"),
        (
            "codex",
            [{"type": "turn.failed", "error": {"message": "This request has been flagged"}}],
            "flagged",
        ),
        ("opencode", opencode(ACCEPT, "content-filter"), "content-filter"),
    ],
)
def test_a_program_refuses(tmp_path, monkeypatch, program, events, named):
    StandIn(program, tmp_path, monkeypatch).prints(events, code=1)
    assert_goes_to_a_person(judge(CASE, model=f"{program}/m"), named)


def test_a_rate_limit_that_cites_a_policy_is_still_an_outage(vendor):
    vendor("openai").says(error(429, "Slow down; see our usage policies"), ACCEPT)
    assert judge(CASE, model="openai/m").verdict == "accept"
