"""Undo the encodings that a secret is commonly found in: escapes, colour codes and base64."""

import binascii
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

_ESCAPE_MARKS = ("\\", "%", "&", "\x1b")
_ESCAPE = (
    r"(?m)(?P<plain>^(?:[^\\%&\x1b\n]*+\n)++)"  # lines without escapes, which need no second look
    r"|(?P<colour>(?:\x1b|\\{1,4}(?:u001[bB]|x1[bB]|033|e))\[[\d;]{0,24}[mK])"
    r"|(?:\\{1,4}(?:u00|x)|%(?:25)?)(?P<hex>[0-7][0-9A-Fa-f])"
    r"|\\{1,4}(?P<letter>[nrt/\"'])"
    r"|&(?:#(?P<decimal>\d{2,3})|#[xX](?P<reference>[0-7]?[0-9A-Fa-f])|(?P<entity>quot|apos|amp|lt|gt));"
)
_NAMED = {"n": "\n", "r": "\r", "t": "\t", "quot": '"', "apos": "'", "amp": "&", "lt": "<", "gt": ">"}

_SHORTEST_BASE64 = 24
_BASE64 = "[A-Za-z0-9+/_-]"
_FULL_LINE = rf"(?:{_BASE64}{{76}}|{_BASE64}{{64}}|{_BASE64}{{60}})"
_BREAK = r"\r?\n[ \t]{0,40}+"
_BASE64_RUN = (
    rf"(?<!{_BASE64})(?={_BASE64}{{{_SHORTEST_BASE64}}})"
    rf"(?:{_FULL_LINE}(?:{_BREAK}{_FULL_LINE}(?!\S))*+(?:{_BREAK}{_BASE64}{{1,76}}+(?=[=\s\"']|$)|(?!{_BASE64}))"
    rf"|{_BASE64}++)={{0,2}}"
)
_TO_STANDARD = bytes.maketrans(b"-_", b"+/")


class Unescaped:
    """The lines of a text that hold escapes, with the escapes undone and colour codes removed."""

    def __init__(self, source: str) -> None:
        self._source = source
        self.text = ""
        if any(mark in source for mark in _ESCAPE_MARKS):
            self.text = re.sub(_ESCAPE, _meaning, source)

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of the unescaped text stands in the source."""
        return self._source_of(start)[0], self._source_of(end - 1)[1]

    def _source_of(self, position: int) -> tuple[int, int]:
        starts, replaced = self._replacements
        index = bisect_right(starts, position) - 1
        source_start, source_end, length = replaced[index]
        offset = position - starts[index] - length
        if offset < 0:
            return source_start, source_end
        return source_end + offset, source_end + offset + 1

    @cached_property
    def _replacements(self) -> tuple[list[int], list[tuple[int, int, int]]]:
        """Two lists that map positions in the unescaped text back to the source.

        One has each replacement's start in the unescaped text; the other its source span and its length.
        """
        starts, replaced, lost = [0], [(0, 0, 0)], 0
        for escape in re.finditer(_ESCAPE, self._source):
            length = len(_meaning(escape))
            starts.append(escape.start() - lost)
            replaced.append((*escape.span(), length))
            lost += len(escape[0]) - length
        return starts, replaced


def _meaning(escape: re.Match[str]) -> str:
    kind = escape.lastgroup or ""
    code = escape[kind]
    if kind in ("hex", "reference"):
        return chr(int(code, 16))
    if kind == "decimal":
        return chr(int(code))
    if kind == "plain":
        return "\n"
    return "" if kind == "colour" else _NAMED.get(code, code)


class Decoded(NamedTuple):
    """Text that stood in base64 between `start` and `end`."""

    start: int
    end: int
    text: str


def base64_texts(text: str, long_words: str) -> Iterator[Decoded]:
    """The runs of base64 that hold text, also those that are wrapped over lines."""
    if not long_words or not re.search(f"{_BASE64}{{{_SHORTEST_BASE64}}}", long_words):
        return
    for run in re.finditer(_BASE64_RUN, text):
        beginning = _decoded(run[0][:_SHORTEST_BASE64])
        if beginning.isascii() and "".join(beginning.split()).isprintable():
            yield Decoded(*run.span(), _decoded(run[0]))


def _decoded(encoded: str) -> str:
    digits = "".join(encoded.split()).rstrip("=").encode().translate(_TO_STANDARD)
    whole_groups = digits + b"A" * (-len(digits) % 4)
    # NULs come from the filling above, and from UTF-16.
    return binascii.a2b_base64(whole_groups).decode("utf-8-sig", "replace").replace("\0", "")
