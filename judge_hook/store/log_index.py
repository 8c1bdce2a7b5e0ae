"""An index beside the log, so that a push finds its history without reading a long log.

It lists the log up to some size, and readers scan the rest. It can be deleted at any time,
and is built again if the log was replaced.
"""

import json
import mmap
import re
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from judge_hook.store.files import write_atomically

MAX_UNLISTED_BYTES = 2**18
_VERSION = 1
_CHECKED_BYTES = 4096
_KIND = re.compile(rb'"kind":"(\w+)"')
Content = mmap.mmap | bytes


class Decision(NamedTuple):
    """Where the log has a person's decision, and what it is about."""

    start: int
    digest: str
    paths: list[str]  # the files to which its waivers are tied


class LogIndex:
    """Says at which bytes the log's decisions and outcomes start, the newest first."""

    def __init__(self, path: Path, log: Content) -> None:
        self._path = path
        self._log = log
        self._decisions: list[Decision] = []
        self._outcomes = b""  # a row for each: the hashes of its keys, then its start
        listed = self._load()
        complete = log.rfind(b"\n") + 1
        self._scan(listed, complete)
        if complete - listed > MAX_UNLISTED_BYTES:
            self._save(complete)
        self._scan(complete, len(log))

    def decisions(self) -> list[Decision]:
        """List every decision."""
        return self._decisions[::-1]

    def outcomes(self, field: str, value: str) -> Iterator[int]:
        """Yield the outcomes that may have this `digest`, `head` or `branch`. A few may have another."""
        key, end = _key(field, value), len(self._outcomes)
        while True:
            end = self._outcomes.rfind(key, 0, end)
            if end < 0:
                return
            yield int(self._outcomes[end : self._outcomes.index(b"\n", end)].rpartition(b" ")[2])

    def outcomes_at(self, heads: Collection[str]) -> list[int]:
        """List the outcomes that may end at one of these commits."""
        wanted = {_key("head", head) for head in heads}
        rows = re.findall(rb"(h\w{8} )\w+ (\d+)\n", self._outcomes)
        return [int(start) for key, start in reversed(rows) if key in wanted]

    def _scan(self, start: int, end: int) -> None:
        rows = []
        while start < end:
            line_end = self._log.find(b"\n", start, end) + 1 or end
            kind = _KIND.search(self._log, start, line_end)
            if kind and kind[1] == b"outcome":
                rows.append(_row(self._log[start:line_end], start))
            elif kind and kind[1] == b"override":
                self._decisions += _decision(self._log[start:line_end], start)
            start = line_end
        self._outcomes += b"".join(rows)

    def _check(self, size: int) -> list[int]:
        """Checksums of both ends of the log's first `size` bytes, to detect a replaced log."""
        first, last = self._log[: min(size, _CHECKED_BYTES)], self._log[max(size - _CHECKED_BYTES, 0) : size]
        return [_VERSION, zlib.crc32(first), zlib.crc32(last)]

    def _load(self) -> int:
        """Read the index, and return how much of the log it lists."""
        try:
            with self._path.open("rb") as file:
                size, check, length, decisions = json.loads(file.readline())
                outcomes = file.read()
            if size > len(self._log) or check != self._check(size) or length != len(outcomes):
                return 0
            self._decisions = [Decision(*fields) for fields in decisions]
        except (OSError, ValueError, TypeError):
            return 0
        self._outcomes = outcomes
        return int(size)

    def _save(self, size: int) -> None:
        header = json.dumps([size, self._check(size), len(self._outcomes), self._decisions])
        with suppress(OSError):  # the next reader scans the log again
            write_atomically(self._path, f"{header}\n".encode() + self._outcomes)


def _key(field: str, value: str) -> bytes:
    return _key_of_json(field, json.dumps(value, ensure_ascii=False)[1:-1].encode("utf-8", "replace"))


def _key_of_json(field: str, value: bytes) -> bytes:
    # The letter is no hex digit, so a key is found only where one starts.
    letter = {"digest": b"g", "head": b"h", "branch": b"r"}[field]
    return b"%s%08x " % (letter, zlib.crc32(value))


def _row(line: bytes, start: int) -> bytes:
    keys = b"".join(_key_of_json(field, _text_of(field, line)) for field in ("digest", "head", "branch"))
    return b"%s%d\n" % (keys, start)


def _text_of(field: str, line: bytes) -> bytes:
    """The first string value of a field in a JSON line, found without parsing the line.

    Text inside another value cannot match, as its quotes are escaped.
    """
    found = re.search(rb'"%s":"((?:[^"\\]|\\.)*+)"' % field.encode(), line)
    return found[1] if found else b""


def _decision(line: bytes, start: int) -> list[Decision]:
    """The decision on a line. There is none if the line is torn."""
    try:
        fields = json.loads(line)
        locators = filter(None, (waiver["locator"] for waiver in fields.get("waivers", [])))
        return [Decision(start, fields["digest"], sorted({locator["path"] for locator in locators}))]
    except (ValueError, KeyError, TypeError, AttributeError):
        return []
