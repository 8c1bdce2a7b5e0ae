"""Read a service's error: what it means, whether to try again, and which setting fixes it."""

import re

from judge_hook.core.text import shorten
from judge_hook.providers.base import ProviderFault
from judge_hook.secrets.masking import mask

NO_STATUS = 200  # stands for an error that came without a status of its own
_MAX_CAUSE_CHARS = 300
_MAX_MASKED_CHARS = 20_000

# Vendors share no codes for these, so they are known by their words. Case is ignored.
_REFUSAL = (
    r"content.?filter|(?:content|cyber|bio)_policy|usage polic(?:y|ies)|prohibited_content"
    r"|\b(?:input|prompt|request|message|content) (?:was|has been) flagged"
)
_NO_CREDIT = r"insufficient_quota|credit.balance|(?:spend|usage).limit"
_NO_ACCESS = r"invalid_api_key|api key not valid|model.?not.?found|not logged in"
_TOO_LONG = r"exceed_context_size|context.(?:length|size|window)|prompt is too long|maximum number of tokens"
_NO_WORKSPACE = r"anthropic-workspace-id|not scoped to a workspace"
_BAD_EFFORT = r"effort|\bthink"
_BAD_SCHEMA = r"schema|response.?format|structured.?output|json.?mode|grammar|guided.(?:json|decoding)"

_ADVICE_BY_STATUS = {
    401: "check the key",
    402: "the account has no credit",
    404: "check the model's name and the endpoint",
}


class ServiceError(ProviderFault):
    """An error that a service, or an agent's program, answered with.

    `cause` is the service's own text, and must already be masked.
    """

    def __init__(self, status: int, cause: str, host: str, wait: float | None = None) -> None:
        self.status = status
        self.cause = cause
        shown = shorten(cause, _MAX_CAUSE_CHARS)
        if self.says(_REFUSAL) and status not in (401, 402, 429):
            super().__init__(f"{host} refused the request: {shown}", "refused", retry=False)
            return

        answered = "with an error" if status == NO_STATUS else status
        message = f"{host} answered {answered}: {shown}"
        if advice := self._advice():
            message += f" ({advice})"
        may_pass = status in (NO_STATUS, 408, 409, 429) or status >= 500
        retry = may_pass and not self._is_lasting()
        super().__init__(message, retry=retry, wait=wait, rate_limited=retry and status == 429)
        is_bad_request = status in (400, 413, 422) and not self._is_lasting()
        self.of_request = is_bad_request or self.says(_TOO_LONG)

    def says(self, pattern: str) -> bool:
        """Whether the service's text matches a pattern, in any letter case."""
        return re.search(pattern, self.cause, re.IGNORECASE) is not None

    @property
    def may_concern_the_schema(self) -> bool:
        """Whether the same request might succeed without the reply's schema.

        Every server words this differently, so any bad request with no known cause counts.
        """
        if self.code == "refused" or self._is_lasting():
            return False
        if self.says(_BAD_SCHEMA):
            return self.status not in (401, 402, 429)
        return self.status in (400, 422) and not self.says(_BAD_EFFORT)

    def _is_lasting(self) -> bool:
        """Whether the error is one that no retry can fix, such as no credit or no access."""
        return any(self.says(words) for words in (_NO_CREDIT, _NO_ACCESS, _TOO_LONG, _NO_WORKSPACE))

    def _advice(self) -> str:
        if self.says(_NO_WORKSPACE):
            return "set ANTHROPIC_WORKSPACE_ID to your workspace's id, or use a key of one workspace"
        if self.status in _ADVICE_BY_STATUS:
            return _ADVICE_BY_STATUS[self.status]
        if self.says(_TOO_LONG):
            return "raise the server's context size, or name a model with a larger one"
        if self.status in (400, 422) and self.says(_BAD_EFFORT):
            return "end the model's name in an @EFFORT that it takes, or leave that out"
        return ""


def masked_error(text: str, *keys: str) -> str:
    """Return the start of an error's text, with these keys and all known secrets masked."""
    for key in keys:
        if len(key) > 3:
            text = text.replace(key, "[masked key]")
    return mask(text[:_MAX_MASKED_CHARS])


def error_text(body: object) -> str:
    """Find the message and the codes in the JSON body of an error."""
    if isinstance(body, list) and body:  # Gemini
        body = body[0]
    if not isinstance(body, dict):
        return ""
    error = body.get("error", body)
    if not isinstance(error, dict):
        return str(error or "")
    if isinstance(error.get("details"), dict):  # Anthropic
        error = error["details"] | error

    parts = [str(error.get("message") or "")]
    metadata = error.get("metadata")
    if isinstance(metadata, dict) and metadata.get("raw"):  # OpenRouter passes on its vendor's error
        parts.append(str(metadata["raw"]))
    codes = [str(error[name]) for name in ("type", "code", "error_code", "param") if error.get(name)]
    if codes:
        parts.append(f"[{', '.join(codes)}]")
    return " ".join(parts).strip()
