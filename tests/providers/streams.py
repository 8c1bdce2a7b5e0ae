"""A loopback server that streams the three protocols which the real programs speak."""

import json

from support.model_server import Http, ModelServer

REFUSAL = "a refusal, in Anthropic's protocol"


class Streams(ModelServer):
    """A script's entry is a reply's text, an Http, or a dict: the arguments of a call of the shell tool."""

    cut = False

    def answer(self, path, headers, body):
        entry = self.next_entry(body)
        if isinstance(entry, Http):
            return entry
        protocol = _messages if "/messages" in path else _responses if "/responses" in path else _chat
        events = protocol(entry, body, len(json.dumps(body)) // 3, self.cut)
        lines = (f"event: {event.get('type', 'message')}\ndata: {json.dumps(event)}\n\n" for event in events)
        return Http(200, "".join(lines).encode(), {"Content-Type": "text/event-stream"})


def _chat(entry, body, tokens, cut):
    call = {
        "index": 0,
        "id": "c",
        "type": "function",
        "function": {"name": "bash", "arguments": json.dumps(entry)},
    }
    delta, finish = (
        ({"content": entry}, "stop") if isinstance(entry, str) else ({"tool_calls": [call]}, "tool_calls")
    )
    yield {"choices": [{"index": 0, "delta": delta}]}
    last = {"index": 0, "delta": {}, "finish_reason": "length" if cut else finish}
    yield {"choices": [last], "usage": {"prompt_tokens": tokens, "completion_tokens": 20}}


def _messages(entry, body, tokens, cut):
    usage = {"input_tokens": tokens, "output_tokens": 20}
    start = {"id": "m", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    name, given = ("StructuredOutput", entry) if isinstance(entry, str) else ("Bash", json.dumps(entry))
    block = {"type": "tool_use", "id": f"toolu_{tokens}", "name": name, "input": {}}
    delta = {"type": "input_json_delta", "partial_json": given[:30] if cut else given}
    yield {"type": "message_start", "message": start | {"usage": usage}}
    if entry == REFUSAL:
        details = {"type": "refusal", "category": "cyber", "explanation": None}
        delta = {"stop_reason": "refusal", "stop_details": details}
        yield from ({"type": "message_delta", "delta": delta, "usage": usage}, {"type": "message_stop"})
        return
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": "max_tokens" if cut else "tool_use"},
        "usage": usage,
    }
    yield {"type": "message_stop"}


def _responses(entry, body, tokens, cut):
    if isinstance(entry, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": entry}]}
    else:
        arguments = json.dumps({"cmd": entry["command"]})
        item = {"type": "function_call", "name": "exec_command", "call_id": "c", "arguments": arguments}
    yield {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": tokens, "output_tokens": 20, "total_tokens": tokens + 20}
    if cut:
        yield {
            "type": "response.incomplete",
            "response": {"incomplete_details": {"reason": "max_output_tokens"}},
        }
    else:
        yield {"type": "response.completed", "response": {"id": "r", "usage": usage}}
