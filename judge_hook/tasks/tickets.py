"""Turn a ticket's id into its text, with a command that only the user can set."""

import os
import re
import shlex
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from judge_hook.core.process import Finished, run
from judge_hook.core.text import printable, shorten
from judge_hook.git.user_settings import is_inside, read_user_settings
from judge_hook.secrets.masking import mask
from judge_hook.tasks.plans import Unreadable

SECONDS = 15
MAX_OUTPUT_BYTES = 100_000
COMMAND, PROJECTS = "judge.ticketCommand", "judge.ticketProjects"
_VARIABLES = {COMMAND: "JUDGE_TICKET_COMMAND", PROJECTS: "JUDGE_TICKET_PROJECTS"}
_PLACEHOLDER = "{id}"
# These lead to the repository, where the change is.
_WITHHELD_VARIABLES = ("GIT_", "PYTHONPATH", "PWD", "OLDPWD")
_TERMINAL_CODE = r"\x1b\[[0-9;?]*[A-Za-z]"
_MAX_ERROR_CHARS = 200


class Tracker(NamedTuple):
    """The user's settings for their issue tracker, with the methods that fetch a ticket from it."""

    root: Path | None  # of the work tree
    command: str = ""
    projects: tuple[str, ...] = ()  # the letters before an id's number, in capitals
    ignored: tuple[str, ...] = ()  # settings that stand where a repository could have put them

    def problem(self) -> str:
        """Say why no ticket can be read although something is set. Otherwise the result is empty."""
        if self.command and self.projects:
            return ""
        if self.ignored:
            name = self.ignored[0]
            return f"{name} is ignored in a repository's own config; set it with `git config --global`"
        if self.command:
            return f"name your tracker's projects, as in `git config --global {PROJECTS} SHOP,OPS`"
        return f"{PROJECTS} is set, but {COMMAND} is not" if self.projects else ""

    def ids_among(self, candidates: list[str]) -> list[str]:
        """Keep the ticket ids that belong to the user's projects, which drops look-alikes such as UTF-8."""
        return [one for one in candidates if self.command and one.rpartition("-")[0] in self.projects]

    def read(self, ticket: str) -> str:
        """Run the ticket command, and return the ticket's text. Raises Unreadable.

        `ticket` must be an id that `ids_among` has passed.
        """
        words = self.words()
        if any(_PLACEHOLDER in word for word in words):
            words = [word.replace(_PLACEHOLDER, ticket) for word in words]
        else:
            words.append(ticket)
        variables = {
            name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD_VARIABLES)
        }
        variables["PATH"] = self._search_path()
        # In an empty folder, no file of the change can stand in for the command's own.
        with TemporaryDirectory(prefix="judge-", ignore_cleanup_errors=True) as folder:
            try:
                finished = run(
                    words,
                    folder=Path(folder),
                    environment=variables,
                    timeout=SECONDS,
                    max_output_bytes=MAX_OUTPUT_BYTES,
                )
            except OSError as error:
                raise Unreadable(f"the ticket command could not be started: {error.strerror}") from None
        return _text_of(finished)

    def words(self) -> list[str]:
        """Split the command into its program and arguments. Raises Unreadable if it may not be run."""
        try:
            words = [os.path.expanduser(word) for word in shlex.split(self.command)]
        except ValueError as error:
            raise Unreadable(f"the ticket command is not valid: {str(error).lower()}") from None
        if any(os.path.isabs(word) and is_inside(Path(word), self.root) for word in words):
            raise Unreadable("the ticket command names a file in the repository, which a change could edit")
        program = shutil.which(words[0], path=self._search_path())
        if not program or not os.path.isabs(program):
            raise Unreadable(
                "the ticket command's program was not found; put it on PATH or give its full path"
            )
        return [program, *words[1:]]

    def _search_path(self) -> str:
        """PATH without the repository's own folders, such as that of its virtual environment."""
        folders = filter(os.path.isabs, os.get_exec_path())
        return os.pathsep.join(folder for folder in folders if not is_inside(Path(folder), self.root))


def find_tracker(folder: Path) -> Tracker:
    """Read the tracker's settings from the environment, or else from the user's own git config."""
    root = next((one for one in (folder, *folder.parents) if (one / ".git").exists()), None)
    in_config, ignored = read_user_settings(folder, root, _VARIABLES)
    values = {}
    for name, variable in _VARIABLES.items():
        last = in_config[name][-1] if in_config[name] else ""
        values[name] = os.environ.get(variable, "").strip() or last.strip()
    projects = values[PROJECTS].upper().replace(",", " ").split()
    return Tracker(root, values[COMMAND], tuple(projects), tuple(ignored))


def _text_of(finished: Finished) -> str:
    if finished.exceeded == "time":
        raise Unreadable(f"the ticket command did not finish within {SECONDS} s")
    if finished.exceeded:
        raise Unreadable(f"the ticket command printed more than {MAX_OUTPUT_BYTES:,} bytes")
    if finished.code:
        last_line = _plain(finished.errors).rpartition("\n")[2]
        said = printable(shorten(mask(last_line), _MAX_ERROR_CHARS))
        raise Unreadable(f"the ticket command failed with exit code {finished.code}", said)
    text = _plain(finished.output)
    if not text:
        raise Unreadable("the ticket command printed nothing")
    return text


def _plain(output: str) -> str:
    return re.sub(_TERMINAL_CODE, "", output).replace("\r\n", "\n").lstrip("\ufeff").strip()
