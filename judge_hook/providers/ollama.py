"""Ollama's own API.

Its OpenAI API cannot set the context size, and silently drops what does not fit.
"""

from typing import Any
from urllib.parse import urlsplit

from judge_hook.core.records import Usage
from judge_hook.providers.base import (
    CUT_SHORT,
    OWN_HARDWARE,
    Completion,
    Provider,
    ProviderFault,
    Request,
    expecting,
)
from judge_hook.providers.chat import chat_messages
from judge_hook.providers.deadline import Deadline
from judge_hook.providers.http import bearer, post_json
from judge_hook.providers.names import split_model
from judge_hook.providers.service_errors import ServiceError

SMALLEST_CONTEXT = 16_384  # most chunks fit it; each change of size makes Ollama load the model again
REPLY_TOKENS = 4096
THINKING_TOKENS = 4096
_USUAL_BYTES_PER_TOKEN = 3

Think = bool | str
# What `think` is for each effort, and what to try next if this Ollama or model refuses a value.
_THINK_OF_EFFORT: dict[str, Think] = {"": False, "none": False, "minimal": "low", "xhigh": "high"}
_NEXT_BEST: dict[Think, Think] = {"max": "high", "high": True, "medium": True, "low": True, True: False}
_IGNORED_SCHEMA = "Ollama did not keep to the reply's schema; upgrade it to 0.31.2 or later"


def is_hosted(model: str, endpoint: str) -> bool:
    """Whether the model runs at ollama.com, to which a local Ollama passes its cloud models."""
    is_cloud_model = split_model(model).name.endswith((":cloud", "-cloud"))
    return is_cloud_model or urlsplit(endpoint).hostname == "ollama.com"


class Ollama(Provider):
    """A model in Ollama. What a request teaches about its limits holds for the whole run."""

    capacity = OWN_HARDWARE

    def __init__(self, model: str, endpoint: str, key: str) -> None:
        self.model = model
        self.endpoint = endpoint
        self._key = key
        _, self._name, effort = split_model(model)
        self._think = _THINK_OF_EFFORT.get(effort, effort)
        self._may_turn_thinking_on = not effort
        self._context = SMALLEST_CONTEXT

    def complete(self, request: Request, timeout: float) -> Completion:
        """Ask the model, and ask again with thinking on if the schema was ignored.

        Before 0.31.2, Ollama applies a schema to some models only once they have thought.
        """
        deadline = Deadline(timeout)
        completion = self._ask(request, deadline)
        if _ignores_schema(completion, request) and self._may_turn_thinking_on:
            self._think, self._may_turn_thinking_on = True, False
            second = self._ask(request, deadline)
            completion = second._replace(usage=Usage.total([completion.usage, second.usage]))
        if _ignores_schema(completion, request):
            return completion._replace(problem=_IGNORED_SCHEMA)
        return completion

    def _ask(self, request: Request, deadline: Deadline) -> Completion:
        """Post the request, adapting it for as long as Ollama's errors show how."""
        prompt_bytes = len(request.whole_text.encode())
        self._make_room(prompt_bytes // _USUAL_BYTES_PER_TOKEN)
        url = f"{self.endpoint}/api/chat"
        while True:
            try:
                reply = post_json(
                    url, bearer(self._key), self._body(request), deadline.as_timeout(), self._key
                )
                return self._read(reply)
            except ServiceError as error:
                if error.status == 404 and error.says("model"):
                    message = f"Ollama lacks {self._name}; run `ollama pull {self._name}`"
                    raise ProviderFault(message, retry=False) from None
                if not self._adapt(error, prompt_bytes):
                    raise

    def _adapt(self, error: ServiceError, prompt_bytes: int) -> bool:
        """Change the setting that an error objects to. Returns False if none can be changed."""
        if error.status == 400 and error.says(r"\bthink") and self._think in _NEXT_BEST:
            self._think = _NEXT_BEST[self._think]
            return True
        if error.says("context"):
            return self._make_room(prompt_bytes)  # no token is under a byte
        return False

    def _make_room(self, prompt_tokens: int) -> bool:
        """Grow the context until it holds a prompt and its reply. Returns whether it grew."""
        before = self._context
        while self._context < prompt_tokens + self._output_tokens():
            self._context *= 2
        return self._context > before

    def _output_tokens(self) -> int:
        return REPLY_TOKENS + THINKING_TOKENS if self._think else REPLY_TOKENS

    def _body(self, request: Request) -> dict[str, object]:
        return {
            "model": self._name,
            "messages": chat_messages(request),
            "format": request.schema,
            "think": self._think,
            "stream": False,
            "truncate": False,
            "shift": False,
            "options": {"num_ctx": self._context, "num_predict": self._output_tokens(), "temperature": 0.2},
        }

    def _read(self, reply: dict[str, Any]) -> Completion:
        hosted = is_hosted(self.model, self.endpoint)
        with expecting("a chat reply of Ollama's API"):
            text = str(reply["message"]["content"])
            usage = Usage(
                input_tokens=reply.get("prompt_eval_count") or 0,
                output_tokens=reply.get("eval_count") or 0,
                cost=None if hosted else 0,
            )
        if not hosted and usage.input_tokens >= self._context:  # an Ollama that ignores `truncate`
            message = f"Ollama cut the prompt to {usage.input_tokens:,} tokens; upgrade it"
            raise ProviderFault(message, retry=False)
        problem = "" if reply.get("done_reason") == "stop" else CUT_SHORT
        return Completion(text, usage, problem)


def _ignores_schema(completion: Completion, request: Request) -> bool:
    """Whether a whole reply has none of the fields that were asked for."""
    fields = request.schema.get("properties")
    if completion.problem or not isinstance(fields, dict):
        return False
    return not any(f'"{field}"' in completion.text.lower() for field in fields)
