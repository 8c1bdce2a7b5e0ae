"""Anthropic's Messages API."""

from collections.abc import Mapping
from typing import Any

from judge_hook.core.records import Usage
from judge_hook.providers.base import CUT_SHORT, Completion, Provider, Request, expecting
from judge_hook.providers.catalog import effort_of, usage_of
from judge_hook.providers.http import post_json
from judge_hook.providers.names import split_model

API_VERSION = "2026-10-21"
MAX_TOKENS = 16_000  # thinking counts too
_FLAWS = {
    "end_turn": "",
    "max_tokens": CUT_SHORT,
    "model_context_window_exceeded": f"{CUT_SHORT}: the model's context is full",
    "refusal": "the model refused",
}


class Anthropic(Provider):
    def __init__(self, model: str, endpoint: str, key: str) -> None:
        self.model, self.endpoint, self._key = model, endpoint, key

    def complete(self, request: Request, timeout: float) -> Completion:
        effort = {"effort": level} if (level := effort_of(self.model)) else {}
        body = {
            "model": split_model(self.model).name,
            "max_tokens": MAX_TOKENS,
            "system": _cached(request.system),
            "messages": _messages(request),
            "output_config": {"format": {"type": "json_schema", "schema": request.schema}, **effort},
        }
        headers = {"anthropic-version": API_VERSION} | ({"x-api-key": self._key} if self._key else {})
        reply = post_json(f"{self.endpoint}/messages", headers, body, timeout, self._key)
        with expecting("a message of Anthropic's API"):
            text = "".join(block["text"] for block in reply["content"] if block["type"] == "text")
            flaw = _FLAWS.get(stop := reply["stop_reason"], f"the model stopped early: {stop}")
            return Completion(text, read_usage(reply.get("usage") or {}, self.model), flaw)


def _messages(request: Request) -> list[dict[str, object]]:
    marked = request.cache_points()
    messages: list[dict[str, object]] = []
    for position, message in enumerate(request.messages):
        content = _cached(message.text) if position in marked else message.text
        messages.append({"role": message.role, "content": content})
    return messages


def _cached(text: str) -> list[dict[str, object]]:
    """Make content at whose end the vendor caches the prompt."""
    return [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]


def read_usage(counts: Mapping[str, Any], model: str) -> Usage:
    """Anthropic's `input_tokens` leaves out what touched the cache."""
    fresh, output, read, written = (
        counts.get(f"{kind}_tokens") or 0
        for kind in ("input", "output", "cache_read_input", "cache_creation_input")
    )
    return usage_of(model, fresh + read + written, output, read, written)
