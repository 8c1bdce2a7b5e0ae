"""Providers reached over HTTP. Each reads its own variables, so no key goes to another's host."""

import os
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

from judge_hook.core.errors import JudgeError


class Service(NamedTuple):
    """Where a provider's key and endpoint come from, and what is special about it."""

    key_variable: str
    endpoint_variable: str
    default_endpoint: str
    path: str = ""  # added to an endpoint that does not end in it
    extra: Mapping[str, object] = {}  # fields of each chat-completions request
    port: int = 0  # set where the vendor's own tools take a bare host for the endpoint

    def key(self) -> str:
        """Return the key, or an empty text if none is set."""
        return header_value(self.key_variable)

    def endpoint(self) -> str:
        """Return the base address, or an empty text if there is no default and none is set."""
        given = os.environ.get(self.endpoint_variable, "").strip()
        if not given:
            return self.default_endpoint
        try:
            is_bare_host = self.port and "://" not in given
            address = self._of_bare_host(given) if is_bare_host else urlsplit(given)
            _ = address.port  # raises ValueError unless it is a number
        except ValueError:
            raise JudgeError(f"{self.endpoint_variable} is not a valid address") from None
        if address.scheme not in ("http", "https") or not address.hostname:
            raise JudgeError(f"{self.endpoint_variable} must start with http:// or https:// and a host")
        if address.query or address.fragment:
            raise JudgeError(f"{self.endpoint_variable} must be the base address, without ? or #")
        return address.geturl().rstrip("/").removesuffix(self.path) + self.path

    def _of_bare_host(self, given: str) -> SplitResult:
        address = urlsplit(f"http://{given}")
        if address.port is None:
            address = address._replace(netloc=f"{address.netloc}:{self.port}")
        if address.hostname in (None, "0.0.0.0", "::"):  # the same variable tells a server where to listen
            address = address._replace(netloc=f"127.0.0.1:{address.port}")
        return address

    def missing_setting(self) -> str:
        """Say in one line what must be set to use the service. Empty if nothing must."""
        endpoint = self.endpoint()
        if not self.default_endpoint and not (endpoint and self.key()):
            return f"set {self.endpoint_variable} and {self.key_variable}"
        is_hosted = endpoint == self.default_endpoint and endpoint.startswith("https:")
        if is_hosted and not self.key():
            return f"set {self.key_variable}"
        return ""


def header_value(variable: str) -> str:
    """Read an environment variable whose value is to be sent in a header."""
    value = os.environ.get(variable, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise JudgeError(f"{variable} holds a character that no key has")
    return value


SERVICES = {
    "anthropic": Service("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "https://api.anthropic.com/v1", "/v1"),
    "openai": Service("OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "gemini": Service(
        "GEMINI_API_KEY", "GEMINI_BASE_URL", "https://generativelanguage.googleapis.com/v1beta/openai"
    ),
    "openrouter": Service(
        "OPENROUTER_API_KEY",
        "OPENROUTER_BASE_URL",
        "https://openrouter.ai/api/v1",
        # Or it may cut the middle out of a prompt that is too long for the model.
        extra={"plugins": [{"id": "context-compression", "enabled": False}]},
    ),
    "azure": Service("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT", "", "/openai/v1"),
    "deepseek": Service(
        "DEEPSEEK_API_KEY",
        "DEEPSEEK_BASE_URL",
        "https://api.deepseek.com",
        extra={"response_format": {"type": "json_object"}},  # it answers a schema with 400
    ),
    "ollama": Service("OLLAMA_API_KEY", "OLLAMA_HOST", "http://127.0.0.1:11434", port=11434),
}
