"""Writing and removing files safely, on Windows too."""

import os
import time
from contextlib import suppress
from pathlib import Path

_WAITS = (0.01, 0.05, 0.2, 0.5)


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Write a file so that readers see the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        _replace(path, draft)
    finally:
        draft.unlink(missing_ok=True)


def _replace(path: Path, draft: Path) -> None:
    for wait in _WAITS:
        with suppress(PermissionError):  # Windows, while a reader or a virus scanner has either open
            draft.replace(path)
            return
        time.sleep(wait)
    draft.replace(path)


def remove_tree(folder: Path) -> None:
    """Remove a folder, or as much of it as can be removed."""
    import shutil

    shutil.rmtree(folder, ignore_errors=True)
    for path in folder.rglob("*"):  # git's objects are read-only, and Windows deletes no such file
        with suppress(OSError):
            if not path.is_symlink():
                path.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)
