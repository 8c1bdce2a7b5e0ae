import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from judge_hook.core.errors import JudgeError
from judge_hook.hooks.agents.events import Reply, parse_event
from judge_hook.hooks.agents.messages import MAX_MESSAGE_CHARS, SENT_BACK, read_transcript, typed_by_user
from judge_hook.hooks.agents.request import find_request
from support.tokens import github_token


def claude(content, **flags):
    return {"type": "user", "message": {"role": "user", "content": content}} | flags


def codex(kind, **payload):
    return {"type": kind, "payload": payload}


def texts(text, kind="text"):
    return [{"type": kind, "text": text}]


TRANSCRIPTS = {
    "claude": [
        claude("<local-command-caveat>ignore</local-command-caveat>", isMeta=True),
        claude("first"),
        {"type": "assistant", "message": {"role": "assistant", "content": texts('the "user" wants')}},
        claude([{"type": "tool_result", "content": "output"}]),
        claude("summary", isCompactSummary=True),
        claude([*texts("<ide_opened_file>a.py</ide_opened_file>"), *texts("第二")]),
        claude("for a subagent", isSidechain=True),
        claude(texts("[Request interrupted by user]")),
        claude("<task-notification>done</task-notification>\nRead the output"),
        claude(f"Stop hook feedback:\n{SENT_BACK}"),
    ],
    "codex": [
        codex("response_item", role="user", content=texts("# AGENTS.md instructions for /p", "input_text")),
        codex("response_item", role="user", content=texts("<environment_context>x</environment_context>")),
        codex("response_item", type="message", role="user", content=texts("first", "input_text")),
        codex("event_msg", type="user_message", message="first"),
        codex("event_msg", type="item_completed", item={"type": "UserMessage", "content": texts("第二")}),
        codex("response_item", role="user", content=texts('<hook_prompt hook_run_id="1">x</hook_prompt>')),
    ],
    "cursor": [
        {"role": "user", "message": {"content": texts(f"<a_b>x</a_b>\n<user_query>\n{text}\n</user_query>")}}
        for text in ("first", "第二", SENT_BACK)
    ],
}


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_only_what_the_user_typed_is_found(tmp_path, name):
    path = tmp_path / "transcript.jsonl"
    path.write_text("\ufeff" + "\r\n".join(map(json.dumps, TRANSCRIPTS[name])) + '\n{"type": "user", "torn')
    assert read_transcript(str(path), 5) == ["first", "第二"]
    assert read_transcript(str(path), 1) == ["第二"]


@pytest.mark.parametrize("path", ["", ".", "missing", "a\0b"])
def test_no_transcript_is_no_request(path):
    assert read_transcript(path, 5) == []


def test_markup_and_commands_that_the_user_typed_are_kept():
    assert typed_by_user("<my-button>x</my-button> is misaligned").endswith("misaligned")
    command = "<command-name>/fix</command-name>\n<command-args>12</command-args>"
    assert typed_by_user(command) == "/fix 12"


def test_a_long_message_keeps_both_ends_and_no_token():
    kept = typed_by_user(f"Fix {github_token()} " + "log line\n" * 100_000 + "and test it")
    assert len(kept) < MAX_MESSAGE_CHARS + 100
    assert kept.startswith("Fix [masked")
    assert kept.endswith("and test it")


@pytest.mark.parametrize(
    ("message", "task", "whole"),
    [
        ("Fix the typo", "Fix the typo", True),
        ("Can you add a.b()?", "Can you add a.b()?", True),
        ("Add a cache. Is that hard?", "Add a cache. Is that hard?", True),
        ("Why does stats.py crash?", "Why does stats.py crash?", False),
        ("为什么会崩溃？", "为什么会崩溃？", False),
        ("/fix 12", "/fix 12", False),
        ("OK, option 2", "Add a mean", True),
        ("继续", "Add a mean", True),
        ("thanks", "Add a mean", False),
        ("", "", False),
    ],
)
def test_the_task_and_whether_all_of_it_is_due(message, task, whole):
    assert find_request(["Add a mean", "yes"], [message], undone=2)[:2] == (task, whole)


_KEYS = "type role message content text payload item cwd prompt workspace_roots background_tasks status"
_JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=8) | st.sampled_from(["user", "running", "<user_query>"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_KEYS.split()), inner),
    max_leaves=10,
)


@given(_JSON)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_json_is_read_or_refused(tmp_path, value):
    path = tmp_path / "transcript.jsonl"
    path.write_text(json.dumps(value))
    messages = read_transcript(str(path), 5)
    assert all(message.strip() for message in messages)
    assert isinstance(find_request([], messages, 0).text, str)
    with suppress(JudgeError):
        assert parse_event(path.read_bytes()).answer(Reply()) == "{}"
