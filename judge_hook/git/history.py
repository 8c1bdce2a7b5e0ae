"""List every version of a file that a change's commits publish, for the secret scan."""

from collections.abc import Iterable, Iterator, Sequence

from judge_hook.core.change import MAX_FILE_BYTES, SUBMODULE_MODE, Commit, FileChange, Version
from judge_hook.core.text import decode_for_scan, is_mixed_utf16
from judge_hook.git.binary import is_binary, strings_in
from judge_hook.git.lfs import with_lfs_content
from judge_hook.git.raw_diff import RAW_DIFF, RawEntry, raw_entries
from judge_hook.git.repository import Repository
from judge_hook.secrets.finding import find_secrets


def versions_of(
    repository: Repository, files: Sequence[FileChange], commits: Sequence[Commit]
) -> Iterator[Version]:
    """Yield the new names and contents in these commits, whose net diff is `files`."""
    if len(commits) > 1 or any(len(commit.parents) > 1 for commit in commits):
        return versions_in(repository, commits)
    only = commits[0].id if commits else None
    kept = (file for file in files if SUBMODULE_MODE not in (file.old_mode, file.new_mode))
    entries = (RawEntry(only, file, [file.old_blob]) for file in kept)
    return with_lfs_content(repository, _versions(repository, entries))


def versions_in(repository: Repository, commits: Sequence[Commit]) -> Iterator[Version]:
    """Yield the new names and contents in any set of commits."""
    ids = "".join(f"{commit.id}\n" for commit in commits).encode()
    entries = raw_entries(repository.run(*RAW_DIFF, "--stdin", "-c", "--root", stdin=ids))
    yield from with_lfs_content(repository, _versions(repository, entries))


def _versions(repository: Repository, unsorted: Iterable[RawEntry]) -> Iterator[Version]:
    """Yield the new paths and file contents in these diff entries, for the secret scan.

    It reads blobs, since no patch can show a merge's own lines in a file that is marked binary.
    """
    # By path, so that each version is read once: it is the next one's parent.
    entries = sorted(unsorted, key=lambda entry: entry.file.path)
    yield from _new_names(entries)
    last: dict[str, str] = {}
    for commit, file, earlier in entries:
        if not file.new_blob or file.new_blob in earlier:
            continue
        data = repository.blob(file.new_blob)
        binary = is_binary(file.path, data)
        if binary or is_mixed_utf16(data):
            before = [strings_in(repository.blob(blob)) for blob in earlier if blob]
            yield Version(file.path, strings_in(data), before, commit, file.new_blob, is_strings=True)
        if binary:
            continue
        text = decode_for_scan(data) if len(data) <= MAX_FILE_BYTES else None
        del data  # up to 32 MB that the scan does not need
        before = [last.get(blob) or decode_for_scan(repository.blob(blob)) for blob in earlier if blob]
        last = {file.new_blob: text or ""}
        yield Version(file.path, text, before, commit, file.new_blob)


def _new_names(entries: Sequence[RawEntry]) -> Iterator[Version]:
    """Yield the paths that the commits bring in, if any of them may hold a secret."""
    commit_by_path = {
        file.path: commit
        for commit, file, earlier in entries
        if file.path != file.old_path or not any(earlier)
    }
    if find_secrets("\n".join(commit_by_path)):
        for path, commit in commit_by_path.items():
            yield Version(path, path, commit=commit, is_strings=True)
