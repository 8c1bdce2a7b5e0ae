"""Collect a batch's unanswered requests, and write them as OpenAI's request file."""

import json
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import IO, NamedTuple

# OpenAI's limits for one file, which may also name only one model.
MAX_REQUESTS = 50_000
MAX_BYTES = 200_000_000


class _Place(NamedTuple):
    offset: int
    size: int


class Outbox:
    """A batch's unanswered requests, kept in the temporary file `spool` since they may not fit in memory."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._places: dict[str, dict[str, _Place]] = {}  # by model, then by id
        self._lock = threading.Lock()

    @property
    def count(self) -> int:
        """The number of requests that wait."""
        return sum(len(places) for places in self._places.values())

    def add(self, model: str, custom_id: str, body: object) -> None:
        """Take a request, unless the same one is here already."""
        line = {"custom_id": custom_id, "method": "POST", "url": "/v1/chat/completions", "body": body}
        data = json.dumps(line, separators=(",", ":")).encode() + b"\n"
        with self._lock:
            places = self._places.setdefault(model, {})
            if custom_id not in places:
                places[custom_id] = _Place(self._spool.tell(), len(data))
                self._spool.write(data)

    def next_model(self, judges: Sequence[str]) -> str | None:
        """Choose the model whose requests to write next: the first of `judges` that has any waiting."""

        def rank(model: str) -> int:
            return judges.index(model) if model in judges else 0

        return min(self._places, key=rank, default=None)

    def write(self, path: Path, model: str | None) -> int:
        """Write as many of a model's requests as one file may hold, and return their number.

        They are in the order of their ids, which tells nothing about the cases.
        With no model, the file is left empty.
        """
        places = self._places[model] if model else {}
        written = 0
        with path.open("wb") as file:
            for _, place in sorted(places.items()):
                is_full = written == MAX_REQUESTS or file.tell() + place.size > MAX_BYTES
                if written and is_full:
                    break
                self._spool.seek(place.offset)
                file.write(self._spool.read(place.size))
                written += 1
        return written
