"""OpenAI's chat completions, which most servers speak."""

import math
import re
import time
from collections.abc import Mapping
from typing import Any

from judge_hook.core.records import Usage
from judge_hook.core.text import shorten
from judge_hook.providers.base import (
    CUT_SHORT,
    FILTERED,
    Completion,
    Provider,
    ProviderFault,
    Request,
    expecting,
)
from judge_hook.providers.catalog import effort_of, facts, usage_of
from judge_hook.providers.http import HttpFault, post_json, without
from judge_hook.providers.names import split_model

_NO_SCHEMAS = r"(?i)response_format|json_schema"
_FLAWS = {"length": CUT_SHORT, "content_filter": FILTERED}
_FAILURES = ("error", "insufficient_system_resource")


def chat_messages(request: Request) -> list[dict[str, object]]:
    """List the system prompt and the conversation as chat messages."""
    messages: list[dict[str, object]] = [{"role": "system", "content": request.system}]
    messages += [{"role": message.role, "content": message.text} for message in request.messages]
    return messages


def chat_body(name: str, request: Request) -> dict[str, object]:
    """No temperature, which reasoning models refuse, and no token limit, whose name servers disagree on."""
    return {
        "model": name,
        "messages": chat_messages(request),
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "verdict", "strict": True, "schema": request.schema},
        },
    }


def read_completion(reply: Mapping[str, Any], model: str = "") -> Completion:
    """`model` is the PROVIDER/NAME whose prices apply."""
    with expecting("a chat completion"):
        choice = reply["choices"][0]
        message, finish = choice.get("message") or {}, choice.get("finish_reason")
        if finish in _FAILURES or choice.get("error"):
            cause = shorten(without(str(choice.get("error") or finish)), 300)
            raise ProviderFault(f"the model failed while answering: {cause}")
        content = message.get("content") or ""
        if not isinstance(content, str):
            content = "".join(part["text"] for part in content if part["type"] == "text")
        refusal = shorten(without(message.get("refusal") or ""), 300)
        flaw = f"the model refused: {refusal}" if refusal else _FLAWS.get(finish, "")
        return Completion(content, _usage(reply.get("usage") or {}, model), flaw)


def _usage(counts: Mapping[str, Any], model: str) -> Usage:
    prompt, details = counts.get("prompt_tokens") or 0, counts.get("prompt_tokens_details") or {}
    # Gemini counts thinking in the total alone.
    output = max(counts.get("completion_tokens") or 0, (counts.get("total_tokens") or 0) - prompt)
    cached = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    usage = usage_of(model, prompt, output, *cached)
    billed = (
        None if counts.get("is_byok") else counts.get("cost")
    )  # OpenRouter; with an own key, only its fee
    if isinstance(billed, int | float) and 0 <= billed < math.inf:
        usage.cost = billed
    return usage


class ChatCompletions(Provider):
    def __init__(
        self, model: str, endpoint: str, key: str, extra: Mapping[str, object] | None = None
    ) -> None:
        self.model, self.endpoint = model, endpoint.rstrip("/")
        self._key, self._extra = key, dict(extra or {})
        self._takes_schemas = True

    def body(self, request: Request) -> dict[str, object]:
        effort = {"reasoning_effort": level} if (level := effort_of(self.model)) else {}
        return chat_body(split_model(self.model).name, request) | effort | self._extra

    def complete(self, request: Request, timeout: float) -> Completion:
        end = time.monotonic() + timeout
        body = self.body(request)
        if self._takes_schemas:
            try:
                return self._post(body, timeout)
            except HttpFault as fault:
                if fault.status not in (400, 422) or not re.search(_NO_SCHEMAS, fault.cause):
                    raise
                self._takes_schemas = False
        del body["response_format"]  # the prompt shows the shape too, and every reply is validated
        return self._post(body, max(end - time.monotonic(), 0.01))

    def _post(self, body: object, timeout: float) -> Completion:
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        reply = post_json(f"{self.endpoint}/chat/completions", headers, body, timeout, self._key)
        return read_completion(reply, self.model)


class OpenAI(ChatCompletions):
    """OpenAI's own host, which takes fields that other servers refuse."""

    def body(self, request: Request) -> dict[str, object]:
        body = super().body(request) | {"store": False}
        if not facts(self.model):  # older models have no cache options
            return body
        # Left to itself it caches the whole prompt, at a surcharge, though only its start ever comes again.
        messages = chat_messages(request)
        marked = [0, *(position + 1 for position in request.cache_points())]
        for position in marked:
            text = messages[position]["content"]
            part = {"type": "text", "text": text, "prompt_cache_breakpoint": {"mode": "explicit"}}
            messages[position]["content"] = [part]
        return body | {"messages": messages, "prompt_cache_options": {"mode": "explicit"}}
