"""OpenAI's chat completions, which most servers speak."""

import json
import math
from collections.abc import Mapping
from typing import Any

from judge_hook.core.records import Usage
from judge_hook.core.text import shorten
from judge_hook.providers.base import CUT_SHORT, Completion, Provider, ProviderFault, Request, expecting
from judge_hook.providers.catalog import effort_of, facts, usage_of
from judge_hook.providers.deadline import Deadline
from judge_hook.providers.http import bearer, post_json
from judge_hook.providers.names import split_model
from judge_hook.providers.schema_support import SchemaSupport
from judge_hook.providers.service_errors import masked_error

_FAILED = ("error", "insufficient_system_resource")
_REFUSED = ("content_filter", "refusal")  # Gemini adds its category after a colon
_THINKING_FIELDS = ("reasoning_content", "reasoning")
_ONLY_THINKING = (
    "the model thought but gave no answer; in its server's settings, "
    "turn off thinking or allow longer replies"
)


def chat_messages(request: Request) -> list[dict[str, object]]:
    """List the system prompt and the conversation as chat messages."""
    messages: list[dict[str, object]] = [{"role": "system", "content": request.system}]
    messages += [{"role": message.role, "content": message.text} for message in request.messages]
    return messages


def chat_body(name: str, request: Request) -> dict[str, object]:
    """Build the body of a chat-completions request, with only the fields that every server takes.

    There is no temperature, which reasoning models refuse, and no token limit, whose name
    servers disagree on.
    """
    return {
        "model": name,
        "messages": chat_messages(request),
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "verdict", "strict": True, "schema": request.schema},
        },
    }


class ChatCompletions(Provider):
    """Any server that speaks chat completions. `extra` holds fields for each request."""

    def __init__(
        self, model: str, endpoint: str, key: str, extra: Mapping[str, object] | None = None
    ) -> None:
        self.model = model
        self.endpoint = endpoint.rstrip("/")
        self._key = key
        self._extra = dict(extra or {})
        self._schemas = SchemaSupport()

    def body(self, request: Request) -> dict[str, object]:
        """Make a request's body, as it is sent or exported to a batch."""
        body = chat_body(split_model(self.model).name, request)
        if effort := effort_of(self.model):
            body["reasoning_effort"] = effort
        return body | self._extra

    def complete(self, request: Request, timeout: float) -> Completion:
        """Post the request, and post it again without the schema if the server takes none."""
        deadline = Deadline(timeout)

        def send(with_schema: bool) -> Completion:
            body = self.body(request) | {"stream": False}  # some gateways stream unless told not to
            if not with_schema:
                del body["response_format"]
            url = f"{self.endpoint}/chat/completions"
            reply = post_json(url, bearer(self._key), body, deadline.as_timeout(), self._key)
            return read_completion(reply, self.model)

        return self._schemas.ask(send)


class OpenAI(ChatCompletions):
    """OpenAI's own host, which takes fields that other servers refuse."""

    def body(self, request: Request) -> dict[str, object]:
        """Make a request's body, with OpenAI's storage turned off and prompt cache breakpoints marked."""
        body = super().body(request) | {"store": False}
        if not facts(self.model):  # older models have no cache options
            return body
        # Left to itself it caches each whole prompt, at a surcharge, though most never come again.
        messages = chat_messages(request)
        marked = [0, *(position + 1 for position in request.cache_points())]
        for position in marked:
            text = messages[position]["content"]
            part = {"type": "text", "text": text, "prompt_cache_breakpoint": {"mode": "explicit"}}
            messages[position]["content"] = [part]
        return body | {"messages": messages, "prompt_cache_options": {"mode": "explicit"}}


def read_completion(reply: Mapping[str, Any], model: str = "") -> Completion:
    """Read a server's response. `model` is the PROVIDER/NAME whose prices apply."""
    with expecting("a chat completion"):
        choice = reply["choices"][0]
        message = choice.get("message") or {}
        finish = choice.get("finish_reason") or ""
        usage = _usage(reply.get("usage") or {}, model)
        if finish in _FAILED or choice.get("error"):
            raise ProviderFault(f"the model failed while answering: {_quoted(choice.get('error') or finish)}")
        if message.get("refusal"):
            return Completion("", usage, refusal=_quoted(message["refusal"]))
        if finish.startswith(_REFUSED):
            return Completion("", usage, refusal=_quoted(finish))
        if finish == "length":
            return Completion("", usage, CUT_SHORT)

        text = _text_of(message.get("content"))
        thinking = _thinking_of(message)
        if text.strip() or not thinking:
            return Completion(text, usage)
        # LM Studio and others apply the schema to the thinking, so that the whole answer is there.
        # Real thinking is never read: a verdict in it may be a draft.
        if _is_json_object(thinking):
            return Completion(thinking, usage)
        return Completion("", usage, _ONLY_THINKING)


def _quoted(cause: object) -> str:
    return shorten(masked_error(str(cause)), 300)


def _text_of(content: Any) -> str:
    if not content:
        return ""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")


def _thinking_of(message: Mapping[str, Any]) -> str:
    for field in _THINKING_FIELDS:
        if isinstance(message.get(field), str) and message[field].strip():
            return str(message[field])
    return ""


def _is_json_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text, strict=False), dict)
    except (ValueError, RecursionError):
        return False


def _usage(counts: Mapping[str, Any], model: str) -> Usage:
    prompt = counts.get("prompt_tokens") or 0
    total = counts.get("total_tokens") or 0
    details = counts.get("prompt_tokens_details") or {}
    usage = usage_of(
        model,
        prompt=prompt,
        output=max(counts.get("completion_tokens") or 0, total - prompt),  # Gemini's leaves out thinking
        cache_read=details.get("cached_tokens") or 0,
        cache_written=details.get("cache_write_tokens") or 0,
    )
    # OpenRouter says what it billed. With the user's own vendor key, that is only its fee.
    billed = counts.get("cost")
    if not counts.get("is_byok") and isinstance(billed, int | float) and 0 <= billed < math.inf:
        usage.cost = billed
    return usage
