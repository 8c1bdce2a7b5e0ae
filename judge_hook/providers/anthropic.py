"""Anthropic's Messages API."""

from collections.abc import Mapping
from typing import Any

from judge_hook.core.records import Usage
from judge_hook.core.text import shorten
from judge_hook.providers.base import CUT_SHORT, Completion, Provider, Request, expecting
from judge_hook.providers.catalog import effort_of, usage_of
from judge_hook.providers.deadline import Deadline
from judge_hook.providers.http import post_json
from judge_hook.providers.names import split_model
from judge_hook.providers.schema_support import SchemaSupport
from judge_hook.providers.service_errors import masked_error

API_VERSION = "2026-10-21"
MAX_TOKENS = 16_000  # thinking counts too
_PROBLEMS = {
    "end_turn": "",
    "max_tokens": CUT_SHORT,
    "model_context_window_exceeded": f"{CUT_SHORT}: the model's context is full",
}


class Anthropic(Provider):
    """A model at Anthropic, or at a gateway that speaks its API.

    `workspace` is needed with a key that is not scoped to one.
    """

    def __init__(self, model: str, endpoint: str, key: str, workspace: str = "") -> None:
        self.model = model
        self.endpoint = endpoint
        self._key = key
        headers = {"anthropic-version": API_VERSION, "x-api-key": key, "anthropic-workspace-id": workspace}
        self._headers = {name: value for name, value in headers.items() if value}
        self._schemas = SchemaSupport()

    def complete(self, request: Request, timeout: float) -> Completion:
        """Post the request, and post it again without the schema if the model takes none."""
        deadline = Deadline(timeout)

        def send(with_schema: bool) -> Completion:
            url = f"{self.endpoint}/messages"
            body = self._body(request, with_schema)
            return self._read(post_json(url, self._headers, body, deadline.as_timeout(), self._key))

        return self._schemas.ask(send)

    def _body(self, request: Request, with_schema: bool) -> dict[str, object]:
        output_config: dict[str, object] = {}
        if with_schema:
            output_config["format"] = {"type": "json_schema", "schema": request.schema}
        if effort := effort_of(self.model):
            output_config["effort"] = effort
        body: dict[str, object] = {
            "model": split_model(self.model).name,
            "max_tokens": MAX_TOKENS,
            "system": _cached(request.system),
            "messages": _messages(request),
            "stream": False,  # some gateways stream unless told not to
        }
        if output_config:
            body["output_config"] = output_config
        return body

    def _read(self, reply: Mapping[str, Any]) -> Completion:
        with expecting("a message of Anthropic's API"):
            stop = reply["stop_reason"]
            usage = read_usage(reply.get("usage") or {}, self.model)
            if stop == "refusal":
                return Completion("", usage, refusal=describe_refusal(reply.get("stop_details")))
            text = "".join(block["text"] for block in reply["content"] if block["type"] == "text")
            return Completion(text, usage, _PROBLEMS.get(stop, f"the model stopped early: {stop}"))


def _messages(request: Request) -> list[dict[str, object]]:
    marked = request.cache_points()
    messages: list[dict[str, object]] = []
    for position, message in enumerate(request.messages):
        content = _cached(message.text) if position in marked else message.text
        messages.append({"role": message.role, "content": content})
    return messages


def _cached(text: str) -> list[dict[str, object]]:
    """Wrap a text as message content that is marked as a breakpoint for Anthropic's prompt cache."""
    return [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]


def describe_refusal(stop_details: object) -> str:
    """Name a refusal's category, with the vendor's explanation if it gave one."""
    details = stop_details if isinstance(stop_details, dict) else {}
    text = f"category {details['category']}" if details.get("category") else "no category given"
    if details.get("explanation"):
        text += f": {details['explanation']}"
    return shorten(masked_error(text), 300)


def read_usage(counts: Mapping[str, Any], model: str) -> Usage:
    """Read Anthropic's token counts, whose `input_tokens` leaves out what touched the cache."""
    uncached = counts.get("input_tokens") or 0
    cache_read = counts.get("cache_read_input_tokens") or 0
    cache_written = counts.get("cache_creation_input_tokens") or 0
    return usage_of(
        model,
        prompt=uncached + cache_read + cache_written,
        output=counts.get("output_tokens") or 0,
        cache_read=cache_read,
        cache_written=cache_written,
    )
