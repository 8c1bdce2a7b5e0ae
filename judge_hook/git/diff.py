"""The change between two trees, and the versions that commits publish on the way."""

import os
from collections.abc import Iterator, Sequence
from functools import partial

from judge_hook.core.change import MAX_FILE_BYTES, SUBMODULE_MODE, Change, Commit, FileChange, Hunk, Version
from judge_hook.core.text import decode
from judge_hook.git.binary import is_binary, strings_in
from judge_hook.git.patch import parse_patch
from judge_hook.git.repository import GitTree, Repository
from judge_hook.secrets.masking import find_secrets

MAX_PATCH_BYTES = MAX_FILE_BYTES
MAX_PATCH_LINES = 1_000_000
MAX_UNMARKED_LINES = 20_000  # of a file that git will not diff; Python's differ is slow past this
TOO_LARGE = "too large"
_PLUMBING = (
    "diff-tree",
    "-r",
    "-M",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--ignore-submodules=none",
)
_RAW = (*_PLUMBING, "--raw", "-z", "--no-abbrev")


class _Room:
    """How much more text one change may bring into memory. A short line costs far more than its bytes."""

    def __init__(self) -> None:
        self._bytes, self._lines = MAX_PATCH_BYTES, MAX_PATCH_LINES

    def take(self, *texts: bytes) -> bool:
        size, lines = sum(map(len, texts)), sum(text.count(b"\n") for text in texts)
        if fits := size <= self._bytes and lines <= self._lines:
            self._bytes, self._lines = self._bytes - size, self._lines - lines
        return fits


def diff_trees(repository: Repository, base: str, target: str, commits: Sequence[Commit] = ()) -> Change:
    patch = repository.run(*_PLUMBING, "-p", "-U3", "--full-index", base, target, limit=MAX_PATCH_BYTES)
    room = _Room()
    if not room.take(patch):
        files = [entry for _, entry, _ in _raw_entries(repository.run(*_RAW, base, target))]
        for file in files:
            file.skipped = TOO_LARGE
    else:
        files = parse_patch(patch)
        for file in files:
            if file.skipped or any("\0" in row for hunk in file.hunks[:1] for row in hunk.rows):
                _diff_as_text(repository, file, room)
    return Change(
        files,
        base=base,
        commits=commits,
        before=GitTree(repository, base),
        after=GitTree(repository, target),
        history=partial(_history, repository, files, commits),
    )


def _diff_as_text(repository: Repository, file: FileChange, room: _Room) -> None:
    """Git also says "binary" of UTF-16, of source with a NUL and of anything marked `-diff`."""
    from difflib import SequenceMatcher

    old, new = (repository.blob(blob) if blob else b"" for blob in (file.old_blob, file.new_blob))
    file.hunks = []
    if is_binary(file.path, new or old):
        file.skipped = "binary"
        return
    if not room.take(new, b"" if is_binary(file.path, old) else old):
        file.skipped = TOO_LARGE
        return
    before, after = (_lines(file.path, data) for data in (old, new))
    if min(len(before), len(after)) > MAX_UNMARKED_LINES:
        file.skipped = TOO_LARGE
        return
    file.skipped = None
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(3):
        rows = []
        for tag, old_from, old_to, new_from, new_to in group:
            rows += [(" " if tag == "equal" else "-") + line for line in before[old_from:old_to]]
            rows += ["+" + line for line in after[new_from:new_to] if tag != "equal"]
        file.hunks.append(Hunk(group[0][1] + 1, group[0][3] + 1, rows))


def _lines(path: str, data: bytes) -> list[str]:
    if not data or is_binary(path, data):
        return []
    return decode(data).replace("\r\n", "\n").removesuffix("\n").split("\n")


def _raw_entries(output: bytes) -> Iterator[tuple[str | None, FileChange, list[str]]]:
    """The commit, the file and its earlier blobs, for each entry of `diff-tree --raw -z`."""
    fields = iter(os.fsdecode(output).split("\0")[:-1])
    commit = None
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        *columns, status = field.lstrip(":").split()
        modes, blobs = columns[: len(columns) // 2], columns[len(columns) // 2 :]
        blobs = [
            b if b.strip("0") and mode != SUBMODULE_MODE else "" for mode, b in zip(modes, blobs, strict=True)
        ]
        old_path = next(fields)
        path = next(fields) if status[0] in "RC" and len(modes) == 2 else old_path
        file = FileChange(
            path, old_path, old_mode=modes[0], new_mode=modes[-1], old_blob=blobs[0], new_blob=blobs[-1]
        )
        yield commit, file, blobs[:-1]


def _history(repository: Repository, files: list[FileChange], commits: Sequence[Commit]) -> Iterator[Version]:
    """Read from blobs, not patches: git has no way to show a merge's own lines in a file marked binary."""
    if len(commits) > 1 or any(len(commit.parents) > 1 for commit in commits):
        ids = "".join(f"{commit.id}\n" for commit in commits).encode()
        entries = list(_raw_entries(repository.run(*_RAW, "--stdin", "-c", "--root", stdin=ids)))
    else:
        only = commits[0].id if commits else None
        kept = [file for file in files if SUBMODULE_MODE not in (file.old_mode, file.new_mode)]
        entries = [(only, file, [file.old_blob]) for file in kept]
    # By path, so that each version is read once: it is the next one's parent.
    entries.sort(key=lambda entry: entry[1].path)
    named = {
        file.path: commit
        for commit, file, earlier in entries
        if file.path != file.old_path or not any(earlier)
    }
    if find_secrets("\n".join(named)):
        yield from (Version(path, path, commit=commit, is_strings=True) for path, commit in named.items())
    last: dict[str, str] = {}
    for commit, file, earlier in entries:
        if not file.new_blob or file.new_blob in earlier:
            continue
        if is_binary(file.path, data := repository.blob(file.new_blob)):
            before = [strings_in(repository.blob(blob)) for blob in earlier if blob]
            yield Version(file.path, strings_in(data), before, commit, file.new_blob, is_strings=True)
            continue
        text = decode(data) if len(data) <= MAX_FILE_BYTES else None
        before = [last.get(blob) or decode(repository.blob(blob)) for blob in earlier if blob]
        last = {file.new_blob: text or ""}
        yield Version(file.path, text, before, commit, file.new_blob)
