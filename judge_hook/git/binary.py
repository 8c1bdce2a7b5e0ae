"""Tell real binaries from text that git takes for binary."""

import re

from judge_hook.core.text import UTF8, encoding_of

_SOURCE = re.compile(
    r"(?:\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|cs|rb|php|pl|lua|swift|[ch](?:pp|xx)?|cc|mm?"
    r"|(?:ba|z)?sh|ps1|bat|cmd|sql|tf|html?|css|xml|json|toml|ya?ml|ini|cfg|env|md|rst)|Makefile|Dockerfile)$",
    re.I,
)
_CONTROL_BYTES = bytes(set(range(1, 32)) - set(b"\t\n\f\r\x1b"))
_IS_ASCII_TEXT = bytes(32 <= byte < 127 or byte in b"\t\n\r" for byte in range(256))
_LONG_RUN = b"\1" * 20 + b"+"  # written out, since `re` finds a literal fastest


def is_binary(path: str, data: bytes) -> bool:
    """Say whether a file is binary. A source file never is, so that a NUL byte cannot hide code."""
    if encoding_of(data) != UTF8 or data.startswith(b"#!"):
        return False
    if _SOURCE.search(path) and not _is_video_stream(data):
        return False
    if data.startswith(b"%PDF-"):
        return True
    if b"\0" not in data[:8000]:
        return False
    sample = data[:8000].replace(b"\0", b"")
    controls = len(sample) - len(sample.translate(None, _CONTROL_BYTES))
    return controls * 50 >= len(sample)


def strings_in(data: bytes) -> str:
    """Return the runs of ASCII that are long enough to hold a token, a line each."""
    runs = re.finditer(_LONG_RUN, data.translate(_IS_ASCII_TEXT))
    return b"\n".join(data[run.start() : run.end()] for run in runs).decode()


def _is_video_stream(data: bytes) -> bool:
    """Say whether this is an MPEG transport stream, which has TypeScript's suffix."""
    return data[:1504:188] == b"G" * 8 and b"\0" in data[:188] and b"\xff\xff\xff" in data[:1504]
