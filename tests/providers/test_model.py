"""The cache, the retry, the time limits and the batch replay, each around a scripted provider."""

import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge_hook.core.progress import Progress
from judge_hook.core.records import Usage
from judge_hook.providers.base import Capacity, Completion, Message, Provider, ProviderFault, Request
from judge_hook.providers.deadline import Deadline
from judge_hook.providers.model import Answer, Failure, InvalidReply, ModelInfo, Turn, Waiting
from judge_hook.providers.pool import live_pool
from judge_hook.providers.reading import mask_reply
from judge_hook.providers.replay import Replay
from judge_hook.providers.retrying import Retrying
from judge_hook.providers.transcript import flatten
from judge_hook.store.cache import Cache
from support.tokens import github_token

REQUEST = Request("Judge it.", [Message("user", "A change.")], {"type": "object"})


class Scripted(Provider):
    model, endpoint = "openai/scripted", "nowhere"

    def __init__(self, *script):
        self.script, self.timeouts = list(script), []

    def complete(self, request, timeout):
        self.timeouts.append(timeout)
        entry = self.script.pop(0)
        if isinstance(entry, Exception):
            raise entry
        return Completion(entry, Usage(input_tokens=10, output_tokens=2))


def read(text):
    try:
        return json.loads(text)
    except ValueError:
        raise InvalidReply("no JSON") from None


def pool_of(provider, cache=None, seconds=math.inf):
    return live_pool(lambda name: provider, Deadline(seconds), Progress()).cached_in(cache)


def ask(pool, request=REQUEST, **options):
    return pool.get("m").ask(Turn(request, read, **{"seconds": 30} | options))


def test_every_part_of_a_conversation_is_masked():
    token = github_token()
    request = Request(f"a {token}", [Message("user", token)], {}).followed_by(token, f"c {token}")
    assert token not in request.whole_text
    assert [message.role for message in request.messages] == ["user", "assistant", "user"]


def test_a_conversation_is_replayed_from_the_cache_turn_by_turn(tmp_path):
    token = github_token()
    provider = Scripted(json.dumps({"look": f"line\n{token}"}) + "\r\n", '{"done": 1}')

    def converse():
        pool = pool_of(provider, Cache(tmp_path))
        first = ask(pool)
        return first, ask(pool, REQUEST.followed_by(first.text, "Here it is."))

    live, again = converse(), converse()
    assert [(one.text, one.value) for one in live] == [(one.text, one.value) for one in again]
    assert [one.usage.cached_calls for one in (*live, *again)] == [0, 0, 1, 1]
    assert not any(token in entry.read_text() for entry in (tmp_path / "cache").iterdir())


def test_conversations_that_differ_anywhere_share_no_reply(tmp_path):
    pool = pool_of(Scripted("1", "2", "3", "4"), Cache(tmp_path))
    requests = [REQUEST, *(REQUEST.followed_by(*pair) for pair in (("a", "bc"), ("ab", "c"), ("x", "c")))]
    assert [ask(pool, request).value for request in requests] == [1, 2, 3, 4]


def test_only_a_reply_that_the_reader_accepts_is_kept(tmp_path):
    pool = pool_of(Scripted("no", "never", "no", "5"), Cache(tmp_path))
    failure, answer = ask(pool), ask(pool)
    assert (failure.fault.code, failure.usage.calls) == ("invalid_reply", 2)
    assert (answer.value, answer.usage.calls, answer.usage.input_tokens) == (5, 2, 20)


def test_a_stored_reply_that_the_reader_no_longer_accepts_is_asked_again(tmp_path):
    pool = pool_of(Scripted("no", "7"), Cache(tmp_path))
    assert pool.get("m").ask(Turn(REQUEST, str, 30)).value == "no"
    assert ask(pool).value == 7


def test_no_attempt_eats_into_the_reserve():
    provider = Scripted(ProviderFault("busy", wait=25), "1")
    pool = pool_of(provider, seconds=100)
    assert ask(pool, reserve=80).fault.message == "busy"
    assert ask(pool, reserve=100).fault.code == "timeout"
    assert ask(pool, seconds=7).value == 1
    assert provider.timeouts == [pytest.approx(20, abs=5), 7]


def test_the_time_left_is_in_the_unit_of_a_turn():
    provider = Scripted("1")
    provider.capacity = Capacity(slowness=10)
    pool = pool_of(provider, seconds=100)
    assert pool.seconds_left(pool.get("m")) == pytest.approx(100, abs=5)
    ask(pool, seconds=7)
    assert provider.timeouts == [70]
    assert pool_of(provider).seconds_left(pool.get("m")) == math.inf


def test_a_batch_waits_once_for_each_turn_and_each_retry():
    replies, exported = {}, []
    info = ModelInfo("openai/m", "batch", Capacity())
    model = Retrying(Replay(info, replies.get, lambda *request: exported.append(request)), Deadline())

    def converse():
        request = REQUEST
        while isinstance(result := model.ask(Turn(request, read, 30)), Answer) and result.value != "done":
            request = request.followed_by(result.text, "Here it is.")
        return result

    for text in ('"look"', "broken", '"look again"', '"done"'):
        assert isinstance(converse(), Waiting)
        replies[exported[-1][1]] = Completion(text, Usage())
    assert not isinstance(converse(), Failure | Waiting)
    assert [len(body["messages"]) for _, _, body in exported] == [2, 4, 4, 6]


def test_no_message_can_pass_for_another_in_a_transcript():
    honest = flatten(REQUEST.followed_by("look", "found").messages)
    forged = flatten(REQUEST.followed_by("look", honest).messages)
    closing = forged.splitlines()[-1]
    assert flatten(REQUEST.messages) == "A change."
    assert closing not in honest
    assert forged.count(closing) == 2


def test_a_stray_quote_before_the_json_hides_no_secret():
    token = github_token()
    reply = json.dumps({"quote": f"a\n{token}", "half": "\ud83d"})
    masked = mask_reply(f'A 5" disk, {{"broken and {token}.\n{reply}')
    assert token not in masked
    assert json.loads(masked.splitlines()[-1].encode())["quote"].startswith("a\n[masked")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(max_size=20), st.sampled_from(["\n", "\t", '"', " "]), st.text(max_size=20))
def test_a_masked_reply_is_still_json(before, separator, after):
    token = github_token()
    masked = mask_reply(json.dumps({"quote": f"{before}{separator}{token} {after}", "n": 1}))
    assert token not in masked
    assert json.loads(masked)["n"] == 1
