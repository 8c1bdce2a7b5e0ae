"""Cut a change into masked pieces that a model can read whole."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judge_hook.core.change import FileChange, Line
from judge_hook.core.text import printable
from judge_hook.secrets.masking import mask

PREFERRED_CHARS = 60_000  # judges miss less in a short text, so chunks grow only as the budget forces them
_LINE_OVERHEAD = 8
_PLAIN_MODES = ("", "100644")


class Excerpt(NamedTuple):
    """Masked lines of one file, in runs with gaps between them."""

    path: str
    title: str
    runs: list[list[Line]]

    def render(self) -> str:
        runs = ("\n".join(map(_render_line, run)) for run in self.runs)
        return f"## {self.title}\n" + "\n...\n".join(runs)


Chunk = list[Excerpt]


def _render_line(line: Line) -> str:
    return f"{'' if line.marker == '-' else line.number} {line.marker}{line.text}"


def size_of(lines: Sequence[Line]) -> int:
    return sum(len(line.text) + _LINE_OVERHEAD for line in lines)


def title_of(file: FileChange) -> str:
    facts = [f"renamed from {file.old_path}" if file.status == "renamed" else file.status]
    if file.new_mode == "120000":
        facts.append("symbolic link")
    elif file.old_mode and file.new_mode and file.old_mode != file.new_mode:
        facts.append(f"mode {file.old_mode} to {file.new_mode}")
    elif file.status == "added" and file.new_mode not in _PLAIN_MODES:
        facts.append("executable")
    return printable(f"{file.path} ({', '.join(facts)})")


def masked_lines(lines: Sequence[Line]) -> list[Line]:
    """Masked as one text, since a private key spans lines."""
    text = "\n".join(line.text for line in lines)
    if (masked := mask(text)) == text:
        return list(lines)
    return [line._replace(text=new) for line, new in zip(lines, masked.split("\n"), strict=True)]


def excerpt_of(file: FileChange) -> Excerpt:
    lines = iter(masked_lines([line for hunk in file.hunks for line in hunk.lines]))
    return Excerpt(file.path, title_of(file), [[next(lines) for _ in hunk.rows] for hunk in file.hunks])


def has_unreadable_line(file: FileChange, max_chars: int) -> bool:
    return any(len(row) > max_chars for hunk in file.hunks for row in hunk.rows if row[0] != " ")


def cut(excerpts: Sequence[Excerpt], max_chunks: int, max_chars: int) -> list[Chunk] | None:
    """At most `max_chunks` chunks, with less context if need be; None if the changed lines do not fit."""
    for context in (None, 3, 1, 0):
        trimmed = [excerpt._replace(runs=_trimmed(excerpt.runs, context, max_chars)) for excerpt in excerpts]
        total = sum(size_of(run) for excerpt in trimmed for run in excerpt.runs)
        if total > max_chunks * max_chars:
            continue
        even = min(max(PREFERRED_CHARS, total * 5 // (4 * max_chunks)), max_chars)
        for limit, keep_whole in ((even, True), (even, False), (max_chars, False)):
            if len(chunks := _pack(trimmed, limit, keep_whole)) <= max_chunks:
                return chunks
    return None


def _trimmed(runs: list[list[Line]], context: int | None, max_chars: int) -> list[list[Line]]:
    """Keep `context` unchanged lines around each change (None: all), but none that would fill a chunk."""
    trimmed = []
    for run in runs:
        changed = [index for index, line in enumerate(run) if line.marker != " "]
        near = range(len(run)) if context is None else _around(changed, context, len(run))
        kept = [i for i in near if run[i].marker != " " or len(run[i].text) < max_chars // 20]
        for previous, index in zip([-2, *kept], kept, strict=False):
            if index > previous + 1:
                trimmed.append(list[Line]())
            trimmed[-1].append(run[index])
    return trimmed


def _around(indexes: list[int], distance: int, length: int) -> list[int]:
    return sorted({i for at in indexes for i in range(max(at - distance, 0), min(at + distance + 1, length))})


def _pack(excerpts: Sequence[Excerpt], limit: int, keep_whole: bool) -> list[Chunk]:
    """Fill chunks in order. With `keep_whole`, a file that fits one chunk is not split over two."""
    chunks: list[Chunk] = [[]]
    room = limit
    for excerpt in excerpts:
        heading = len(excerpt.title) + _LINE_OVERHEAD
        whole = heading + sum(map(size_of, excerpt.runs))
        if chunks[-1] and room < (whole if keep_whole and whole <= limit else heading):
            chunks.append([])
            room = limit
        chunks[-1].append(excerpt._replace(runs=[]))
        room -= heading
        for piece in _pieces(excerpt.runs, limit - heading if keep_whole else limit // 20):
            size = size_of(piece)
            if size > room and (len(chunks[-1]) > 1 or chunks[-1][-1].runs):
                if not chunks[-1][-1].runs:
                    chunks[-1].pop()
                chunks.append([excerpt._replace(runs=[])])
                room = limit - heading
            _append(chunks[-1][-1].runs, piece)
            room -= size
    return chunks


def _pieces(runs: list[list[Line]], limit: int) -> Iterator[list[Line]]:
    for run in runs:
        start = size = 0
        for index, line in enumerate(run):
            size += len(line.text) + _LINE_OVERHEAD
            if size > limit and index > start:
                yield run[start:index]
                start, size = index, len(line.text) + _LINE_OVERHEAD
        yield run[start:]


def _append(runs: list[list[Line]], piece: list[Line]) -> None:
    if runs and piece[0].number == runs[-1][-1].number + (runs[-1][-1].marker != "-"):
        runs[-1].extend(piece)
    else:
        runs.append(piece)
