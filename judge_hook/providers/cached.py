"""Answer a turn from the cache when the same conversation has been answered before."""

from contextlib import suppress
from typing import Protocol

from judge_hook.core.hashing import hash_of
from judge_hook.core.records import Usage
from judge_hook.providers.base import Request
from judge_hook.providers.model import Answer, InvalidReply, Model, ModelInfo, Result, Turn, Value


class ReplyStore(Protocol):
    """Where replies are kept."""

    def get(self, key: str) -> str | None:
        """Return the text that was stored under `key`, or None."""

    def put(self, key: str, text: str) -> None:
        """Store a text."""


class Cached:
    """Keeps each reply that a turn's reader accepts, and gives the same text back."""

    def __init__(self, inner: Model, store: ReplyStore) -> None:
        self.info = inner.info
        self._inner = inner
        self._store = store

    def ask(self, turn: Turn[Value]) -> Result[Value]:
        """Take the turn, at no cost if its reply is stored."""
        key = _key_of(turn.request, self.info)
        stored = self._store.get(key)
        if stored is not None:
            with suppress(InvalidReply):  # the reader has become stricter since
                return Answer(turn.read(stored), stored, self.info.name, Usage(cached_calls=1))
        result = self._inner.ask(turn)
        if isinstance(result, Answer):
            self._store.put(key, result.text)
        return result


def _key_of(request: Request, model: ModelInfo) -> str:
    messages = [(message.role, message.text) for message in request.messages]
    return hash_of(model.endpoint, model.name, request.system, messages, request.schema, request.sample)
