"""Which files the judges read, why the others are skipped, and the digest of it all."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from posixpath import dirname, join

from judge_hook.core.change import SUBMODULE_MODE, Change, FileChange, Files
from judge_hook.core.globs import glob_matcher
from judge_hook.core.text import decode
from judge_hook.git.binary import is_binary
from judge_hook.git.diff import TOO_LARGE

MAX_JUDGED_CHARS = 8 * 2**20  # some seconds of work for the rules
MAX_JUDGED_FILES = 10_000
_LOCK_FILE = re.compile(
    r"(?:^|/)(?:(?:Cargo|Gemfile|Pipfile|Podfile|bun|composer|deno|flake|mix|pdm|pixi|poetry|pubspec|uv|yarn)\.lock"
    r"|package-lock\.json|npm-shrinkwrap\.json|packages\.lock\.json|pnpm-lock\.yaml|go\.(?:work\.)?sum"
    r"|Package\.resolved|gradle\.lockfile|\.terraform\.lock\.hcl|pylock\.toml)$"
)
_GENERATED = re.compile(r"(?:\.min\.(?:js|css)|\.(?:js|css)\.map|_pb2(?:_grpc)?\.pyi?|\.pb\.(?:go|cc|h))$")
_LFS_LINE = re.compile(r"version https://git-lfs\.github\.com/spec/v1|oid sha256:[0-9a-f]{64}|size \d+")
_MARKS = {"linguist-generated": True, "linguist-generated=true": True}
_MARKS |= dict.fromkeys(("-linguist-generated", "!linguist-generated", "linguist-generated=false"), False)


def mark_skipped(change: Change, exclude: Sequence[str], attributes: Files) -> Change:
    is_excluded = glob_matcher(exclude)
    is_marked = _marked_generated(attributes)

    def by_policy(path: str) -> str | None:
        if is_excluded(path):
            return "excluded"
        if _LOCK_FILE.search(path):
            return "lock file"
        return "generated" if _GENERATED.search(path) or is_marked(path) else None

    files = []
    for file in change.files:
        why = by_policy(file.path)
        if not why and file.status == "renamed" and by_policy(file.old_path):
            file = _as_new(change, file)
        files.append(replace(file, skipped=why or file.skipped or _by_content(change, file)))
    files = [replace(file) for file in change.files] if change.is_answer else files
    _mark_too_large([file for file in files if not file.skipped])
    return replace(change, files=files)


def _mark_too_large(files: list[FileChange]) -> None:
    """A file that is too large by itself does not keep the others from being read."""
    sizes = [sum(len(row) for hunk in file.hunks for row in hunk.rows if row[0] != " ") for file in files]
    together = sum(size for size in sizes if size <= MAX_JUDGED_CHARS)
    for file, size in zip(files, sizes, strict=True):
        if max(size, together) > MAX_JUDGED_CHARS or len(files) > MAX_JUDGED_FILES:
            file.skipped = TOO_LARGE


def _as_new(change: Change, file: FileChange) -> FileChange:
    """No judge has read a file that moves out of a skipped place."""
    data = change.after.read(file.path) if change.after else None
    if data is None or is_binary(file.path, data):
        return file
    return replace(
        FileChange.of_text(file.path, decode(data)), old_path=file.old_path, new_mode=file.new_mode
    )


def _by_content(change: Change, file: FileChange) -> str | None:
    if SUBMODULE_MODE in (file.old_mode, file.new_mode):
        return "submodule"
    if file.status == "renamed" and not file.hunks and file.old_mode == file.new_mode:
        return "pure rename"
    rows = [row for hunk in file.hunks for row in hunk.rows]
    if file.path.lower().endswith(".pdf"):  # many hold no NUL, so git takes them for text
        text = change.new_text(file) or change.old_text(file) or ""
        if text.startswith("%PDF-"):
            return "binary"
    if 3 <= len(rows) <= 6 and all(_LFS_LINE.fullmatch(row[1:]) for row in rows):
        return "LFS pointer"
    return None


def _marked_generated(attributes: Files) -> Callable[[str], bool]:
    @cache
    def marks(folder: str) -> list[tuple[Callable[[str], bool], bool]]:
        lines = decode(attributes.read(join(folder, ".gitattributes")) or b"").splitlines()
        entries = (line.split() for line in reversed(lines) if "linguist-generated" in line)
        return [(glob_matcher([glob]), _MARKS[w]) for glob, *words in entries for w in words if w in _MARKS]

    def is_marked(path: str) -> bool:
        folder = path
        while folder.strip("/"):
            folder = dirname(folder)
            for matches, marked in marks(folder):
                if matches(path[len(folder) :].lstrip("/")):
                    return marked
        return False

    return lambda path: not path.startswith("/") and ".." not in path.split("/") and is_marked(path)


def digest(change: Change) -> str:
    """Names a change by what it adds and removes, so that a clean rebase keeps the name."""
    hasher = hashlib.sha256()
    for file in change.files:
        parts = [file.status, file.old_path, file.path, file.old_mode, file.new_mode]
        if file.skipped and (file.old_blob or file.new_blob):
            parts += [file.old_blob, file.new_blob]
        else:
            parts += [row for hunk in file.hunks for row in hunk.rows if row[0] != " "]
            if "\ufffd" in file.added_text:  # bytes were lost in decoding
                parts.append(file.new_blob)
        hasher.update(ascii(parts).encode())
    return hasher.hexdigest()
