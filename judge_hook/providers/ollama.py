"""Ollama's own API. Its OpenAI one cannot set the context size, and silently drops what does not fit."""

import time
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
from judge_hook.providers.http import HttpFault, post_json
from judge_hook.providers.names import split_model

SMALLEST_CONTEXT = 16_384  # most chunks fit it; each change of size makes Ollama load the model again
REPLY_TOKENS = 4096


def is_hosted(model: str, endpoint: str) -> bool:
    """A local Ollama passes requests for its cloud models on to ollama.com."""
    named_so = split_model(model).name.endswith((":cloud", "-cloud"))
    return named_so or urlsplit(endpoint).hostname == "ollama.com"


class Ollama(Provider):
    capacity = OWN_HARDWARE

    def __init__(self, model: str, endpoint: str, key: str) -> None:
        self.model, self.endpoint, self._key = model, endpoint, key
        self._context = SMALLEST_CONTEXT

    def complete(self, request: Request, timeout: float) -> Completion:
        end = time.monotonic() + timeout
        size = len(request.whole_text.encode())
        try:
            self._make_room(size // 3)  # enough for usual code
            try:
                return self._chat(request, timeout)
            except HttpFault as fault:
                if "context" not in fault.cause or not self._make_room(size):  # no token is under a byte
                    raise
            return self._chat(request, max(end - time.monotonic(), 0.01))
        except HttpFault as fault:
            if fault.status == 404 and "model" in fault.cause:
                name = split_model(self.model).name
                raise ProviderFault(f"Ollama lacks {name}; run `ollama pull {name}`", retry=False) from None
            raise

    def _make_room(self, prompt_tokens: int) -> bool:
        """Says whether the context had to grow."""
        before = self._context
        while self._context < prompt_tokens + REPLY_TOKENS:
            self._context *= 2
        return self._context > before

    def _chat(self, request: Request, timeout: float) -> Completion:
        _, name, effort = split_model(self.model)
        body = {
            "model": name,
            "messages": chat_messages(request),
            "format": request.schema,
            "think": effort not in ("", "none") and effort,
            "stream": False,
            "truncate": False,
            "shift": False,
            "options": {"num_ctx": self._context, "num_predict": REPLY_TOKENS, "temperature": 0.2},
        }
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        reply = post_json(f"{self.endpoint}/api/chat", headers, body, timeout, self._key)
        with expecting("a chat reply of Ollama's API"):
            usage = Usage(
                input_tokens=reply.get("prompt_eval_count") or 0,
                output_tokens=reply.get("eval_count") or 0,
                cost=None if is_hosted(self.model, self.endpoint) else 0,
            )
            text = str(reply["message"]["content"])
        if usage.input_tokens >= self._context and usage.cost == 0:  # an Ollama that ignores `truncate`
            raise ProviderFault(f"Ollama cut the prompt to {usage.input_tokens:,} tokens", retry=False)
        return Completion(text, usage, "" if reply.get("done_reason") == "stop" else CUT_SHORT)
