"""A text file of the user's that Judge edits."""

import stat
from pathlib import Path

from judge_hook.core.errors import JudgeError
from judge_hook.core.text import decode
from judge_hook.store.files import write_atomically


class UserFile:
    """A user's text file, opened for editing.

    `text` has LF line ends. Writing keeps the file's own line ends, its permissions and a symlink to it.
    """

    def __init__(self, root: Path, name: str) -> None:
        self.name, self.path = name, (root / name).resolve()
        self.exists, self._inside = self.path.exists(), self.path.is_relative_to(root)
        saved = decode(self.path.read_bytes()) if self.exists else ""
        self._line_end = "\r\n" if "\r\n" in saved else "\n"
        self.text = saved.replace("\r\n", "\n")

    def check_editable(self) -> None:
        if not self._inside:
            raise JudgeError(
                f"{self.name} links to {self.path}, outside the repository, and was left as it is"
            )
        if "\ufffd" in self.text:
            raise JudgeError(f"{self.name} is not UTF-8, and was left as it is")

    def write(self, text: str) -> None:
        self.check_editable()
        mode = stat.S_IMODE(self.path.stat().st_mode) if self.exists else 0o666
        data = text.replace("\n", self._line_end).encode("utf-8", "backslashreplace")
        write_atomically(self.path, data, mode)
        self.text, self.exists = text, True
