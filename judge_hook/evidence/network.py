"""The machine's proxy and certificates, without which `setup` may reach no registry."""

import os
from contextlib import suppress
from pathlib import Path

_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_CERTIFICATES = """SSL_CERT_FILE REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT NODE_EXTRA_CA_CERTS
    CARGO_HTTP_CAINFO GIT_SSL_CAINFO""".split()


def proxies() -> dict[str, str]:
    """Return the variables that name a proxy, except those with a login in them."""
    names = [*_PROXIES, *map(str.lower, _PROXIES)]
    return {name: os.environ[name] for name in names if name in os.environ and "@" not in os.environ[name]}


def certificates() -> dict[str, Path]:
    """Return the files of trusted certificates by the variables that name them, except any with a key."""
    found = {}
    for name in _CERTIFICATES:
        path = Path(os.environ.get(name, ""))
        with suppress(OSError):
            if path.is_absolute() and b"PRIVATE KEY" not in path.read_bytes():
                found[name] = path.resolve()
    return found
