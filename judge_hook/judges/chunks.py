"""Split a change into chunks that a model can read whole, with secrets masked."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from judge_hook.core.change import BYTE_ORDER_MARK, CRLF, SYMLINK_MODE, FileChange, Line
from judge_hook.core.text import LOST_BYTE, printable
from judge_hook.secrets.masking import mask

PREFERRED_CHARS = 60_000  # judges miss less in a short text, so chunks grow only as the budget forces them
LINE_OVERHEAD = 8  # a line's number and marker
_PLAIN_MODES = ("", "100644")
_NOT_UTF8 = (
    f" [not UTF-8: each {LOST_BYTE} stands for a byte of the file's own encoding and is no defect;"
    " a backslash or letter right after it may belong to the same character]"
)


class Excerpt(NamedTuple):
    """Lines of one file, with secrets masked, grouped into runs of consecutive lines."""

    path: str
    title: str
    runs: list[list[Line]]

    def render(self) -> str:
        """Write the excerpt out as the judges read it."""
        runs = ("\n".join(map(_render_line, run)) for run in self.runs)
        return f"## {self.title}\n" + "\n...\n".join(runs)


Chunk = list[Excerpt]


def _render_line(line: Line) -> str:
    number = "" if line.marker == "-" else line.number
    return f"{number} {line.marker}{line.text}"


def size_of(lines: Sequence[Line]) -> int:
    """Count the characters that these lines take in a prompt."""
    return len("".join([line.text for line in lines])) + LINE_OVERHEAD * len(lines)


def title_of(file: FileChange) -> str:
    """Return a file's heading: its path, and what its lines do not show, such as a rename or a new mode."""
    return printable(f"{file.path} ({', '.join(_facts(file))})")


def _facts(file: FileChange) -> Iterator[str]:
    if file.status != "renamed":
        yield file.status
    if file.old_path != file.path:
        yield f"renamed from {file.old_path}"
    if file.new_mode == SYMLINK_MODE:
        yield "symbolic link"
    elif file.old_mode and file.new_mode and file.old_mode != file.new_mode:
        yield f"mode {file.old_mode} to {file.new_mode}{_mode_meaning(file)}"
    elif file.status == "added" and file.new_mode not in _PLAIN_MODES:
        yield "executable"
    if file.is_cells:
        yield "shown as its cells, without outputs"
    yield from _format_facts(file)


def _mode_meaning(file: FileChange) -> str:
    return ": no longer executable" if file.new_mode in _PLAIN_MODES else ": now executable"


def _format_facts(file: FileChange) -> Iterator[str]:
    """Describe a file's encoding and line endings, if they changed or can keep a new script from running."""
    old, new = (" and ".join(sorted(traits)) for traits in (file.old_format, file.new_format))
    if old and new and old != new:
        yield f"was saved with {old}, is now saved with {new}"
    elif file.status == "added" and _is_script(file) and file.new_format & {CRLF, BYTE_ORDER_MARK}:
        yield f"saved with {new}"


def _is_script(file: FileChange) -> bool:
    return file.path.endswith((".sh", ".bash")) or file.added_text.startswith("#!")


def masked_lines(lines: Sequence[Line]) -> list[Line]:
    """Mask the secrets in these lines. They are masked as one text, since a private key spans lines."""
    text = "\n".join(line.text for line in lines)
    masked = mask(text)
    if masked == text:
        return list(lines)
    return [line._replace(text=new) for line, new in zip(lines, masked.split("\n"), strict=True)]


def excerpt_of(file: FileChange) -> Excerpt:
    """Return a file's hunks, masked and under its title."""
    title = title_of(file)
    if file.is_implied:
        remark = f"[Edited and moved to a path that is not shown, so it is gone from here: {title}]"
        return Excerpt(file.path, title, [masked_lines([Line("+", 1, remark)])])
    if not file.hunks and file.status in ("modified", "renamed"):
        # A judge needs a line to quote, also against a rename or a new mode.
        remark = f"[No line of text changed: {title}]"
        return Excerpt(file.path, title, [masked_lines([Line("+", 1, remark)])])
    lines = masked_lines([line for hunk in file.hunks for line in hunk.lines])
    if file.new_blob and any(LOST_BYTE in line.text for line in lines):
        title += _NOT_UTF8
    remaining = iter(lines)
    return Excerpt(file.path, title, [list(islice(remaining, len(hunk.rows))) for hunk in file.hunks])


def cut(excerpts: Sequence[Excerpt], max_chunks: int, max_chars: int) -> list[Chunk] | None:
    """Cut excerpts into at most `max_chunks` chunks, with less context if need be.

    Returns None if the changed lines alone do not fit.
    """
    for context in (None, 3, 1, 0):
        trimmed = [excerpt._replace(runs=_trimmed(excerpt.runs, context, max_chars)) for excerpt in excerpts]
        total = sum(size_of(run) for excerpt in trimmed for run in excerpt.runs)
        if total > max_chunks * max_chars:
            continue
        even_share = total * 5 // (4 * max_chunks)  # with some slack, since files do not divide evenly
        preferred = min(max(PREFERRED_CHARS, even_share), max_chars)
        for limit, keep_whole in ((preferred, True), (preferred, False), (max_chars, False)):
            chunks = _pack(trimmed, limit, keep_whole)
            if len(chunks) <= max_chunks:
                return chunks
    return None


def _trimmed(runs: list[list[Line]], context: int | None, max_chars: int) -> list[list[Line]]:
    """Keep `context` unchanged lines around each change (None: all), but none that is very long."""
    trimmed: list[list[Line]] = []
    for run in filter(None, runs):
        if all(line.marker != " " for line in run):  # as in a new file
            trimmed.append(run)
            continue
        previous = None
        for index in _near_changes(run, context):
            if run[index].marker == " " and len(run[index].text) >= max_chars // 20:
                continue
            if previous != index - 1:
                trimmed.append([])
            trimmed[-1].append(run[index])
            previous = index
    return trimmed


def _near_changes(run: list[Line], distance: int | None) -> Sequence[int]:
    if distance is None:
        return range(len(run))
    near: set[int] = set()
    for index, line in enumerate(run):
        if line.marker != " ":
            near.update(range(max(index - distance, 0), min(index + distance + 1, len(run))))
    return sorted(near)


def _pack(excerpts: Sequence[Excerpt], limit: int, keep_whole: bool) -> list[Chunk]:
    """Fill chunks in order. With `keep_whole`, a file that fits one chunk is not split over two."""
    packer = _Packer(limit)
    for excerpt in excerpts:
        packer.add(excerpt, keep_whole)
    return packer.chunks


class _Packer:
    """Packs excerpts into chunks of a limited size, and tracks the room left in the last chunk."""

    def __init__(self, limit: int) -> None:
        self.chunks: list[Chunk] = [[]]
        self._limit = self._room = limit

    def add(self, excerpt: Excerpt, keep_whole: bool) -> None:
        heading = len(excerpt.title) + LINE_OVERHEAD
        whole = heading + sum(map(size_of, excerpt.runs))
        needed = whole if keep_whole and whole <= self._limit else heading
        if self.chunks[-1] and self._room < needed:
            self._start_chunk()
        self._start_excerpt(excerpt, heading)
        largest_piece = self._limit - heading if keep_whole else self._limit // 20
        for piece in _pieces(excerpt.runs, largest_piece):
            self._add_piece(piece, excerpt, heading)

    def _add_piece(self, piece: list[Line], excerpt: Excerpt, heading: int) -> None:
        size = size_of(piece)
        chunk = self.chunks[-1]
        is_chunk_empty = len(chunk) == 1 and not chunk[0].runs
        if size > self._room and not is_chunk_empty:
            if not chunk[-1].runs:
                chunk.pop()  # the heading moves along with the first piece
            self._start_chunk()
            self._start_excerpt(excerpt, heading)
        _append(self.chunks[-1][-1].runs, piece)
        self._room -= size

    def _start_chunk(self) -> None:
        self.chunks.append([])
        self._room = self._limit

    def _start_excerpt(self, excerpt: Excerpt, heading: int) -> None:
        self.chunks[-1].append(excerpt._replace(runs=[]))
        self._room -= heading


def _pieces(runs: list[list[Line]], limit: int) -> Iterator[list[Line]]:
    """Split the runs into pieces of at most `limit` characters. A longer line is a piece of its own."""
    for run in runs:
        start = size = 0
        for index, line in enumerate(run):
            line_size = len(line.text) + LINE_OVERHEAD
            if size + line_size > limit and index > start:
                yield run[start:index]
                start, size = index, 0
            size += line_size
        yield run[start:]


def _append(runs: list[list[Line]], piece: list[Line]) -> None:
    """Add a piece to the last run if it follows on from it, and else as a run of its own."""
    if runs and piece[0].number == _next_number(runs[-1][-1]):
        runs[-1].extend(piece)
    else:
        runs.append(piece)


def _next_number(line: Line) -> int:
    return line.number if line.marker == "-" else line.number + 1
