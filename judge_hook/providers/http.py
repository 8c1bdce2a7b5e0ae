"""POST JSON, and turn whatever goes wrong into a fault that names its cause."""

import json
import re
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from judge_hook.masking import mask
from judge_hook.providers.base import ProviderFault
from judge_hook.text import shorten

MAX_RESPONSE_BYTES = 4 * 2**20
_HOPELESS = re.compile(
    r"insufficient_quota|credit_balance|(?:spend|usage)_limit|invalid_api_key|model_not_found|exceed_context_size"
)
_HINTS = {
    401: "check the key",
    402: "the account has no credit",
    404: "check the model's name and the endpoint",
}


class HttpFault(ProviderFault):
    def __init__(self, status: int, cause: str, host: str, wait: float | None = None) -> None:
        hint = f" ({_HINTS[status]})" if status in _HINTS else ""
        passing = status in (200, 408, 409, 429) or status >= 500
        super().__init__(
            f"{host} answered {'with an error' if status == 200 else status}: {shorten(cause, 300)}{hint}",
            retry=passing and not _HOPELESS.search(cause),
            wait=wait,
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
            session.trust_env = (
                address.hostname not in ("127.0.0.1", "localhost", "::1") or address.scheme == "https"
            )
            response = session.post(
                url,
                data=json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(),
                headers={"Content-Type": "application/json", **headers},
                auth=(lambda request: request) if key else None,  # or a .netrc entry would replace the key
                timeout=timeout,
                stream=True,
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
        raise ProviderFault(_without(key, f"cannot reach {host}: {_root_cause(error)}")) from None

    text = data.decode("utf-8", "replace")
    try:
        reply = json.loads(text)
    except (ValueError, RecursionError):
        reply = None
    if response.status_code == 200 and isinstance(reply, dict) and not reply.get("error"):
        return reply
    cause = _without(key, _error_text(reply) or text[:2000].strip() or "an empty body")
    raise HttpFault(response.status_code, cause, host, _retry_after(response.headers.get("Retry-After", "")))


def _without(key: str, text: str) -> str:
    return mask(text.replace(key, "[masked key]") if len(key) > 3 else text)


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
    codes = [str(error[name]) for name in ("type", "code", "param") if error.get(name)]
    return f"{error.get('message', '')} {codes or ''}".replace("'", "").strip()


def _retry_after(value: str) -> float | None:
    from email.utils import parsedate_to_datetime

    if re.fullmatch(r"\d+(?:\.\d+)?", value.strip(), re.A):
        return float(value)
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except ValueError:
        return None
