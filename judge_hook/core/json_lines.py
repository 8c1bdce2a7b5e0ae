"""Read JSON Lines files as people save them, and notice a key that is given twice."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from judge_hook.core.text import UTF8, encoding_of

MAX_LINE_CHARS = 2**25


def numbered_lines(
    stream: "io.BufferedReader[Any] | io.BufferedRandom", errors: str = "replace"
) -> Iterator[tuple[int, str]]:
    """Yield `(line number, line)` for each line that is not blank. The stream stays open.

    A line of more than MAX_LINE_CHARS is cut one character after that.
    `errors` says what becomes of bytes that are not UTF-8.
    """
    encoding = encoding_of(stream.peek(4))
    text = io.TextIOWrapper(stream, encoding, errors if encoding == UTF8 else "replace")
    try:
        number = 0
        while piece := text.readline(MAX_LINE_CHARS + 1):
            number += 1
            is_cut = len(piece) > MAX_LINE_CHARS and not piece.endswith("\n")
            # Where files were joined, any line may start with a byte order mark.
            line = piece if is_cut else piece.lstrip("\ufeff").removesuffix("\n")
            if is_cut or line.strip():
                yield number, line
            while piece and not piece.endswith("\n"):
                piece = text.readline(MAX_LINE_CHARS)
    finally:
        if not stream.closed:
            text.detach()


def without_conflicts(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Make a JSON object, as an `object_pairs_hook`. A key with two values raises ValueError."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found and found[key] != value:
            raise ValueError(f"the key {key!r} is given twice")
        found[key] = value
    return found
