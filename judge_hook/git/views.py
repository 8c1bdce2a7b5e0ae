"""Show a file as a person would read it: decoded, and a notebook as its cells."""

import codecs
from dataclasses import replace
from typing import NamedTuple

from judge_hook.core.change import BYTE_ORDER_MARK, CRLF, LF, FileChange, Hunk, split_lines
from judge_hook.core.text import LOST_BYTE, UTF8, decode, decode_source, encoding_of
from judge_hook.git.line_diff import Pair, one_sided_hunks
from judge_hook.git.notebooks import CellLine, cell_lines, is_notebook, located


class View(NamedTuple):
    """Both sides of a file, ready to be compared."""

    old_text: str
    new_text: str
    old_format: frozenset[str]
    new_format: frozenset[str]
    cells: list[CellLine] | None  # of the new side, if the texts are a notebook's cells

    @classmethod
    def of(cls, file: FileChange, old: bytes, new: bytes) -> "View":
        """Build a view by decoding a file's old and new content. A missing side is empty."""
        old_text, new_text = decode_source(old), decode_source(new)
        view = cls(
            _unmarked(old_text), _unmarked(new_text), _format(old, old_text), _format(new, new_text), None
        )
        if not is_notebook(file.path):
            return view
        old_cells = cell_lines(old_text)
        new_cells = cell_lines(new_text) if new else []
        if new_cells is None or not (old_cells or new_cells):
            return view
        return cls(_text_of(old_cells or []), _text_of(new_cells), frozenset(), frozenset(), new_cells)

    def pair(self) -> Pair:
        """Return the lines of both sides."""
        return Pair(split_lines(self.old_text), split_lines(self.new_text))

    def applied(self, file: FileChange, hunks: list[Hunk]) -> FileChange:
        """Return the file with the hunks that were found between the two sides."""
        if self.cells is not None:
            hunks = located(hunks, self.cells)
        # Git's own hunks, where it gave any that can be read, still make the digest.
        has_own_hunks = not file.skipped and not has_nul(file)
        return replace(
            file.shown_as(hunks) if has_own_hunks else replace(file, hunks=hunks),
            skipped=None,
            old_format=self.old_format,
            new_format=self.new_format,
            is_cells=self.cells is not None,
        )


def needs_view(file: FileChange) -> bool:
    """Say whether a file must be decoded and diffed again, as git's hunks would hide or distort it."""
    if file.skipped or has_nul(file):
        return True
    if not file.hunks:
        return False
    is_converted = bool(file.old_format and file.new_format) and file.old_format != file.new_format
    has_lost_bytes = any(LOST_BYTE in row for hunk in file.hunks for row in hunk.rows)
    return is_notebook(file.path) or is_converted or has_lost_bytes


def has_nul(file: FileChange) -> bool:
    """Say whether a file that git was told to treat as text starts like a binary or UTF-16."""
    return any("\0" in row for hunk in file.hunks[:1] for row in hunk.rows)


def shown_whole(file: FileChange, data: bytes) -> FileChange:
    """Show a file's content as if all of it were new."""
    view = View.of(file, b"", data)
    return view.applied(file, one_sided_hunks(view.pair()))


def new_file(path: str, data: bytes) -> FileChange:
    """Return a `FileChange` that adds a file with these bytes."""
    return shown_whole(FileChange.of_text(path, decode(data)), data)


def _format(data: bytes, text: str) -> frozenset[str]:
    crlf_count = text.count("\r\n")
    traits = {
        CRLF: crlf_count > 0,
        LF: text.count("\n") > crlf_count,
        BYTE_ORDER_MARK: data.startswith(codecs.BOM_UTF8),
        encoding_of(data).upper(): encoding_of(data) != UTF8,
    }
    return frozenset(trait for trait, is_present in traits.items() if is_present)


def _unmarked(text: str) -> str:
    """Drop the NULs from text that looks like UTF-16 with no byte-order mark, to make its ASCII readable."""
    return text.replace("\0", "") if text.count("\0") * 3 > len(text) else text


def _text_of(lines: list[CellLine]) -> str:
    return "".join(f"{line.text}\n" for line in lines)
