"""Parse a unified diff. A line that cannot be parsed is an error, and is never dropped."""

import codecs
import os
import re
from collections.abc import Iterator
from io import BytesIO
from itertools import chain, pairwise

from judge_hook.core.change import BINARY, BYTE_ORDER_MARK, CRLF, LF, FileChange, Hunk
from judge_hook.core.errors import JudgeError

_HUNK = re.compile(rb"@@ -(\d{1,12})(?:,(\d{1,12}))? \+(\d{1,12})(?:,(\d{1,12}))? @@")
_HEADER = re.compile(
    r"(old mode|new mode|new file mode|deleted file mode|(?:rename|copy) (?:from|to)"
    r"|(?:dis)?similarity index|index|---|\+\+\+|Binary files) (.*)",
    re.S,
)
_INDEX = re.compile(r"([0-9a-f]+)\.\.([0-9a-f]+)(?: (\d+))?")
_QUOTED_PATH = r'(?:[^\\]|\\[abfnrtv"\\]|\\[0-3][0-7]{2})*'
_NO_NEWLINE = b"\\ No newline"
_NO_FILE = "/dev/null"

_NumberedLines = Iterator[tuple[int, bytes, bytes]]


class NotAPatch(JudgeError):
    """The text is not a unified diff."""


def parse_patch(patch: bytes) -> list[FileChange]:
    """Read the files and hunks of a diff, with or without git's own headers."""
    if BytesIO(patch).readline().endswith(b"\r\n"):  # the diff itself was saved that way
        patch = patch.replace(b"\r\n", b"\n")
    lines = _numbered_lines(patch)
    files: list[FileChange] = []
    for number, raw_line, _ in lines:
        line = raw_line.removesuffix(b"\r")
        if line.startswith(b"diff --git "):
            files.append(_start_file(os.fsdecode(line.removeprefix(b"diff --git "))))
        elif line.startswith(b"--- ") and (not files or files[-1].hunks):
            files.append(FileChange("", ""))
            _read_header(files[-1], os.fsdecode(line))
        elif files and (header := _HUNK.match(line)):
            if files[-1].skipped:
                raise NotAPatch(f"line {number} of the diff starts a hunk in a binary file")
            _read_hunk(files[-1], header, lines)
        elif files and not files[-1].hunks and line:
            _read_header(files[-1], os.fsdecode(line))
        elif line.strip() and not line.startswith(_NO_NEWLINE):
            raise NotAPatch(f"line {number} of the diff is in no hunk")
    if not all(file.path for file in files):
        raise NotAPatch("a file in the diff has no name")
    return files


def _numbered_lines(patch: bytes) -> _NumberedLines:
    """Yield each line with its number and the line after it."""
    lines = (line.removesuffix(b"\n") for line in BytesIO(patch))
    for number, (line, following) in enumerate(pairwise(chain(lines, [b""])), 1):
        yield number, line, following


def _start_file(names: str) -> FileChange:
    # The two names are equal, unless rename or ---/+++ lines follow to say otherwise.
    path = _path(names[len(names) // 2 + 1 :], "b/")
    return FileChange(path, path)


def _read_header(file: FileChange, line: str) -> None:
    header = _HEADER.fullmatch(line)
    if not header:
        raise NotAPatch(f"unknown header in the diff: {line[:60]!r}")
    key, value = header.groups()
    if key.endswith("mode"):
        _read_mode(file, key, value)
    elif key == "index":
        _read_index(file, value)
    elif key == "Binary files":
        file.skipped = BINARY
    else:
        _read_name(file, key, value)


def _read_mode(file: FileChange, key: str, mode: str) -> None:
    match key:
        case "old mode":
            file.old_mode = mode
        case "new mode":
            file.new_mode = mode
        case "new file mode":
            file.status, file.new_mode = "added", mode
        case "deleted file mode":
            file.status, file.old_mode = "deleted", mode


def _read_index(file: FileChange, value: str) -> None:
    index = _INDEX.fullmatch(value)
    if not index:
        return
    old_blob, new_blob, mode = index.groups()
    file.old_blob = old_blob if old_blob.strip("0") else ""
    file.new_blob = new_blob if new_blob.strip("0") else ""
    if mode:
        file.old_mode = file.new_mode = mode


def _read_name(file: FileChange, key: str, name: str) -> None:
    match key:
        case "rename from" | "copy from":
            file.status, file.old_path = "renamed", _path(name)
        case "rename to" | "copy to":
            file.path = _path(name)
        case "---" if _path(name) == _NO_FILE:
            file.status = "added"
        case "+++" if _path(name) == _NO_FILE:
            file.status, file.path = "deleted", file.old_path
        case "---":
            file.old_path = _path(name, "a/")
        case "+++":
            file.path = _path(name, "b/")
            file.old_path = file.old_path or file.path


def _path(name: str, prefix: str = "") -> str:
    """Undo git's quoting of a path, and drop its prefix and any date after it."""
    name = name.partition("\t")[0]
    if name.startswith('"') and name.endswith('"'):
        quoted = name[1:-1]
        if not re.fullmatch(_QUOTED_PATH, quoted):
            raise NotAPatch("a path in the diff is badly quoted")
        unescaped = codecs.decode(os.fsencode(quoted), "unicode_escape")
        name = os.fsdecode(unescaped.encode("latin-1"))
    return name.removeprefix(prefix)


def _read_hunk(file: FileChange, header: re.Match[bytes], lines: _NumberedLines) -> None:
    """Add the hunk that starts at `header` to the file, and record its line endings and byte-order mark."""
    old_start, old_count, new_start, new_count = (int(number or 1) for number in header.groups())
    if not new_count:
        new_start += 1  # an empty side names the line before it
    rows = []
    formats = set()
    for raw_row, has_ending in _rows(lines, old_count, new_count):
        marker, text = chr(raw_row[0]), raw_row[1:]
        if has_ending:
            formats.add((marker, CRLF if text.endswith(b"\r") else LF))
        if text.startswith(codecs.BOM_UTF8):
            formats.add((marker, BYTE_ORDER_MARK))
        text = text.removeprefix(codecs.BOM_UTF8).removesuffix(b"\r")
        rows.append(marker + text.decode("utf-8", "replace"))
    file.hunks.append(Hunk(old_start, new_start, rows))
    file.old_format |= {trait for marker, trait in formats if marker != "+"}
    file.new_format |= {trait for marker, trait in formats if marker != "-"}


def _rows(lines: _NumberedLines, old_left: int, new_left: int) -> Iterator[tuple[bytes, bool]]:
    """Take one hunk's rows from `lines`, and say of each whether it has a line ending."""
    if not old_left and not new_left:
        return
    for number, line, following in lines:
        if line.startswith(_NO_NEWLINE):
            continue
        row = b" " if line in (b"", b"\r") else line  # editors strip an empty context line's blank
        if row[0] in b" -":
            old_left -= 1
        if row[0] in b" +":
            new_left -= 1
        if row[0] not in b" +-" or old_left < 0 or new_left < 0:
            raise NotAPatch(f"line {number} of the diff does not fit its hunk")
        yield row, not following.startswith(_NO_NEWLINE)
        if not old_left and not new_left:
            return
