import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_hook.judges.reply import parse_reply
from judge_hook.judges.rubric import load_rubric
from judge_hook.providers.model import InvalidReply
from support.model_server import ACCEPT, REJECT, verdict

KLS = load_rubric("kls", None, {})


def parse(text):
    return parse_reply(text, KLS, KLS.dimensions)


@pytest.mark.parametrize(
    "text",
    [
        f"<think>{{x}}</think>{ACCEPT}",
        f"<think>{REJECT} no, wait</think>{ACCEPT}",
        f'thinking {{"scores": aloud</think>\n{ACCEPT}',
        f"```json\n{ACCEPT}\n```",
        f'Given {{"a": 1}}, my verdict: {ACCEPT} Done.',
        f"{ACCEPT}\n{ACCEPT}",
        f"{ACCEPT}\nSo semantic: 4, since no input fails. Verdict: accept.",
        f"{ACCEPT}\nIt rejects an empty list, so there is no reason to reject it. Semantic (1-5): 4",
        ACCEPT.replace("4", '"4"'),
        ACCEPT.replace("semantic", "Semantic"),
        '{"reasoning": "", "scores": {"semantic": 4, "pragmatic": 4.0, "syntactic": 4}}',
    ],
)
def test_read(text):
    assert parse(text).scores == {"semantic": 4, "pragmatic": 4, "syntactic": 4}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Looks good to me.",
        "{}",
        f"The code holds {ACCEPT}, but I say {REJECT}",
        f'The code holds {ACCEPT}, but I say {{"verdict": "reject"}}',
        f'The code holds {ACCEPT}, but I say {{"semantic": 1}}',
        f"The code holds {ACCEPT}. My scores:\n- **Semantic**: 1",
        f"{ACCEPT} {REJECT[:-25]}",
        f"{ACCEPT} {REJECT[:20]}",
        ACCEPT + REJECT.replace('"', "'"),
        f"<think>{ACCEPT}",
        f"<think>{ACCEPT}</think>",
        ACCEPT[:-1],
        ACCEPT.replace("4", "true"),
        ACCEPT.replace("4", "6"),
        ACCEPT.replace("4", "0"),
        ACCEPT.replace("4", "NaN"),
        ACCEPT.replace("95", "950"),
        ACCEPT.replace('"semantic": 4', '"semantic": 1, "semantic": 4'),
        ACCEPT.replace('"reasoning": "traced", ', ""),
        '{"a":' * 5000,
    ],
)
def test_invalid(text):
    with pytest.raises(InvalidReply):
        parse(text)


reasons = st.lists(
    st.sampled_from(["1,} ok", "{", "}", "```", "</think>", "<think>", '"', "\n", "é", ACCEPT])
)


@given(reasons.map("".join))
def test_a_reason_is_read_unchanged(reason):
    reply = parse(verdict(1, reasoning=reason[:3000]))
    assert (reply.reasoning, reply.scores["semantic"]) == (reason[:3000], 1)


@given(st.integers(0, len(ACCEPT) - 1))
def test_a_cut_reply_is_never_read(length):
    with pytest.raises(InvalidReply):
        parse(ACCEPT[:length])


values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["quote", "semantic"]), inner)
    ),
    max_leaves=5,
)


@given(st.sampled_from(["improvements", "reasoning", "scores", "p_correct"]), values)
def test_any_value_is_read_or_invalid(key, value):
    with suppress(InvalidReply):
        assert parse(json.dumps(json.loads(ACCEPT) | {key: value})).scores["semantic"] == 4


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("<|channel>thought\n", "<channel|>"), ("", "<channel|>"), ("<thought>", "</thought>")],
)
def test_gemmas_thinking_is_passed_over(opening, closing):
    assert parse(f"{opening}{ACCEPT}{closing}{REJECT}") == parse(REJECT)


def test_the_summary_may_have_either_name():
    assert parse(ACCEPT.replace('"reasoning"', '"summary"')) == parse(ACCEPT)
