"""Decide which files are set aside before the rules run, and give a change its digest."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace

from judge_hook.core.change import (
    BINARY,
    DATA_FILE,
    EXCLUDED,
    GENERATED,
    LFS_POINTER,
    LOCK_FILE,
    NOTEBOOK_OUTPUTS,
    SUBMODULE,
    SUBMODULE_MODE,
    TOO_LARGE,
    Change,
    FileChange,
    Files,
)
from judge_hook.core.globs import glob_matcher
from judge_hook.core.languages import DATA, PROSE, language_of
from judge_hook.core.text import LOST_BYTE, decode
from judge_hook.git.attributes import GeneratedMarks
from judge_hook.git.binary import is_binary
from judge_hook.git.data_files import is_data_file
from judge_hook.git.generated import is_generated
from judge_hook.git.lock_files import is_lock_file
from judge_hook.git.names import (
    GENERATED_ENDINGS,
    is_inert,
    is_named_as_built,
    is_named_as_lock_file,
    is_run_by_place,
    reading_rank,
)
from judge_hook.git.views import shown_whole

MAX_JUDGED_CHARS = 8 * 2**20  # some seconds of work for the rules
MAX_JUDGED_FILES = 10_000
_CHARS_PER_LINE = 20  # a line takes memory and time however short it is
_LFS_LINE = r"version https://git-lfs\.github\.com/spec/v1|oid sha256:[0-9a-f]{64}|size \d+"


class _Policy:
    """The paths that the default branch's settings and attributes keep from the judges."""

    def __init__(self, exclude: Sequence[str], attributes: Files) -> None:
        self._is_excluded = glob_matcher(exclude)
        self._marks = GeneratedMarks(attributes)

    def why_skipped(self, path: str) -> str | None:
        if self._is_excluded(path):
            return EXCLUDED
        if not is_named_as_lock_file(path) and self._marks.covers(path):
            return GENERATED
        return None

    def expects_no_reader(self, path: str) -> bool:
        """Say whether the settings or the name suggest that no judge reads this path."""
        return bool(self.why_skipped(path)) or is_named_as_lock_file(path) or path.endswith(GENERATED_ENDINGS)


def mark_skipped(change: Change, exclude: Sequence[str], attributes: Files) -> Change:
    """Return a copy of the change in which each file that is set aside says why."""
    if change.is_answer:
        files = [replace(file) for file in change.files]
    else:
        policy = _Policy(exclude, attributes)
        files = []
        for file in change.files:
            if _is_edited_out_of_sight(change, file, policy):
                files.append(_deletion_implied_by(file))
            if not file.is_implied:  # the rename that implies it gives it again
                files.append(_marked(change, file, policy))
    _mark_too_large(files)
    for file in files:
        if file.skipped == TOO_LARGE and _is_known_whole(file) and is_data_file(change, file):
            file.skipped = DATA_FILE
    return replace(change, files=files)


def digest(change: Change) -> str:
    """Hash what a change adds and removes, so that a clean rebase keeps the hash.

    Decisions are stored under this hash, so it must not change between versions.
    """
    hasher = hashlib.sha256()
    for shown in change.files:
        if shown.is_implied:
            continue
        file = shown.original or shown
        parts = [file.status, file.old_path, file.path, file.old_mode, file.new_mode]
        if file.skipped and (file.old_blob or file.new_blob):
            parts += [file.old_blob, file.new_blob]
        else:
            parts += file.changed_rows()
            if LOST_BYTE in file.added_text:
                parts.append(file.new_blob)
        hasher.update(ascii(parts).encode())
    return hasher.hexdigest()


def _marked(change: Change, file: FileChange, policy: _Policy) -> FileChange:
    """Return a copy of the file that says why it is set aside, if it is."""
    expects_no_reader = policy.expects_no_reader(file.path)
    why = policy.why_skipped(file.path)
    if _is_moved_out_of_sight(file, policy):
        why = None
    elif file.status == "renamed" and not why:
        if policy.expects_no_reader(file.old_path) and not expects_no_reader:
            file = _as_new(change, file)
        elif _comes_to_life(file):
            file = replace(_as_new(change, file), original=file.original or file)
    why = why or _why_by_content(change, file)
    # The digest knows a file by its blobs if it has no text, or is named like a tool's output.
    by_blobs = expects_no_reader or why in (BINARY, SUBMODULE, LFS_POINTER, TOO_LARGE)
    original = replace(file.original or file, skipped=(why or GENERATED) if by_blobs else None)
    return replace(file, skipped=why, original=original)


def _is_moved_out_of_sight(file: FileChange, policy: _Policy) -> bool:
    """Say whether unchanged code moves to a path that is set aside, which is as good as deleting it.

    The judges then see the two names, and none of its lines.
    """
    return _takes_code_out_of_sight(file, policy) and not _is_edited(file)


def _is_edited_out_of_sight(change: Change, file: FileChange, policy: _Policy) -> bool:
    """Say whether code is both edited and moved to a path that is set aside."""
    if not (_takes_code_out_of_sight(file, policy) and _is_edited(file)):
        return False
    if SUBMODULE_MODE in (file.old_mode, file.new_mode) or _is_lfs_pointer(file):
        return False
    old = change.before.read(file.old_path) if change.before else None
    return old is None or not is_binary(file.old_path, old)


def _takes_code_out_of_sight(file: FileChange, policy: _Policy) -> bool:
    if file.status != "renamed" or not policy.why_skipped(file.path):
        return False
    return not is_inert(file.old_path) and not policy.expects_no_reader(file.old_path)


def _is_edited(file: FileChange) -> bool:
    return bool(file.hunks) or file.old_blob != file.new_blob


def _deletion_implied_by(rename: FileChange) -> FileChange:
    """Describe the loss of a renamed file's old path. It has no lines, as most are now excluded ones."""
    path = rename.old_path
    return FileChange(
        path, path, "deleted", old_mode=rename.old_mode, old_blob=rename.old_blob, is_implied=True
    )


def _comes_to_life(file: FileChange) -> bool:
    """Say whether a rename makes a file run, or puts it where code is not set aside."""
    old, new = file.old_path, file.path
    if is_run_by_place(new) and not is_run_by_place(old):
        return True
    return not is_inert(new) and (is_inert(old) or (is_named_as_built(old) and not is_named_as_built(new)))


def _as_new(change: Change, file: FileChange) -> FileChange:
    """Show a renamed file whole, since no judge has read it in its new role."""
    data = change.after.read(file.path) if change.after else None
    if data is None or is_binary(file.path, data):
        return file
    if len(data) > MAX_JUDGED_CHARS or data.count(b"\n") * _CHARS_PER_LINE > MAX_JUDGED_CHARS:
        return replace(file, skipped=TOO_LARGE)
    added = FileChange.of_text(file.path, decode(data))
    return shown_whole(replace(added, old_path=file.old_path, new_mode=file.new_mode), data)


def _why_by_content(change: Change, file: FileChange) -> str | None:
    if SUBMODULE_MODE in (file.old_mode, file.new_mode):
        return SUBMODULE
    if is_lock_file(change, file):
        return LOCK_FILE
    if file.skipped:
        return file.skipped
    if _is_pdf(change, file):
        return BINARY
    if _is_lfs_pointer(file):
        is_program = file.status != "deleted" and language_of(file.path) not in (
            "",
            "notebook",
            *DATA,
            *PROSE,
        )
        return TOO_LARGE if is_program and not is_named_as_built(file.path) else LFS_POINTER
    if file.is_cells and not file.hunks and file.status == "modified":
        return NOTEBOOK_OUTPUTS
    return GENERATED if is_generated(file) else None


def _is_pdf(change: Change, file: FileChange) -> bool:
    """Say whether a file is a PDF. Many hold no NUL, so git takes them for text."""
    if not file.hunks or not file.path.lower().endswith(".pdf"):
        return False
    return (change.new_text(file) or change.old_text(file) or "").startswith("%PDF-")


def _is_lfs_pointer(file: FileChange) -> bool:
    if len(file.hunks) != 1 or not 3 <= len(file.hunks[0].rows) <= 6:
        return False
    return all(re.fullmatch(_LFS_LINE, row[1:]) for row in file.hunks[0].rows)


def _mark_too_large(files: list[FileChange]) -> None:
    """Mark the files that exceed the rules' size limits. Code and small files are kept first."""
    sized = [(file, file.size(_CHARS_PER_LINE)) for file in files if not file.skipped]
    if len(sized) <= MAX_JUDGED_FILES and sum(size for _, size in sized) <= MAX_JUDGED_CHARS:
        return
    sized.sort(key=lambda entry: (reading_rank(entry[0]), entry[1]))
    chars_left, files_left = MAX_JUDGED_CHARS, MAX_JUDGED_FILES
    for file, size in sized:
        if size <= chars_left and files_left:
            chars_left -= size
            files_left -= 1
        else:
            file.skipped = TOO_LARGE
            file.original = replace(file.original or file, skipped=TOO_LARGE)


def _is_known_whole(file: FileChange) -> bool:
    """Say whether the change holds the file's content, and not just its name."""
    return bool(file.hunks or file.old_blob or file.new_blob)
