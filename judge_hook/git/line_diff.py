"""Have git compare texts that are not in the repository, such as a decoded file."""

import os
from collections.abc import Sequence
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from judge_hook.core.change import Hunk
from judge_hook.git.patch import parse_patch
from judge_hook.git.repository import Repository

_DIFF = tuple("diff --no-index --text -U3 --no-renames --no-ext-diff --no-textconv --no-color".split())


class Pair(NamedTuple):
    """The lines of one file before and after a change."""

    old: list[str]
    new: list[str]


def diff_lines(repository: Repository, pairs: Sequence[Pair]) -> list[list[Hunk]]:
    """Return the hunks of each pair. At most one git process is run for all of them."""
    edited = {index: pair for index, pair in enumerate(pairs) if pair.old and pair.new}
    found = _ask_git(repository, edited) if edited else {}
    return [
        found.get(index, []) if index in edited else one_sided_hunks(pair) for index, pair in enumerate(pairs)
    ]


def one_sided_hunks(pair: Pair) -> list[Hunk]:
    """Return the hunks of a file that is empty before the change, or after it."""
    rows = ["-" + line for line in pair.old] + ["+" + line for line in pair.new]
    return [Hunk(1 if pair.old else 0, 1, rows)] if rows else []


def _ask_git(repository: Repository, pairs: dict[int, Pair]) -> dict[int, list[Hunk]]:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="judge-") as folder:
        old, new = Path(folder, "old"), Path(folder, "new")
        old.mkdir()
        new.mkdir()
        for index, pair in pairs.items():
            _write(old / str(index), pair.old)
            _write(new / str(index), pair.new)
        sides = (old.as_posix(), new.as_posix())
        patch = repository.run(*_DIFF, *sides, ok=(0, 1), environment=_without_settings(folder))
    return {int(basename(file.path)): file.hunks for file in parse_patch(patch)}


def _write(path: Path, lines: list[str]) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.writelines(f"{line}\n" for line in lines)


def _without_settings(empty_folder: str) -> dict[str, str]:
    """Return an environment that hides all git config and attributes.

    `git diff` obeys them, unlike the plumbing commands.
    """
    return {
        "GIT_DIR": os.path.join(empty_folder, "no-repository"),
        "HOME": empty_folder,
        "XDG_CONFIG_HOME": empty_folder,
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_COUNT": "0",
        "GIT_CONFIG_PARAMETERS": "",
        "GIT_ATTR_NOSYSTEM": "1",
    }
