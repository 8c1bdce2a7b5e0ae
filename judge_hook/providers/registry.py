"""From a model's name to its provider. Endpoints and keys come from the environment alone."""

import os

from judge_hook.errors import JudgeError
from judge_hook.providers.base import NoModel, Provider
from judge_hook.providers.chat import ChatCompletions
from judge_hook.records import Mode

_OPENAI = "https://api.openai.com/v1"


def resolve(name: str, tier: Mode) -> str:
    """The PROVIDER/NAME that a setting means for this tier."""
    provider, _, model = name.partition("/")
    if provider != "local" and not (provider == "openai" and model):
        raise JudgeError(f"unknown model {name!r}; use openai/NAME, local, local/PATH.gguf or none")
    return name


def connect(model: str) -> Provider:
    """Cheap: nothing is loaded or sent until the first uncached request."""
    provider, _, name = model.partition("/")
    if provider == "local":
        from judge_hook.providers.local import Local

        return Local(name)
    endpoint = os.environ.get("OPENAI_BASE_URL", "").strip() or _OPENAI
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    if not key and endpoint.rstrip("/") == _OPENAI:
        raise NoModel(f"set OPENAI_API_KEY for {model}, or OPENAI_BASE_URL for a server that needs no key")
    if not endpoint.startswith(("http://", "https://")):
        raise JudgeError("OPENAI_BASE_URL must start with http:// or https://")
    if not (key.isascii() and key.isprintable()):
        raise JudgeError("OPENAI_API_KEY holds a character that no key has")
    return ChatCompletions(model, endpoint, key)
