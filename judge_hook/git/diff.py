"""Find the change between two trees, within a bound on memory."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from judge_hook.core.change import BINARY, TOO_LARGE, Change, Commit, FileChange
from judge_hook.git.binary import is_binary
from judge_hook.git.history import versions_of
from judge_hook.git.line_diff import diff_lines
from judge_hook.git.names import reading_rank
from judge_hook.git.notebooks import is_notebook
from judge_hook.git.patch import parse_patch
from judge_hook.git.raw_diff import DIFF_TREE, RAW_DIFF, raw_entries
from judge_hook.git.repository import GitTree, Repository
from judge_hook.git.views import View, has_nul, needs_view

MAX_PATCH_BYTES = 16 * 2**20
MAX_PATCH_LINES = 500_000
MAX_DIFFED_FILES = 10_000  # of those that are read one by one


class _Allowance:
    """How much more text a change may bring into memory. A short line costs far more than its bytes."""

    def __init__(self) -> None:
        self._size, self._lines = MAX_PATCH_BYTES, MAX_PATCH_LINES

    def take(self, size: int, lines: int) -> bool:
        """Deduct these bytes and lines and return True, or return False if too few are left."""
        if size > self._size or lines > self._lines:
            return False
        self._size -= size
        self._lines -= lines
        return True


def diff_trees(repository: Repository, base: str, target: str, commits: Sequence[Commit] = ()) -> Change:
    """Return the change from `base` to `target`, which `commits` made.

    If git's patch is too large, the files are compared one by one, code first, and
    only those that do not fit are marked as too large.
    """
    files = _patched_files(repository, base, target)
    if files is None:
        files = _listed_files(repository, base, target)
    files = _with_views(repository, files)
    return Change(
        files,
        base=base,
        commits=commits,
        before=GitTree(repository, base),
        after=GitTree(repository, target),
        history=partial(versions_of, repository, files, commits),
    )


def _patched_files(repository: Repository, base: str, target: str) -> list[FileChange] | None:
    patch = repository.run(*DIFF_TREE, "-p", "-U3", "--full-index", base, target, limit=MAX_PATCH_BYTES)
    return parse_patch(patch) if _Allowance().take(len(patch), patch.count(b"\n")) else None


def _listed_files(repository: Repository, base: str, target: str) -> list[FileChange]:
    """List the changed files without hunks. One whose content differs is marked too large until read."""
    files = [entry.file for entry in raw_entries(repository.run(*RAW_DIFF, base, target))]
    for file in files:
        if file.old_blob != file.new_blob:
            file.skipped = TOO_LARGE
    return files


def _with_views(repository: Repository, files: list[FileChange]) -> list[FileChange]:
    """Compare again, as decoded text, the files that git's patch does not show well.

    Git says "binary" also of UTF-16, of source with a NUL and of anything marked `-diff`.
    """
    wanted = [index for index, file in enumerate(files) if needs_view(file)]
    if not wanted:
        return files
    files = list(files)
    views: dict[int, View] = {}
    allowance = _Allowance()
    for index in _in_reading_order(repository, files, wanted):
        file = files[index]
        view, why_none = None, TOO_LARGE
        if len(views) < MAX_DIFFED_FILES:
            view, why_none = _view_of(repository, file, allowance)
        if view:
            views[index] = view
        elif file.skipped or has_nul(file):
            files[index] = replace(file, hunks=[], skipped=why_none)
    all_hunks = diff_lines(repository, [view.pair() for view in views.values()])
    for (index, view), hunks in zip(views.items(), all_hunks, strict=True):
        files[index] = view.applied(files[index], hunks)
    return files


def _in_reading_order(repository: Repository, files: list[FileChange], indexes: list[int]) -> list[int]:
    """Sort these file indexes with code first, and smaller files first within each rank."""
    if len(indexes) == 1:
        return indexes
    blobs = "".join(f"{files[index].new_blob or files[index].old_blob}\n" for index in indexes)
    answers = repository.run("cat-file", "--batch-check=%(objectsize)", stdin=blobs.encode())
    sizes = [int(answer) if answer.isdigit() else 0 for answer in answers.splitlines()]
    size_of = dict(zip(indexes, sizes, strict=True))
    return sorted(indexes, key=lambda index: (reading_rank(files[index]), size_of[index]))


def _view_of(repository: Repository, file: FileChange, allowance: _Allowance) -> tuple[View | None, str]:
    """Read and decode both sides of a file. Returns the view, or None and the reason for skipping it."""
    new = repository.blob(file.new_blob) if file.new_blob else b""
    if new and is_binary(file.path, new):
        return None, BINARY
    old = repository.blob(file.old_blob) if file.old_blob else b""
    if is_binary(file.path, old):
        if not new:
            return None, BINARY
        old = b""
    # Only a notebook's view is much smaller than its file.
    if len(old) + len(new) > MAX_PATCH_BYTES and not is_notebook(file.path):
        return None, TOO_LARGE
    view = View.of(file, old, new)
    texts = (view.old_text, view.new_text)
    if not allowance.take(sum(map(len, texts)), sum(text.count("\n") for text in texts)):
        return None, TOO_LARGE
    return view, ""
