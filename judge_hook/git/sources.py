"""Where a change comes from: commits, the index, the work tree, files or a case's text."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from judge_hook.core.change import MAX_FILE_BYTES, Change, Commit, FileChange, Version
from judge_hook.core.errors import JudgeError
from judge_hook.core.text import decode
from judge_hook.git.binary import is_binary
from judge_hook.git.diff import MAX_PATCH_LINES, TOO_LARGE, diff_trees
from judge_hook.git.merging import merged
from judge_hook.git.patch import NotAPatch, parse_patch
from judge_hook.git.repository import Repository

ANSWER_PATH = "output"


def rev_list(
    repository: Repository, options: Sequence[str], heads: Iterable[str], known: Sequence[str]
) -> bytes:
    """Ids go by standard input: Windows' command line holds only some hundred."""
    ids = [*heads, *(f"^{one}" for one in known if not one.startswith("-"))]
    groups = (one for one in known if one.startswith("-"))
    stdin = os.fsencode("".join(f"{one}\n" for one in ids))
    return repository.run("rev-list", *options, "--stdin", "--not", *groups, "--", stdin=stdin)


def list_commits(repository: Repository, head: str, known: Sequence[str]) -> list[Commit]:
    """The commits of `head` that `known` (ids, or rev-list options such as --remotes) lacks, oldest first."""
    options = ("--topo-order", "--reverse", "--encoding=UTF-8", "--format=%P%n%B%x00")
    output = rev_list(repository, options, [head], known).decode("utf-8", "replace")
    records = (record.split("\n", 2) for record in output.split("\0\n")[:-1])
    return [Commit(name.split()[1], tuple(parents.split()), text.strip()) for name, parents, text in records]


def commits_change(repository: Repository, head: str, known: Sequence[str]) -> Change:
    """The net diff of the new commits: without what was merged in, but with what a resolution added."""
    if not (commits := list_commits(repository, head, known)):
        return Change([], base=head, head=head)
    change = diff_trees(repository, _starting_point(repository, commits), head, commits)
    change.head = head
    return change


def range_change(repository: Repository, revisions: str) -> Change:
    """`A..B` or `A...B`: what B has and A lacks. One revision alone: what that commit brought in."""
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
    new = {commit.id for commit in commits}
    borders = [parent for commit in commits for parent in commit.parents if parent not in new]
    return merged(repository, list(dict.fromkeys(borders)))


def staged_change(repository: Repository) -> Change:
    return diff_trees(repository, _next_parent(repository), _snapshot(repository, with_edits=False))


def worktree_change(repository: Repository, known: Sequence[str] | None = None, tree: str = "") -> Change:
    """Edits and new files; with `known`, also the commits that it lacks. `tree`: a snapshot already taken."""
    head = repository.commit_id("HEAD")
    commits = list_commits(repository, head, known) if head and known is not None else []
    snapshot = tree or _snapshot(repository, with_edits=True)
    edits = diff_trees(repository, _next_parent(repository), snapshot)
    if not commits:
        return edits
    change = diff_trees(repository, _starting_point(repository, commits), snapshot, commits)
    committed = diff_trees(repository, str(change.base), str(head), commits)
    change.history = lambda: (version for part in (committed, edits) for version in part.versions())
    return change


def _next_parent(repository: Repository) -> str:
    tips = [repository.commit_id(name) for name in ("HEAD", "MERGE_HEAD")]
    return merged(repository, [tip for tip in tips if tip])


def _snapshot(repository: Repository, with_edits: bool) -> str:
    """A tree of the index, written through a copy so that the real one is never touched."""
    import shutil

    copy = repository.use_scratch() / "index"
    index = repository.root / repository.text("rev-parse", "--git-path", "index")
    if index.exists():
        shutil.copy2(index, copy)
    environment = {"GIT_INDEX_FILE": str(copy)}
    if with_edits:
        repository.run("add", "--all", environment=environment)
    elif unmerged := repository.text("ls-files", "--unmerged", "-z"):
        path = unmerged.split("\0")[0].partition("\t")[2]
        raise JudgeError(f"{path} has an unresolved conflict; resolve it and `git add` it first")
    return repository.run("write-tree", environment=environment).decode().strip()


def files_change(paths: Sequence[Path], root: Path) -> Change:
    files = []
    for path in paths:
        try:
            with path.open("rb") as stream:
                data = stream.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise JudgeError(f"cannot read {path}: {error.strerror}") from None
        full = Path(os.path.abspath(path))
        name = (full.relative_to(root) if full.is_relative_to(root) else path).as_posix()
        if len(data) > MAX_FILE_BYTES:
            raise JudgeError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        if is_binary(name, data):
            raise JudgeError(f"{path} is not a text file")
        if data.count(b"\n") > MAX_PATCH_LINES:
            raise JudgeError(f"{path} is longer than the limit of {MAX_PATCH_LINES:,} lines")
        files.append(FileChange.of_text(name, decode(data)))
    return Change(files)


def unread_change(path: str, data: bytes) -> Change:
    """Text with too many lines to take apart. Only the secret scan reads it."""
    name = hashlib.sha256(data).hexdigest()
    version = Version(path, decode(data) if len(data) <= MAX_FILE_BYTES else None, blob=name)
    file = FileChange(path, path, "added", new_blob=name, skipped=TOO_LARGE)
    return Change([file], history=lambda: iter([version]))


def text_change(text: str) -> Change:
    """A diff is read file by file. Anything else, a broken diff too, is judged whole as text."""
    if len(text) > MAX_FILE_BYTES:
        raise JudgeError(f"the output is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    if text.count("\n") > MAX_PATCH_LINES:
        return unread_change(ANSWER_PATH, text.encode())
    try:
        files = parse_patch(text.removeprefix("\ufeff").encode())
    except NotAPatch:
        files = []
    if files and (text.lstrip("\ufeff\r\n").startswith("diff --git") or all(file.hunks for file in files)):
        return Change(files)
    return Change([FileChange.of_text(ANSWER_PATH, text)], is_answer=True)
