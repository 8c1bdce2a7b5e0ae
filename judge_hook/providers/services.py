"""Providers reached over HTTP. Each reads its own variables, so no key goes to another's host."""

import os
from typing import NamedTuple


class Service(NamedTuple):
    key_variable: str
    endpoint_variable: str
    default_endpoint: str

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()

    @property
    def endpoint(self) -> str:
        return os.environ.get(self.endpoint_variable, "").strip().rstrip("/") or self.default_endpoint


SERVICES = {
    "anthropic": Service("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
    "openai": Service("OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "gemini": Service(
        "GEMINI_API_KEY", "GEMINI_BASE_URL", "https://generativelanguage.googleapis.com/v1beta/openai"
    ),
    "deepseek": Service("DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL", "https://api.deepseek.com"),
}
