"""Strict stand-ins for the vendors' servers, written from their SDKs and docs."""

from typing import NamedTuple

from judge_hook import Case
from support.model_server import Http, ModelServer, completion, error
from support.samples import GOOD

CASE = Case(input="Write the mean of a list", model_output=GOOD)
_CHAT = "model messages response_format reasoning_effort stream"


class Contract(NamedTuple):
    key_variable: str
    endpoint_variable: str
    base: str  # the path that users put in the variable
    path: str
    fields: str


CONTRACTS = {
    "openai": Contract("OPENAI_API_KEY", "OPENAI_BASE_URL", "/v1", "/v1/chat/completions", _CHAT),
    "gemini": Contract(
        "GEMINI_API_KEY", "GEMINI_BASE_URL", "/v1beta/openai/", "/v1beta/openai/chat/completions", _CHAT
    ),
    "openrouter": Contract(
        "OPENROUTER_API_KEY", "OPENROUTER_BASE_URL", "/api/v1", "/api/v1/chat/completions", f"{_CHAT} plugins"
    ),
    "azure": Contract(
        "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT", "/", "/openai/v1/chat/completions", _CHAT
    ),
    "deepseek": Contract("DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL", "", "/chat/completions", _CHAT),
    "anthropic": Contract(
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        "",
        "/v1/messages",
        "model max_tokens system messages output_config stream",
    ),
    "ollama": Contract(
        "OLLAMA_API_KEY",
        "OLLAMA_HOST",
        "",
        "/api/chat",
        "model messages format think stream truncate shift options",
    ),
}


def message(text, stop="end_turn", **usage):
    content = [{"type": "thinking", "thinking": '{"scores": {}}'}, {"type": "text", "text": text}]
    usage = {"input_tokens": 100, "output_tokens": 20, "cache_read_input_tokens": None} | usage
    return Http(200, {"type": "message", "content": content, "stop_reason": stop, "usage": usage})


def ollama_reply(text, done_reason="stop", prompt_tokens=100):
    counts = {"prompt_eval_count": prompt_tokens, "eval_count": 20}
    return Http(200, {"message": {"content": text}, "done": True, "done_reason": done_reason} | counts)


class Vendor(ModelServer):
    def __init__(self, provider):
        super().__init__()
        self.provider, self.contract = provider, CONTRACTS[provider]
        self.key = f"key-for-{provider}"
        self.variables = {
            self.contract.key_variable: self.key,
            self.contract.endpoint_variable: f"http://127.0.0.1:{self.server_port}{self.contract.base}",
        }

    def answer(self, path, headers, body):
        sent = {name: headers[name] for name in ("x-api-key", "Authorization") if name in headers}
        anthropic = self.provider == "anthropic"
        if sent != ({"x-api-key": self.key} if anthropic else {"Authorization": f"Bearer {self.key}"}):
            return error(401, f"bad key: {sent}")
        if problem := self._violation(path, headers, body):
            self.violations.append(problem)
            return error(400, problem)
        entry = self.next_entry(body)
        wrap = {"anthropic": message, "ollama": ollama_reply}.get(self.provider, completion)
        return entry if isinstance(entry, Http) else wrap(entry)

    def _violation(self, path, headers, body):
        if path != self.contract.path:
            return f"no such path: {path}"
        if unknown := set(body) - set(self.contract.fields.split()):
            return f"unknown fields: {unknown}"
        if body.get("stream") is not False:
            return "this gateway would stream"
        if self.provider == "ollama" and body["think"] not in (True, False, "low", "medium", "high", "max"):
            return "invalid think value"
        if self.provider == "deepseek" and body["response_format"]["type"] != "json_object":
            return "This response_format type is unavailable now"
        if self.provider == "deepseek" and "json" not in str(body["messages"]).lower():
            return "Prompt must contain the word 'json'"
        return self._anthropic_violation(headers, body) if self.provider == "anthropic" else None

    def _anthropic_violation(self, headers, body):
        if headers["anthropic-version"] != "2026-10-21" or "max_tokens" not in body:
            return "anthropic-version and max_tokens are required"
        roles = [one["role"] for one in body["messages"]]
        if roles != ["user", "assistant"] * (len(roles) // 2) + ["user"]:
            return "no system role and no prefill"
        if any(
            bound in str(body.get("output_config")) for bound in ("'minimum'", "'maxLength'", "'maxItems'")
        ):
            return "a schema may hold no bounds"
        return None
