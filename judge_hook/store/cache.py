"""Valid replies, a file each, so that the same change gets the same verdict for free."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from judge_hook.store.files import write_atomically


def cache_key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder / "cache"

    def get(self, key: str) -> str | None:
        try:
            checksum, _, text = (self.folder / key).read_bytes().decode("utf-8", "replace").partition("\n")
        except OSError:
            return None
        return text if checksum == cache_key(key, text) else None

    def put(self, key: str, text: str) -> None:
        with suppress(OSError):  # the verdict stands without it
            write_atomically(self.folder / key, f"{cache_key(key, text)}\n{text}".encode())
