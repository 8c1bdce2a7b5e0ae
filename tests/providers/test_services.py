"""Each vendor's request, price and faults."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook import Case, judge
from judge_hook.providers import chat, registry
from judge_hook.providers.base import Message, ProviderFault, Request
from support.model_server import ACCEPT, IMPROVE, REJECT, Http, completion, error, verdict
from support.samples import GOOD, numbered
from support.tokens import github_token
from tests.providers.vendors import CASE, CONTRACTS, message, ollama_reply


@pytest.mark.parametrize("provider", CONTRACTS)
def test_a_verdict_and_then_the_cache(vendor, provider):
    server = vendor(provider)
    first, second = (judge(CASE, model=f"{provider}/owner/name:tag") for _ in range(2))
    assert (first.verdict, first.usage.input_tokens, first.usage.output_tokens) == ("accept", 100, 20)
    assert first.usage.cost == (0 if provider == "ollama" else None)
    assert (second.verdict, second.usage.cached_calls) == ("accept", 1)
    assert [body["model"] for body in server.requests] == ["owner/name:tag"]


@pytest.mark.parametrize("provider", CONTRACTS)
def test_a_token_in_the_task_is_not_sent(vendor, provider):
    server, token = vendor(provider), github_token()
    judge(Case(input=f"Write the mean; log in with {token}", model_output=GOOD), model=f"{provider}/m")
    assert "Write the mean" in json.dumps(server.requests)
    assert token not in json.dumps(server.requests)


@pytest.mark.parametrize("provider", CONTRACTS)
def test_a_bad_key_is_not_retried_or_shown(vendor, provider, monkeypatch):
    monkeypatch.setenv(vendor(provider).contract.key_variable, "mistyped-key")
    outcome = judge(CASE, model=f"{provider}/m")
    assert (outcome.reasons, outcome.usage.calls) == (["provider_error"], 1)
    assert "check the key" in outcome.rounds[0].fault.message
    assert "mistyped-key" not in outcome.model_dump_json()


def test_three_tiers_at_three_vendors_each_with_its_own_key(vendor, monkeypatch):
    tiers = {"QUICK": "gemini", "DEEP": "anthropic", "TIEBREAKER": "openai"}
    servers = [vendor(provider) for provider in tiers.values()]
    for tier, preset in tiers.items():
        monkeypatch.setenv(f"JUDGE_{tier}_MODEL", preset)
    for server, reply in zip(servers, (verdict(4, p=60), REJECT, ACCEPT), strict=True):
        server.says(reply)
    outcome = judge(CASE)
    assert outcome.verdict == "accept"
    assert [server.requests[0]["model"] for server in servers] == [
        "gemini-3.5-flash-lite",
        "claude-sonnet-5-5",
        "gpt-6.3-astra",
    ]
    assert outcome.usage.cost == pytest.approx((100 * (0.3 + 2 + 8) + 20 * (2.5 + 10 + 40)) / 1e6)


def test_another_vendors_key_is_no_key(vendor):
    server = vendor("openai")
    outcome = judge(CASE, model="anthropic")
    assert (outcome.reasons, server.requests) == (["no_model"], [])
    assert "set ANTHROPIC_API_KEY" in outcome.notes[0]


@pytest.mark.parametrize(
    ("model", "sent"),
    [
        ("openai", ("gpt-6-luna", "low")),
        ("openai/gpt-6-luna@high", ("gpt-6-luna", "high")),
        ("openai/unlisted", ("unlisted", None)),
        ("openai/dated@20260101", ("dated@20260101", None)),
    ],
)
def test_effort(vendor, model, sent):
    server = vendor("openai")
    judge(CASE, model=model)
    assert (server.requests[0]["model"], server.requests[0].get("reasoning_effort")) == sent


def test_anthropic_caches_a_prefix_that_no_change_alters(vendor):
    server = vendor("anthropic")
    judge(CASE, model="anthropic")
    judge(Case(input="List the values", model_output=numbered(3)), model="anthropic")
    first, second = server.requests
    assert (first["system"], first["output_config"]) == (second["system"], second["output_config"])
    assert first["system"][-1]["cache_control"] == {"type": "ephemeral"}
    assert first["output_config"]["effort"] == "low"


def test_openais_own_host_stores_nothing_and_caches_only_the_prefix(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "never-sent")
    listed, older = (
        registry.connect(f"openai/{name}").body(Request("fixed", [Message("user", "change")], {}))
        for name in ("gpt-6-luna", "gpt-4.1")
    )
    assert (listed["store"], older["store"]) == (False, False)
    assert listed["prompt_cache_options"] == listed["messages"][0]["content"][0]["prompt_cache_breakpoint"]
    assert "prompt_cache" not in json.dumps(older)


def test_openrouter_may_not_shorten_the_prompt(vendor):
    server = vendor("openrouter")
    judge(CASE, model="openrouter/a/b")
    assert server.requests[0]["plugins"] == [{"id": "context-compression", "enabled": False}]


def counted(**usage):
    return Http(
        200, completion(ACCEPT).body | {"usage": {"prompt_tokens": 400, "completion_tokens": 10} | usage}
    )


@pytest.mark.parametrize(
    ("model", "response", "tokens", "microdollars"),
    [
        (
            "anthropic/claude-sonnet-5-5",
            message(ACCEPT, cache_read_input_tokens=200, cache_creation_input_tokens=40),
            (340, 20),
            100 * 2 + 200 * 0.1 + 40 * 2.5 + 20 * 10,
        ),
        (
            "openai/gpt-6.2-sol@low",
            counted(prompt_tokens_details={"cached_tokens": 200, "cache_write_tokens": 40}),
            (400, 10),
            160 * 2 + 200 * 0.1 + 40 * 2.5 + 10 * 10,
        ),
        ("gemini/gemini-4-carbon", counted(total_tokens=700), (400, 300), 400 * 4 + 300 * 20),
        ("openrouter/a/b", counted(cost=0.5), (400, 10), 500_000),
        ("openrouter/a/b", counted(cost=0.5, is_byok=True), (400, 10), None),
        ("openai/gpt-6-luna", counted(prompt_tokens=None), (0, 10), None),
    ],
)
def test_cost(vendor, model, response, tokens, microdollars):
    vendor(model.partition("/")[0]).says(response)
    usage = judge(CASE, model=model).usage
    assert (usage.input_tokens, usage.output_tokens) == tokens
    assert usage.cost == (microdollars and pytest.approx(microdollars / 1e6))


def test_a_wasted_attempt_is_paid_for_and_shown(vendor, repo):
    vendor("anthropic").says("prose", IMPROVE, ACCEPT)
    repo.commit({"stats.py": GOOD})
    assert (
        "3 model calls, 360 tokens, $0.0012"
        in repo.judge("check", "--model", "anthropic/claude-sonnet-5-5").stdout
    )


def anthropic_error(status, kind, text, **more):
    return Http(status, {"type": "error", "error": {"type": kind, "message": text} | more})


SPEND_LIMIT = anthropic_error(
    429, "rate_limit_error", "no", details={"error_code": "enforced_spend_limit_reached"}
)
FAILED, INVALID = "provider_error", "invalid_reply"


@pytest.mark.parametrize(
    ("provider", "response", "reason", "cause", "attempts"),
    [
        ("openai", error(429, "wait", "rate_limit_exceeded"), FAILED, "rate_limit_exceeded", 2),
        ("openai", error(429, "wait", "slow_down"), FAILED, "slow_down", 2),
        ("openai", error(429, "no", "credit_balance_exhausted"), FAILED, "credit_balance", 1),
        ("openai", error(429, "no", "project_spend_limit_exceeded"), FAILED, "spend_limit", 1),
        ("openai", error(429, "no", "organization_usage_limit_exceeded"), FAILED, "usage_limit", 1),
        ("openai", error(400, "too long", "exceed_context_size_error"), FAILED, "too long", 1),
        ("openai", error(500, "too long", "exceed_context_size_error"), FAILED, "too long", 1),
        ("openai", verdict(9), INVALID, "not a number from 1 to 5", 2),
        ("anthropic", message(ACCEPT, "max_tokens"), INVALID, "cut short", 2),
        ("anthropic", message(ACCEPT, "model_context_window_exceeded"), INVALID, "context is full", 2),
        ("anthropic", message(ACCEPT, "schema_enforcement_failed"), INVALID, "schema_enforcement_failed", 2),
        ("anthropic", message(ACCEPT, None), INVALID, "stopped early", 2),
        ("anthropic", completion(ACCEPT), FAILED, "not a message", 2),
        ("anthropic", anthropic_error(529, "overloaded_error", "Overloaded"), FAILED, "Overloaded", 2),
        ("anthropic", anthropic_error(429, "rate_limit_error", "wait"), FAILED, "rate_limit_error", 2),
        ("anthropic", anthropic_error(404, "not_found_error", "model: m"), FAILED, "model's name", 1),
        ("anthropic", SPEND_LIMIT, FAILED, "enforced_spend_limit_reached", 1),
        ("gemini", Http(429, [{"error": {"code": 429, "message": "exhausted"}}]), FAILED, "exhausted", 2),
        ("openrouter", error(200, "upstream died", 502), FAILED, "upstream died", 2),
        ("openrouter", error(200, "add credits", 402), FAILED, "no credit", 1),
        ("openrouter", error(402, "add credits", 402), FAILED, "no credit", 1),
        ("openrouter", completion(ACCEPT, "error"), FAILED, "failed while answering", 2),
        ("deepseek", completion(ACCEPT, "insufficient_system_resource"), FAILED, "insufficient_system", 2),
        ("deepseek", completion(""), INVALID, "no JSON", 2),
        ("ollama", Http(404, {"error": "model 'm' not found"}), FAILED, "`ollama pull m`", 1),
        ("ollama", Http(400, {"error": "the input length exceeds the context length"}), FAILED, "exceeds", 1),
        ("ollama", ollama_reply(ACCEPT, "length"), INVALID, "cut short", 2),
        ("ollama", ollama_reply(ACCEPT, prompt_tokens=16_384), FAILED, "cut the prompt", 1),
        ("ollama", completion(ACCEPT), FAILED, "not a chat reply", 2),
    ],
)
def test_fault(vendor, provider, response, reason, cause, attempts):
    server = vendor(provider)
    server.says(response)
    outcome = judge(CASE, model=f"{provider}/m")
    assert (outcome.verdict, outcome.reasons, len(server.requests)) == ("escalate", [reason], attempts)
    assert cause in outcome.rounds[0].fault.message


def test_a_count_that_shows_a_cut_prompt_includes_the_cached_part(vendor):
    long = Case(input="List the values", model_output=numbered(600))
    vendor("anthropic").says(
        message(ACCEPT, input_tokens=2050), message(ACCEPT, input_tokens=2050, cache_read_input_tokens=6000)
    )
    assert [judge(long, model="anthropic").verdict for _ in range(2)] == ["escalate", "accept"]


@pytest.mark.parametrize(
    ("chars", "bytes_a_token", "sizes"),
    [(100, 3, [16_384]), (60_000, 3, [32_768]), (30_000, 1, [16_384, 65_536])],
)
def test_ollama_gets_a_context_that_fits(vendor, chars, bytes_a_token, sizes):
    def answer(body):
        assert (body["truncate"], body["shift"], body["stream"]) == (False, False, False)
        fits = chars // bytes_a_token < body["options"]["num_ctx"]
        return ACCEPT if fits else Http(400, {"error": "the input length exceeds the context length"})

    server = vendor("ollama")
    server.says(answer)
    assert (
        registry.connect("ollama/m").complete(Request("s", [Message("user", "7" * chars)], {}), 30).text
        == ACCEPT
    )
    assert [body["options"]["num_ctx"] for body in server.requests] == sizes


_KEYS = (
    "choices message content finish_reason usage prompt_tokens cost refusal prompt_tokens_details text type"
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_KEYS.split()), inner, max_size=3)
    ),
    max_leaves=6,
)


@given(JSON, JSON)
def test_any_json_is_a_completion_or_a_fault(choice, usage):
    try:
        found = chat.read_completion({"choices": [choice], "usage": usage}, "openai/gpt-6-luna")
    except ProviderFault:
        return
    assert isinstance(found.text, str)
