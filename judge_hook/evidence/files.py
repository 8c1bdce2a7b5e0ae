"""Write a commit's files to a folder: the stored bytes, with no filter, hook or attribute applied."""

import os
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from judge_hook.core.change import SUBMODULE_MODE, SYMLINK_MODE
from judge_hook.git.repository import Repository

_FOLDER_MODE = "040000"
_PROGRAM_MODE = "100755"
_BLOBS_AT_ONCE = 2000


class File(NamedTuple):
    """A file's mode, and its content or the id of the blob that holds that."""

    mode: str
    content: str | bytes


# Files by path. None stands for a file or a folder that is removed.
Edits = Mapping[str, File | None]


def edits_between(repository: Repository, old_tree: str, new_tree: str) -> dict[str, File | None]:
    """Map each path that differs between two git trees to its new file, or to None if it is removed.

    From the empty tree, that is every file.
    """
    options = ("-r", "-t", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none")
    fields = repository.text("diff-tree", *options, old_tree, new_tree).split("\0")
    edits: dict[str, File | None] = {}
    new_folders = set()
    for facts, path in zip(fields[0::2], fields[1::2], strict=False):
        _, mode, _, blob, status = facts.split()
        if status == "D":
            edits.setdefault(path, None)
        elif mode == _FOLDER_MODE:
            new_folders.add(path)
        else:
            edits[path] = File(mode, blob)
    return {path: file for path, file in edits.items() if file or path not in new_folders}


def write_files(repository: Repository, edits: Edits, folder: Path) -> None:
    """Write the files among the edits into an empty folder.

    Links come last, and none below another, so that no write can be led out of the folder.
    """
    files = {path: file for path, file in edits.items() if file and _is_plain(path)}
    for parent in {os.path.dirname(path) for path in files}:
        os.makedirs(folder / parent, exist_ok=True)
    paths = sorted(files, key=lambda path: files[path].mode == SYMLINK_MODE)
    for start in range(0, len(paths), _BLOBS_AT_ONCE):
        batch = {path: files[path] for path in paths[start : start + _BLOBS_AT_ONCE]}
        blobs = _read_blobs(repository, batch.values())
        for path, (mode, content) in batch.items():
            data = content if isinstance(content, bytes) else blobs.get(content, b"")
            _write(f"{folder}/{path}", mode, data)


def write_removals(edits: Edits, folder: Path) -> None:
    """Mark the removed paths in an overlay's layer, so that they hide those of the layers below."""
    removed = {path for path, file in edits.items() if not file and _is_plain(path)}
    holds_files = {str(parent) for path, file in edits.items() if file for parent in Path(path).parents}
    covered = (removed - holds_files) | {path for path, file in edits.items() if file}
    for path in removed - holds_files:
        if covered.isdisjoint(map(str, Path(path).parents)):
            target = folder / path
            target.parent.mkdir(parents=True, exist_ok=True)
            os.mknod(target, stat.S_IFCHR, 0)  # an overlay's "whiteout"


def _is_plain(path: str) -> bool:
    """Whether git would check this path out. A crafted tree can hold `..` and `.git`."""
    return {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/"))


def _read_blobs(repository: Repository, files: Iterable[File]) -> dict[str, bytes]:
    ids = {file.content for file in files if isinstance(file.content, str) and file.mode != SUBMODULE_MODE}
    if not ids:
        return {}
    output = repository.run("cat-file", "--batch", stdin="\n".join([*ids, ""]).encode())
    blobs = {}
    position = 0
    while position < len(output):
        start = output.index(b"\n", position) + 1
        header = output[position:start].decode().split()
        if len(header) < 3:
            raise OSError(f"git could not read the object {header[0]}")
        end = start + int(header[2])
        blobs[header[0]] = output[start:end]
        position = end + 1
    return blobs


def _write(path: str, mode: str, data: bytes) -> None:
    try:
        if mode == SUBMODULE_MODE:
            os.mkdir(path)
        elif mode == SYMLINK_MODE:
            os.symlink(os.fsdecode(data), path)
        else:
            permissions = 0o755 if mode == _PROGRAM_MODE else 0o644
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, permissions), "wb") as file:
                file.write(data)
    except (FileExistsError, ValueError):
        return  # two names that differ only in case, or a link that holds a NUL
