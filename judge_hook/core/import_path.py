"""Keeps the repository off Python's import path, so that a change cannot run as part of Judge.

`PYTHONPATH=.`, `python -m` and an editable install all put it there, and a pushed `git.py`
would then be imported in place of GitPython. This module runs before any other import, so it
uses only `os` and `sys`, which Python has already loaded.
"""

import os
import sys

_PACKAGE_FOLDERS = ("site-packages", "dist-packages")


def leave_out_repository() -> None:
    """Remove the repository's folders from this process's import path, and from its children's."""
    work_trees = _work_trees()
    sys.path[:] = [entry for entry in sys.path if _is_trusted(entry, work_trees)]
    if "PYTHONPATH" in os.environ:
        os.environ["PYTHONPATH"] = trusted_pythonpath()


def trusted_pythonpath() -> str:
    """PYTHONPATH without the repository's folders."""
    work_trees = _work_trees()
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return os.pathsep.join(entry for entry in entries if _is_trusted(entry, work_trees))


def _is_trusted(entry: str, work_trees: list[str]) -> bool:
    """Whether a folder is outside the work trees, or belongs to an installation inside one."""
    if not os.path.isabs(entry):  # it means another folder wherever a program is started
        return False
    folder = os.path.realpath(entry)
    if not any(_is_inside(folder, work_tree) for work_tree in work_trees):
        return True
    if os.path.basename(folder) in _PACKAGE_FOLDERS:
        return True
    pythons_library = _above(os.__file__, levels=2)
    judges_folder = _above(__file__, levels=3)
    return _is_inside(folder, pythons_library) or folder == judges_folder


def _work_trees() -> list[str]:
    """The current work tree, and the main one if this is a linked work tree or a submodule."""
    try:
        folder = os.path.realpath(".")
    except OSError:  # the current folder has been deleted
        return []
    while not os.path.exists(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        if parent == folder:
            return []
        folder = parent

    try:
        with open(os.path.join(folder, ".git"), "rb") as file:
            target = os.fsdecode(file.readline()).removeprefix("gitdir:").strip()
    except OSError:  # a folder, as in the main work tree
        return [folder]
    git_dir = os.path.realpath(os.path.join(folder, target))
    main, found, _ = git_dir.partition(f"{os.sep}.git{os.sep}")
    return [folder, main] if found else [folder]


def _above(path: str, levels: int) -> str:
    return os.path.normpath(os.path.join(os.path.realpath(path), *[os.pardir] * levels))


def _is_inside(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))
