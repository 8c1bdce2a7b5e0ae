"""Where a change comes from: commits, the index, the work tree, files or a case's text."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from judge_hook.core.change import (
    BINARY,
    DATA_FILE,
    MAX_FILE_BYTES,
    TOO_LARGE,
    Change,
    Commit,
    FileChange,
    Version,
)
from judge_hook.core.errors import JudgeError
from judge_hook.core.text import decode, decode_for_scan
from judge_hook.git.binary import is_binary
from judge_hook.git.data_files import is_data, may_be_data
from judge_hook.git.diff import diff_trees
from judge_hook.git.merging import merged
from judge_hook.git.notebooks import is_notebook
from judge_hook.git.patch import NotAPatch, parse_patch
from judge_hook.git.repository import Repository
from judge_hook.git.views import new_file, shown_whole

if TYPE_CHECKING:
    from judge_hook.git.snapshot import WorkTree

ANSWER_PATH = "output"
MAX_TEXT_LINES = 1_000_000


def rev_list(
    repository: Repository, options: Sequence[str], heads: Iterable[str], known: Sequence[str]
) -> bytes:
    """Run rev-list for what `heads` have and `known` (ids, or options such as --remotes) lacks.

    Ids go by standard input, since Windows' command line holds only some hundred.
    """
    ids = [*heads, *(f"^{one}" for one in known if not one.startswith("-"))]
    groups = (one for one in known if one.startswith("-"))
    stdin = os.fsencode("".join(f"{one}\n" for one in ids))
    return repository.run("rev-list", *options, "--stdin", "--not", *groups, "--", stdin=stdin)


def list_commits(repository: Repository, head: str, known: Sequence[str]) -> list[Commit]:
    """List the commits of `head` that `known` lacks, oldest first."""
    options = ("--topo-order", "--reverse", "--encoding=UTF-8", "--format=%P%n%B%x00")
    output = rev_list(repository, options, [head], known).decode("utf-8", "replace")
    commits = []
    for record in output.split("\0\n")[:-1]:
        heading, parents, message = record.split("\n", 2)
        commits.append(Commit(heading.removeprefix("commit "), tuple(parents.split()), message.strip()))
    return commits


def commits_change(repository: Repository, head: str, known: Sequence[str]) -> Change:
    """Return the net diff of the commits that `known` lacks.

    What was merged in is left out, and what a merge's resolution added is kept.
    """
    commits = list_commits(repository, head, known)
    if not commits:
        return Change([], base=head, head=head)
    change = diff_trees(repository, _starting_point(repository, commits), head, commits)
    change.head = head
    return change


def range_change(repository: Repository, revisions: str) -> Change:
    """Return the change for a revision or a range that the user gave.

    `A..B` and `A...B` mean what B has and A lacks. One revision means what it brought in.
    """
    left, dots, right = revisions.replace("...", "..").partition("..")
    if dots:
        known = [repository.require_commit(left or "HEAD")]
        return commits_change(repository, repository.require_commit(right or "HEAD"), known)
    head = repository.require_commit(revisions)
    first_parent = repository.commit_id(f"{head}^")
    if not first_parent and b"\nparent " in repository.blob(head).partition(b"\n\n")[0]:
        raise JudgeError(f"this shallow clone lacks the parent of {revisions}; run `git fetch --deepen=1`")
    return commits_change(repository, head, [first_parent] if first_parent else [])


def _starting_point(repository: Repository, commits: Sequence[Commit]) -> str:
    """Return the base to diff these commits against: their parents outside the set, merged if several."""
    new = {commit.id for commit in commits}
    borders = [parent for commit in commits for parent in commit.parents if parent not in new]
    return merged(repository, list(dict.fromkeys(borders)))


def staged_change(repository: Repository) -> Change:
    """Return what the next commit would change."""
    unmerged = repository.text("ls-files", "--unmerged", "-z")
    if unmerged:
        path = unmerged.split("\0")[0].partition("\t")[2]
        raise JudgeError(f"{path} has an unresolved conflict; resolve it and `git add` it first")
    staged = _work_tree(repository).write_tree(repository.use_scratch() / "objects")
    return diff_trees(repository, _next_parent(repository), staged)


def worktree_change(repository: Repository, known: Sequence[str] | None = None, tree: str = "") -> Change:
    """Return the edits and new files, and with `known` also the commits that it lacks.

    `tree` is a snapshot of the work tree, if one has been taken already.
    """
    if not tree:
        return _uncommitted_change(repository, known)
    head = repository.commit_id("HEAD")
    commits = list_commits(repository, head, known) if head and known is not None else []
    edits = diff_trees(repository, _next_parent(repository), tree)
    if not commits:
        return edits
    change = diff_trees(repository, _starting_point(repository, commits), tree, commits)
    committed = diff_trees(repository, str(change.base), str(head), commits)
    change.history = lambda: (version for part in (committed, edits) for version in part.versions())
    return change


def _next_parent(repository: Repository) -> str:
    """Return what the next commit builds on: HEAD, with the other side of a merge in progress."""
    tips = [repository.commit_id(name) for name in ("HEAD", "MERGE_HEAD")]
    return merged(repository, [tip for tip in tips if tip])


def _work_tree(repository: Repository) -> "WorkTree":
    from judge_hook.git.snapshot import WorkTree  # a push needs no snapshot

    work_tree = WorkTree.find(repository.root)
    assert work_tree, "the folder is in a repository"
    return work_tree


def _uncommitted_change(repository: Repository, known: Sequence[str] | None) -> Change:
    """Take a snapshot of the work tree, and return its change."""
    work_tree = _work_tree(repository)
    # Edits that git was told to overlook are a person's local settings, and no part of their change.
    status = work_tree.status(largest_file=MAX_FILE_BYTES, with_hidden=False)
    snapshot = work_tree.snapshot(status, repository.use_scratch() / "objects")
    change = worktree_change(repository, known, snapshot.tree)
    return with_oversized(change, repository.root, status.oversized)


def files_change(paths: Sequence[Path], root: Path) -> Change:
    """Return a change that adds these files, whether or not git knows them."""
    return Change([_named_file(path, root) for path in paths])


def _named_file(path: Path, root: Path) -> FileChange:
    data = _read_to_limit(path)
    full = Path(os.path.abspath(path))
    name = (full.relative_to(root) if full.is_relative_to(root) else path).as_posix()
    if len(data) > MAX_FILE_BYTES:
        raise JudgeError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    if is_binary(name, data):
        raise JudgeError(f"{path} is not a text file")
    if data.count(b"\n") > MAX_TEXT_LINES:
        raise JudgeError(f"{path} is longer than the limit of {MAX_TEXT_LINES:,} lines")
    return new_file(name, data)


def with_oversized(change: Change, root: Path, paths: Iterable[str]) -> Change:
    """Add to a change the files of the work tree that were too large for its snapshot.

    Data among them is set aside as usual, so it is scanned for secrets as usual.
    """
    files = [FileChange(path, path, skipped=_why_unread(root, path)) for path in paths]
    data_paths = [file.path for file in files if file.skipped == DATA_FILE]

    def versions() -> Iterator[Version]:
        yield from change.versions()
        for path in data_paths:
            earlier = change.before.read(path) if change.before else None
            text = decode_for_scan(_read_to_limit(root / path))
            yield Version(path, text, [decode_for_scan(earlier)] if earlier else [])

    return replace(change, files=[*change.files, *files], history=versions)


def _why_unread(root: Path, path: str) -> str:
    data = _read_to_limit(root / path)
    if is_binary(path, data):
        return BINARY
    can_be_scanned = len(data) <= MAX_FILE_BYTES
    return DATA_FILE if can_be_scanned and may_be_data(path) and is_data(path, decode(data)) else TOO_LARGE


def _read_to_limit(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise JudgeError(f"cannot read {path}: {error.strerror}") from None


def unread_change(path: str, data: bytes) -> Change:
    """Wrap text that is too large to diff in a change that only the secret scan reads."""
    name = hashlib.sha256(data).hexdigest()
    version = Version(path, decode_for_scan(data) if len(data) <= MAX_FILE_BYTES else None, blob=name)
    file = FileChange(path, path, "added", new_blob=name, skipped=TOO_LARGE)
    return Change([file], history=lambda: iter([version]))


def text_change(text: str) -> Change:
    """Turn a case's output into a change.

    A diff is parsed file by file. Anything else, a broken diff too, becomes one text.
    """
    if len(text) > MAX_FILE_BYTES:
        raise JudgeError(f"the output is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    if text.count("\n") > MAX_TEXT_LINES:
        return unread_change(ANSWER_PATH, text.encode())
    try:
        files = parse_patch(text.removeprefix("\ufeff").encode())
    except NotAPatch:
        files = []
    is_from_git = text.lstrip("\ufeff\r\n").startswith("diff --git")
    if files and (is_from_git or all(file.hunks for file in files)):
        return Change([_with_cells(file) for file in files])
    return Change([FileChange.of_text(ANSWER_PATH, text)], is_answer=True)


def _with_cells(file: FileChange) -> FileChange:
    """Show a new notebook as its cells. The diff of an edited notebook holds too little for that."""
    if file.status == "added" and file.hunks and is_notebook(file.path):
        return shown_whole(file, file.added_text.encode())
    return file
