"""Tell whether two runs failed in the same way, although lines have moved and timings differ."""

import re

_FRAMES = (
    r'^ *File ".*", line \d+.*\n(?:    .*\n)*',  # Python
    r"^[ \t]+at .*\n",  # JavaScript, Java, Rust
    r"^goroutine \d+ .*\n(?:.+\n)*",
)
_PASSING_DETAILS = (
    r"0x[0-9a-fA-F]+",
    r"(?<=[a-z]):\d+(?::\d+)?\b|\bline \d+",
    r"(?<![\w.])\d+(?:\.\d+)? ?(?:[mµn]?s|seconds)\b|duration_ms:? [\d.]+",
    r"/(?:tmp|private/var/folders)/[^\s'\"]*",
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:[\d.,]+",
    r"\bStart at +[\d:]+|\bDuration +\d.*|, estimated \d+ s",  # the summaries of Vitest and Jest
    r"\(\d+(?:\.\d+)? ?m?s\)",  # a test's time, which Jest and Mocha give only if it is long
    r"(?<=') \(\d+\)(?= panicked)",
)
_ERROR_LINE = r"(?m)^(?:E )?[ \t]*((?:[\w.$]*(?:Error|Exception)\b|assert |Failed: |panic: ).*)"


def signature(output: str) -> str:
    """Reduce output to what stays the same while its cause does."""
    text = re.sub("|".join(_FRAMES), "", f"{output}\n", flags=re.MULTILINE)
    return " ".join(re.sub("|".join(_PASSING_DETAILS), "", text).split())


def error_signature(output: str) -> str:
    """Reduce a test's output to its error, so that the failures of two tests can be compared."""
    errors = re.findall(_ERROR_LINE, output)
    return signature(errors[-1] if errors else output)
