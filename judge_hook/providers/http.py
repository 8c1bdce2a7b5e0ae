"""POST JSON, and turn whatever goes wrong into a fault that names its cause."""

import json
import os
import re
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from judge_hook.core.text import shorten
from judge_hook.providers.base import MAX_RESPONSE_BYTES, ProviderFault
from judge_hook.secrets.masking import mask

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_CA_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
_HOPELESS = (
    r"(?i)insufficient_quota|credit.balance|(?:spend|usage).limit|invalid_api_key|model.?not.?found"
    r"|exceed_context_size|not logged in"
)
_HINTS = {
    401: "check the key",
    402: "the account has no credit",
    404: "check the model's name and the endpoint",
}


class HttpFault(ProviderFault):
    """Status 200 stands for an error that came without a status of its own."""

    def __init__(self, status: int, cause: str, host: str, wait: float | None = None) -> None:
        hint = f" ({_HINTS[status]})" if status in _HINTS else ""
        passing = status in (200, 408, 409, 429) or status >= 500
        retry = passing and not re.search(_HOPELESS, cause)
        super().__init__(
            f"{host} answered {'with an error' if status == 200 else status}: {shorten(cause, 300)}{hint}",
            retry=retry,
            wait=wait,
            rate_limited=retry and status == 429,
        )
        self.status, self.cause = status, cause


def post_json(
    url: str, headers: Mapping[str, str], body: object, timeout: float, key: str = ""
) -> dict[str, Any]:
    """`key` is the secret in `headers`: it is kept out of messages, whatever its shape."""
    import requests
    from urllib3.exceptions import HTTPError, ReadTimeoutError

    end = time.monotonic() + timeout
    address = urlsplit(url)
    host = address.netloc.rpartition("@")[2]
    try:
        with requests.Session() as session:
            session.trust_env = address.hostname not in LOOPBACK or address.scheme == "https"
            response = session.post(
                url,
                data=json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(),
                headers={"Content-Type": "application/json", **headers},
                auth=(lambda request: request) if key else None,  # or a .netrc entry would replace the key
                timeout=timeout,
                stream=True,
                verify=next(filter(None, map(os.environ.get, _CA_VARIABLES)), True),
                allow_redirects=False,  # code goes to the named endpoint only
            )
            data = bytearray()
            while piece := response.raw.read1(2**16, decode_content=True):
                data += piece
                if time.monotonic() > end:
                    raise TimeoutError
                if len(data) > MAX_RESPONSE_BYTES:
                    raise ProviderFault(f"{host} sent over {MAX_RESPONSE_BYTES >> 20} MB", "invalid_reply")
    except (requests.Timeout, ReadTimeoutError):
        raise TimeoutError from None
    except TimeoutError:
        raise
    except (OSError, HTTPError, ValueError) as error:
        route = " through the proxy" if isinstance(error, requests.exceptions.ProxyError) else ""
        message = without(f"cannot reach {host}{route}: {_root_cause(error)}", key)
        if "CERTIFICATE_VERIFY_FAILED" in message:
            hint = "for a private authority, set REQUESTS_CA_BUNDLE to its certificate file"
            raise ProviderFault(f"{message} ({hint})", retry=False) from None
        raise ProviderFault(message) from None

    text = data.decode("utf-8", "replace")
    try:
        reply = json.loads(text)
    except (ValueError, RecursionError):
        reply = None
    if response.status_code == 200 and isinstance(reply, dict) and not reply.get("error"):
        return reply
    cause = without(_error_text(reply) or text.strip() or "an empty body", key)
    status = _inner_status(reply) if response.status_code == 200 else response.status_code
    raise HttpFault(status, cause, host, _retry_after(response.headers.get("Retry-After", "")))


def without(text: str, *keys: str) -> str:
    """The start of an error's text, with these keys and every known kind of secret masked."""
    for key in keys:
        text = text.replace(key, "[masked key]") if len(key) > 3 else text
    return mask(text[:20_000])


def _inner_status(reply: object) -> int:
    """OpenRouter has sent 200 by the time that a model fails, and puts the real status in the body."""
    match reply:
        case {"error": {"code": int(status)}} if 400 <= status < 600:
            return status
    return 200


def _root_cause(error: BaseException) -> str:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error)


def _error_text(reply: object) -> str:
    if isinstance(reply, list) and reply:  # Gemini
        reply = reply[0]
    error = reply.get("error", reply) if isinstance(reply, dict) else None
    if not isinstance(error, dict):
        return str(error or "")
    if isinstance(details := error.get("details"), dict):  # Anthropic
        error = details | error
    codes = [str(error[name]) for name in ("type", "code", "error_code", "param") if error.get(name)]
    return f"{error.get('message', '')} {codes or ''}".replace("'", "").strip()


def _retry_after(value: str) -> float | None:
    from email.utils import parsedate_to_datetime

    if re.fullmatch(r"\d+(?:\.\d+)?", value.strip(), re.A):
        return float(value)
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except ValueError:
        return None
