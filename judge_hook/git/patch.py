"""Read a unified diff. Strict: a line that fits nowhere is an error, never dropped."""

import codecs
import os
import re

from judge_hook.core.change import FileChange, Hunk
from judge_hook.core.errors import JudgeError

_HUNK = re.compile(rb"@@ -(\d{1,12})(?:,(\d{1,12}))? \+(\d{1,12})(?:,(\d{1,12}))? @@")
_HEADER = re.compile(
    r"(old mode|new mode|new file mode|deleted file mode|(?:rename|copy) (?:from|to)"
    r"|(?:dis)?similarity index|index|---|\+\+\+|Binary files) (.*)",
    re.S,
)
_INDEX = re.compile(r"([0-9a-f]+)\.\.([0-9a-f]+)(?: (\d+))?")


class NotAPatch(JudgeError):
    pass


def parse_patch(patch: bytes) -> list[FileChange]:
    lines = patch.removesuffix(b"\n").split(b"\n")
    files: list[FileChange] = []
    position = 0
    while position < len(lines):
        line = lines[position].removesuffix(b"\r")
        position += 1
        if line.startswith(b"diff --git "):
            files.append(_start_file(os.fsdecode(line[11:])))
        elif line.startswith(b"--- ") and (not files or files[-1].hunks):
            files.append(FileChange("", ""))
            _read_header(files[-1], os.fsdecode(line))
        elif files and (header := _HUNK.match(line)):
            if files[-1].skipped:
                raise NotAPatch(f"line {position} of the diff starts a hunk in a binary file")
            hunk, position = _read_hunk(header, lines, position)
            files[-1].hunks.append(hunk)
        elif files and not files[-1].hunks and line:
            _read_header(files[-1], os.fsdecode(line))
        elif line.strip() and not line.startswith(b"\\ No newline"):
            raise NotAPatch(f"line {position} of the diff is in no hunk")
    if not all(file.path for file in files):
        raise NotAPatch("a file in the diff has no name")
    return files


def _start_file(names: str) -> FileChange:
    # The two names are equal, unless rename or ---/+++ lines follow to say otherwise.
    path = _path(names[len(names) // 2 + 1 :], "b/")
    return FileChange(path, path)


def _read_header(file: FileChange, line: str) -> None:
    if not (header := _HEADER.fullmatch(line)):
        raise NotAPatch(f"unknown header in the diff: {line[:60]!r}")
    match header.groups():
        case "old mode", mode:
            file.old_mode = mode
        case "new mode", mode:
            file.new_mode = mode
        case "new file mode", mode:
            file.status, file.new_mode = "added", mode
        case "deleted file mode", mode:
            file.status, file.old_mode = "deleted", mode
        case "rename from" | "copy from", name:
            file.status, file.old_path = "renamed", _path(name)
        case "rename to" | "copy to", name:
            file.path = _path(name)
        case "index", ids if blobs := _INDEX.fullmatch(ids):
            file.old_blob, file.new_blob = (blob if blob.strip("0") else "" for blob in blobs.group(1, 2))
            if blobs[3]:
                file.old_mode = file.new_mode = blobs[3]
        case "---", name if _path(name) == "/dev/null":
            file.status = "added"
        case "+++", name if _path(name) == "/dev/null":
            file.status, file.path = "deleted", file.old_path
        case "---", name:
            file.old_path = _path(name, "a/")
        case "+++", name:
            file.path = _path(name, "b/")
            file.old_path = file.old_path or file.path
        case "Binary files", _:
            file.skipped = "binary"


def _path(name: str, prefix: str = "") -> str:
    name = name.partition("\t")[0]
    if name.startswith('"') and name.endswith('"'):
        if not re.fullmatch(r'(?:[^\\]|\\[abfnrtv"\\]|\\[0-3][0-7]{2})*', name[1:-1]):
            raise NotAPatch("a path in the diff is badly quoted")
        name = os.fsdecode(codecs.decode(os.fsencode(name[1:-1]), "unicode_escape").encode("latin-1"))
    return name.removeprefix(prefix)


def _read_hunk(header: re.Match[bytes], lines: list[bytes], position: int) -> tuple[Hunk, int]:
    old_start, old_left, new_start, new_left = (int(number or 1) for number in header.groups())
    new_start += not new_left  # an empty side names the line before it
    rows = []
    while (old_left or new_left) and position < len(lines):
        row = lines[position].removesuffix(b"\r") or b" "  # editors strip an empty context line's blank
        position += 1
        if row.startswith(b"\\ No newline"):
            continue
        old_left -= row[0] in b" -"
        new_left -= row[0] in b" +"
        if row[0] not in b" +-" or old_left < 0 or new_left < 0:
            raise NotAPatch(f"line {position} of the diff does not fit its hunk")
        rows.append(row[:1] + row[1:].removeprefix(codecs.BOM_UTF8))
    return Hunk(old_start, new_start, [row.decode("utf-8", "replace") for row in rows]), position
