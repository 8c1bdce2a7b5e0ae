"""OpenAI's chat completions, which most servers speak."""

import re
import time
from collections.abc import Mapping
from typing import Any

from judge_hook.providers.base import Completion, Provider, ProviderFault, Request
from judge_hook.providers.http import HttpFault, post_json
from judge_hook.records import Usage

_NO_SCHEMAS = re.compile(r"response_format|json_schema", re.I)
_FLAWS = {"length": "the reply was cut short", "content_filter": "the vendor's filter withheld the reply"}


def chat_body(name: str, request: Request) -> dict[str, object]:
    """No temperature, which reasoning models refuse, and no token limit, whose name servers disagree on."""
    return {
        "model": name,
        "messages": [
            {"role": "system", "content": request.system},
            {"role": "user", "content": request.user},
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "verdict", "strict": True, "schema": request.schema},
        },
    }


def read_completion(reply: Mapping[str, Any]) -> Completion:
    try:
        choice = reply["choices"][0]
        message, finish = choice["message"], choice.get("finish_reason")
        content = message.get("content") or ""
        if not isinstance(content, str):
            content = "".join(part["text"] for part in content if part["type"] == "text")
        counts = reply.get("usage") or {}
        usage = Usage(
            input_tokens=counts.get("prompt_tokens") or 0, output_tokens=counts.get("completion_tokens") or 0
        )
        flaw = (
            f"the model refused: {message['refusal']}" if message.get("refusal") else _FLAWS.get(finish, "")
        )
    except (LookupError, TypeError, AttributeError, ValueError):
        raise ProviderFault("the server's answer is not a chat completion") from None
    if finish == "error" or choice.get("error"):
        raise ProviderFault(f"the model failed while answering: {choice.get('error') or 'no cause given'}")
    return Completion(content, usage, flaw)


class ChatCompletions(Provider):
    def __init__(
        self, model: str, endpoint: str, key: str, extra: Mapping[str, object] | None = None
    ) -> None:
        self.model, self.endpoint = model, endpoint.rstrip("/")
        self._key, self._extra = key, dict(extra or {})
        self._takes_schemas = True

    def complete(self, request: Request, timeout: float) -> Completion:
        end = time.monotonic() + timeout
        body = chat_body(self.model.partition("/")[2], request) | self._extra
        if self._takes_schemas:
            try:
                return self._post(body, timeout)
            except HttpFault as fault:
                if fault.status not in (400, 422) or not _NO_SCHEMAS.search(fault.cause):
                    raise
                self._takes_schemas = False
        del body["response_format"]  # the prompt shows the shape too, and every reply is validated
        return self._post(body, max(end - time.monotonic(), 0.01))

    def _post(self, body: object, timeout: float) -> Completion:
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        return read_completion(
            post_json(f"{self.endpoint}/chat/completions", headers, body, timeout, self._key)
        )
