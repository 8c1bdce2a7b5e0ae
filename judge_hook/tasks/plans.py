"""Read the plans that a task names, as they stood before the change."""

import posixpath
from collections.abc import Callable, Mapping

from judge_hook.core.change import Change, Files
from judge_hook.core.text import decode
from judge_hook.git.binary import is_binary
from judge_hook.git.policy import real_path

_LFS_POINTER = "version https://git-lfs"


class Unreadable(Exception):
    """A plan or a ticket cannot be shown to the judges. The message says why."""

    def __init__(self, why: str, private_detail: str = "") -> None:
        super().__init__(why)
        self.private_detail = private_detail  # a tracker's own words, which must not be posted


class Missing(Unreadable):
    """There was no such plan before the change."""


class Plans:
    """Finds and reads plan files as they were before one change."""

    def __init__(
        self,
        change: Change,
        on_disk: Files,
        kept: Mapping[str, tuple[str, str]],
        is_excluded: Callable[[str], bool],
    ) -> None:
        """Read plans from the change's base, or from `on_disk` if the change has no commits behind it.

        `kept` is `ChangeCase.kept_plans`.
        """
        self._change = change
        self._files = change.before or on_disk
        self._kept = kept
        self._is_excluded = is_excluded

    def read(self, name: str) -> tuple[str, str]:
        """Return the path and the text of the plan with this name. Raises Unreadable."""
        if name in self._kept:
            path, text = self._kept[name]
            self._refuse_excluded(path)
        else:
            path = self._path_of(name)
            text = self._text_at(path)
        if not text:
            raise Unreadable("it is empty")
        return path, text

    def comes_with_change(self, name: str) -> bool:
        """Whether the change itself adds a file of this name."""
        new = (file.path for file in self._change.files if file.status in ("added", "renamed"))
        return any(_is_named(path, name) for path in new)

    def _path_of(self, name: str) -> str:
        """Resolve a plan's name to its path, allowing for omitted folders and the wrong letter case."""
        path = posixpath.normpath(name)
        if path.startswith(("../", "~")) or ":" in path:
            raise Missing("it is outside the repository")
        path = path.lstrip("/")
        before = self._change.before
        if not before and self.comes_with_change(path):
            raise Missing("it is part of the work")
        if self._files.read(path) is not None:
            return path
        alike = [one for one in (before.paths() if before else []) if _is_named(one, path)]
        if len(alike) > 1:
            raise Unreadable(f"{len(alike):,} files have that name, so give its folder too")
        if not alike:
            raise Missing("there was no such file in the repository before the change")
        return alike[0]

    def _text_at(self, path: str, may_be_link: bool = True) -> str:
        self._refuse_excluded(path)
        really_read = real_path(self._files, path)
        if really_read is None:
            raise Unreadable("it is a link to a file that the repository does not hold")
        self._refuse_excluded(really_read)
        data = self._files.read(path) or b""
        text = decode(data).replace("\r\n", "\n").strip()
        if is_binary(path, data) or path.lower().endswith(".pdf") or text.startswith(_LFS_POINTER):
            raise Unreadable("it is not a text file")
        # Git stores a symbolic link as the path of its target.
        if may_be_link and text.lower().endswith(posixpath.splitext(path)[1].lower()) and " " not in text:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), text))
            if target.startswith(("/", "../")) or self._files.read(target) is None:
                raise Unreadable("it is a link to a file that the repository does not hold")
            return self._text_at(target, may_be_link=False)
        return text

    def _refuse_excluded(self, path: str) -> None:
        if self._is_excluded(path):
            raise Unreadable("`exclude` keeps it from the judges")


def _is_named(path: str, name: str) -> bool:
    return f"/{path.lower()}".endswith(f"/{name.lower()}")
