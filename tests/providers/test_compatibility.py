"""Servers that differ from the standard: each gives a verdict, or the setting that fixes it."""

import json

import pytest

from judge_hook import Case, judge
from judge_hook.providers import registry
from judge_hook.providers.base import Message, Request
from support.model_server import ACCEPT, IMPROVE, REJECT, Http, completion, error
from tests.providers.vendors import CASE, CONTRACTS


def fault_of(outcome):
    assert outcome.verdict == "escalate"
    return outcome.rounds[0].fault.message


@pytest.mark.parametrize(
    "objection",
    [
        error(400, "model: r1 does not support feature: structured-outputs"),
        error(400, "请求参数不合法"),
        Http(422, {"detail": [{"msg": "Extra inputs are not permitted"}]}),
        error(500, "Failed to parse grammar"),
        error(404, "No endpoints found that support structured outputs"),
        Http(200, {"error": {"message": "Provider returned error", "metadata": {"raw": "no json_schema"}}}),
    ],
)
def test_a_refused_schema_is_left_out_from_then_on(model, objection):
    replies = [IMPROVE, ACCEPT, ACCEPT]
    model.says(lambda body: objection if "response_format" in body else replies.pop(0))
    assert judge(CASE).verdict == "accept"
    with_schema = ["response_format" in body for body in model.requests]
    assert with_schema[:3] == [True, False, False]


def test_a_bad_request_that_is_not_about_the_schema_does_not_lose_it(vendor):
    server = vendor("openai")
    server.says(error(400, "odd"), error(503, "down"), ACCEPT)
    assert judge(CASE, model="openai/m").verdict == "accept"
    assert ["response_format" in body for body in server.requests] == [True, False, True]


def test_an_anthropic_model_without_schemas(vendor):
    objection = error(400, "This model does not support output_config.format")
    vendor("anthropic").says(lambda body: objection if "output_config" in body else ACCEPT)
    assert judge(CASE, model="anthropic/older").verdict == "accept"


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
@pytest.mark.parametrize("content", ["", None, "\n\n"])
def test_an_answer_in_the_thinking_field(model, field, content):
    model.says(completion(content, **{field: f"{ACCEPT}\n"}))
    assert judge(CASE).verdict == "accept"


def test_the_answer_outranks_the_thinking(model):
    model.says(completion(REJECT, reasoning_content=ACCEPT))
    assert judge(CASE).verdict == "reject"


@pytest.mark.parametrize(
    ("response", "said"),
    [
        (completion("", reasoning_content=f"A draft: {ACCEPT} But wait,"), "turn off thinking"),
        (completion("", "length", reasoning_content=ACCEPT), "cut short"),
        (Http(200, b'data: {"choices": []}\n\ndata: [DONE]\n\n'), "turn off streaming"),
        (error(400, "Unsupported value of reasoning_effort"), "@EFFORT"),
        (error(400, "This model's maximum context length is 4096 tokens"), "raise the server's context size"),
    ],
)
def test_a_server_that_cannot_be_used_gets_its_fix(model, response, said):
    model.says(response)
    assert said in fault_of(judge(CASE))


def test_the_end_mark_of_a_stream_after_a_plain_reply(model):
    model.says(Http(200, json.dumps(completion(ACCEPT).body).encode() + b"data: [DONE]\n\n"))
    assert judge(CASE).verdict == "accept"


def test_a_key_that_is_scoped_to_no_workspace(vendor, monkeypatch):
    server = vendor("anthropic")
    answer = server.answer
    objection = error(400, "This request must include the anthropic-workspace-id header")
    server.answer = lambda path, headers, body: (
        answer(path, headers, body) if headers["anthropic-workspace-id"] == "wrkspc_1" else objection
    )
    assert "set ANTHROPIC_WORKSPACE_ID" in fault_of(judge(CASE, model="anthropic"))
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1\r\n")
    assert judge(CASE, model="anthropic").verdict == "accept"


@pytest.mark.parametrize(
    ("effort", "taken", "sent"),
    [
        ("none", [False], [False]),
        ("minimal", ["low"], ["low"]),
        ("xhigh", ["high"], ["high"]),
        ("max", ["high"], ["max", "high"]),
        ("medium", [True], ["medium", True]),
        ("low", [False], ["low", True, False]),
    ],
)
def test_ollama_gets_the_nearest_effort_that_it_takes(vendor, effort, taken, sent):
    server = vendor("ollama")
    objection = Http(400, {"error": '"m" does not support thinking'})
    server.says(lambda body: ACCEPT if body["think"] in taken else objection)
    assert judge(CASE, model=f"ollama/m@{effort}").verdict == "accept"
    assert [body["think"] for body in server.requests] == sent


def test_an_ollama_that_keeps_to_a_schema_only_after_thinking(vendor):
    server = vendor("ollama")
    server.says(lambda body: ACCEPT if body["think"] else "It looks right to me.")
    outcome = judge(CASE, model="ollama")
    assert (outcome.verdict, outcome.usage.output_tokens) == ("accept", 40)
    told_not_to_think = judge(Case(input="Add", model_output="4"), model="ollama/m@none")
    assert "upgrade it to 0.31.2" in fault_of(told_not_to_think)


CONVERSATION = Request("Judge it, in JSON.", [Message("user", "one")], {}, may_continue=True)


@pytest.mark.parametrize("provider", CONTRACTS)
def test_a_conversation_arrives_in_order(vendor, provider):
    server = vendor(provider)
    registry.connect(f"{provider}/m").complete(
        CONVERSATION.followed_by("two", "three", may_continue=False), 30
    )
    last_three = server.requests[0]["messages"][-3:]
    assert [message["role"] for message in last_three] == ["user", "assistant", "user"]
    for message, text in zip(last_three, ("one", "two", "three"), strict=True):
        assert text in str(message["content"])


def test_anthropic_caches_the_growing_prefix_but_not_a_last_turn(vendor):
    server = vendor("anthropic")
    second = CONVERSATION.followed_by("two", "three")
    for request in (CONVERSATION, second, second.followed_by("four", "five", may_continue=False)):
        registry.connect("anthropic/m").complete(request, 30)
    marked = [
        [position for position, message in enumerate(body["messages"]) if "cache_control" in str(message)]
        for body in server.requests
    ]
    assert marked == [[0], [0, 2], [2]]
