"""Read the content behind Git LFS pointers. A push uploads it, so the secret rule must scan it."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from judge_hook.core.change import MAX_FILE_BYTES, Version
from judge_hook.core.text import decode
from judge_hook.git.binary import is_binary, strings_in
from judge_hook.git.repository import Repository

_POINTER_START = "version https://git-lfs.github.com/spec/"
_MAX_POINTER_CHARS = 1024
_OBJECT_ID = re.compile(r"^oid sha256:([0-9a-f]{64})\r?$", re.M)
PIECE_BYTES = MAX_FILE_BYTES // 4
_OVERLAP_BYTES = 2**14  # more than any key, so that one piece holds it whole


def with_lfs_content(repository: Repository, versions: Iterable[Version]) -> Iterator[Version]:
    """Yield the versions, and after each pointer the content that it stands for.

    Content that this clone lacks is passed over, since it cannot be uploaded from here.
    """
    storage = _Storage(repository)
    for version in versions:
        yield version
        content = storage.file_of(version.text)
        if content:
            earlier = list(filter(None, map(storage.file_of, version.earlier)))
            yield from _versions_of(content, earlier, version)


class _Storage:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    @cached_property
    def _objects(self) -> Path:
        return self._repository.common_dir / (self._repository.setting("lfs.storage") or "lfs") / "objects"

    def file_of(self, text: str | None) -> Path | None:
        """The local LFS object that a pointer names, or None if the text is no pointer or it is missing."""
        if not text or len(text) > _MAX_POINTER_CHARS or not text.startswith(_POINTER_START):
            return None
        found = _OBJECT_ID.search(text)
        if not found:
            return None
        path = self._objects / found[1][:2] / found[1][2:4] / found[1]
        return path if path.is_file() else None


def _versions_of(content: Path, earlier: list[Path], pointer: Version) -> Iterator[Version]:
    """Read a file of any size in pieces that overlap. Of a binary, only the first piece is read."""
    path = pointer.path
    earlier_starts = [_first_piece(file) for file in earlier]
    start = _first_piece(content)
    if is_binary(path, start):
        before = [strings_in(data) for data in earlier_starts]
        yield pointer._replace(text=strings_in(start), earlier=before, is_strings=True)
        return
    before = [decode(data) for data in earlier_starts]
    piece, first_line = start, 1
    with content.open("rb") as file:
        file.seek(len(start))
        while True:
            yield pointer._replace(text=decode(piece), earlier=before, first_line=first_line)
            following = file.read(PIECE_BYTES)
            if not following:
                return
            first_line += piece[:-_OVERLAP_BYTES].count(b"\n")
            piece = piece[-_OVERLAP_BYTES:] + following


def _first_piece(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(PIECE_BYTES)
