"""A loopback model for the real Claude Code, Codex and Gemini CLI. It always says that it is done."""

import json

from support.model_server import Http, ModelServer

DONE = "I have finished."


class AgentServer(ModelServer):
    """Calls the script's entry for each request, so that a test can do the agent's work in it."""

    def answer(self, path, headers, body):
        if "streamGenerateContent" in path:
            events = _gemini_events()
        elif "/responses" in path:
            events = _codex_events()
        elif path.partition("?")[0].endswith("/messages"):
            events = _claude_events(body["model"])
        else:
            return Http(404, {"error": {"message": f"no such path: {path}"}})
        self.next_entry(body)
        stream = "".join(map(_server_sent_event, events))
        return Http(200, stream.encode(), {"Content-Type": "text/event-stream"})


def _server_sent_event(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _claude_events(model):
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {"id": "m", "role": "assistant", "model": model, "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": DONE}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _codex_events():
    content = [{"type": "output_text", "text": DONE}]
    item = {"type": "message", "role": "assistant", "content": content}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


def _gemini_events():
    content = {"role": "model", "parts": [{"text": DONE}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]
