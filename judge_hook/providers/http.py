"""POST JSON, and turn whatever goes wrong into a fault that names its cause."""

import json
import os
import re
import time
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from judge_hook.providers.base import MAX_RESPONSE_BYTES, ProviderFault
from judge_hook.providers.service_errors import NO_STATUS, ServiceError, error_text, masked_error

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_CA_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
_PIECE_BYTES = 2**16


class _Response(NamedTuple):
    status: int
    text: str
    retry_after: str


def bearer(key: str) -> dict[str, str]:
    """Make the header that carries a key, if there is one."""
    return {"Authorization": f"Bearer {key}"} if key else {}


def host_of(url: str) -> str:
    """Return an address's host and port, without any user name or password."""
    return urlsplit(url).netloc.rpartition("@")[2]


def post_json(
    url: str, headers: Mapping[str, str], body: object, timeout: float, key: str = ""
) -> dict[str, Any]:
    """Send a JSON body, and return the JSON object that comes back.

    `key` is the secret in `headers`: it is kept out of messages, whatever its shape.
    Raises ProviderFault or TimeoutError.
    """
    import requests
    from urllib3.exceptions import HTTPError, ReadTimeoutError

    try:
        response = _post(url, headers, body, timeout, has_key=bool(key))
    except (requests.Timeout, ReadTimeoutError, TimeoutError):
        raise TimeoutError from None
    except (OSError, HTTPError, ValueError) as error:
        route = " through the proxy" if isinstance(error, requests.exceptions.ProxyError) else ""
        message = masked_error(f"cannot reach {host_of(url)}{route}: {_root_cause(error)}", key)
        if "CERTIFICATE_VERIFY_FAILED" in message:
            advice = "for a private authority, set REQUESTS_CA_BUNDLE to its certificate file"
            raise ProviderFault(f"{message} ({advice})", retry=False) from None
        raise ProviderFault(message) from None
    return _read(response, host_of(url), key)


def _post(url: str, headers: Mapping[str, str], body: object, timeout: float, has_key: bool) -> _Response:
    """Make the request, and read the response for as long as the limits allow."""
    import requests

    end = time.monotonic() + timeout
    address = urlsplit(url)
    authorities = [os.environ[name] for name in _CA_VARIABLES if os.environ.get(name)]
    with requests.Session() as session:
        session.trust_env = address.hostname not in LOOPBACK or address.scheme == "https"
        response = session.post(
            url,
            data=json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(),
            headers={"Content-Type": "application/json", "Accept": "application/json", **headers},
            auth=(lambda request: request) if has_key else None,  # or .netrc would replace the key
            timeout=timeout,
            stream=True,
            verify=authorities[0] if authorities else True,
            allow_redirects=False,  # code goes to the named endpoint only
        )
        data = bytearray()
        while piece := response.raw.read1(_PIECE_BYTES, decode_content=True):
            data += piece
            if time.monotonic() > end:
                raise TimeoutError
            if len(data) > MAX_RESPONSE_BYTES:
                message = f"{host_of(url)} sent over {MAX_RESPONSE_BYTES >> 20} MB"
                raise ProviderFault(message, "invalid_reply")
    text = data.decode("utf-8-sig", "replace")
    return _Response(response.status_code, text, response.headers.get("Retry-After", ""))


def _read(response: _Response, host: str, key: str) -> dict[str, Any]:
    """Return the response's JSON object, or raise the error that it holds."""
    # Some gateways put the end mark of a stream after a plain reply.
    text = response.text.strip().removesuffix("data: [DONE]")
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        body = None

    status = response.status
    if status == 200:
        if isinstance(body, dict) and not body.get("error"):
            return body
        if text.startswith(("data:", "event:")):
            advice = "turn off streaming in that server's settings"
            raise ProviderFault(f"{host} sent a stream, though asked not to; {advice}", retry=False)
        status = _inner_status(body)
    cause = masked_error(error_text(body) or text or "an empty body", key)
    raise ServiceError(status, cause, host, _seconds_to_wait(response.retry_after))


def _inner_status(body: object) -> int:
    """Find the real status in a 200's body, where OpenRouter puts it when a model fails."""
    match body:
        case {"error": {"code": int(status)}} if 400 <= status < 600:
            return status
    return NO_STATUS


def _root_cause(error: BaseException) -> str:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error)


def _seconds_to_wait(retry_after: str) -> float | None:
    """Read a Retry-After header, which holds seconds or a date."""
    from email.utils import parsedate_to_datetime

    if re.fullmatch(r"\d+(?:\.\d+)?", retry_after.strip(), re.ASCII):
        return float(retry_after)
    try:
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    except ValueError:
        return None
