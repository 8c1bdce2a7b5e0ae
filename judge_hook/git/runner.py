"""Run git so that no setting or replace ref can hide content from Judge.

This module loads only the standard library, so a hook with nothing to judge can use it.
`Repository` builds on it.
"""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import find_program

Environment = Mapping[str, str]
_ENVIRONMENT = {
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_DIFF_OPTS": "",
    "GIT_LITERAL_PATHSPECS": "0",
    "GIT_OPTIONAL_LOCKS": "0",  # `git status` would rewrite the index
    "LC_ALL": "C",  # git's errors are matched in English
}
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS": "false",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


class NotARepository(JudgeError):
    """The folder is in no git repository, or there is no git."""


class Git:
    """Runs git commands in one folder. A command that fails raises JudgeError with git's reason."""

    _options: Sequence[str] = ()  # git's own, before the command

    def __init__(self, folder: str | Path, environment: Environment | None = None) -> None:
        self.folder = Path(folder)
        self.environment = {**_ENVIRONMENT, **(environment or {})}

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        ok: Container[int] = (0,),
        environment: Environment | None = None,
        limit: int | None = None,
    ) -> bytes:
        """Return git's output. With a `limit`, no more than one byte past it is read."""
        with self.start(arguments, environment) as process:
            head = cast("IO[bytes]", process.stdout).read(limit + 1) if limit else b""
            if limit and len(head) > limit:
                process.kill()
                return head
            output, errors = process.communicate(stdin)
        # Git can print an error, leave something out and still exit with 0.
        if process.returncode in ok and not re.search(rb"^(?:fatal|error): ", errors, re.M):
            return head + output
        cause = cause_of(os.fsdecode(errors))
        if cause.startswith("not a git repository"):
            raise NotARepository(f"{self.folder} is not in a git repository")
        raise JudgeError(f"git {arguments[0]} failed: {cause or f'exit {process.returncode}'}")

    def text(
        self,
        *arguments: str,
        stdin: str = "",
        ok: Container[int] = (0,),
        environment: Environment | None = None,
    ) -> str:
        """Return git's output as text, without the final line break."""
        output = self.run(*arguments, stdin=os.fsencode(stdin), ok=ok, environment=environment)
        return os.fsdecode(output).rstrip("\n")

    def setting(self, name: str) -> str:
        """Return a value of git's config, or an empty string if it is not set."""
        return self.text("config", "--get", name, ok=(0, 1))

    def ask_remote(
        self, *arguments: str, seconds: float, environment: Environment | None = None
    ) -> str | None:
        """Run a command that talks to a remote. Returns None if it fails or takes too long.

        It has no terminal, so neither git nor ssh can ask the user for anything.
        """
        from tempfile import TemporaryFile

        variables = {**os.environ, **self.environment, **_NO_PROMPTS, **(environment or {})}
        # A file, because a shared ssh connection could hold a pipe open.
        with TemporaryFile() as output:
            process = subprocess.Popen(
                ["git", *arguments],
                executable=_program(),
                cwd=self.folder,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            try:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(seconds)
            finally:
                _end_session(process)
            output.seek(0)
            return os.fsdecode(output.read()) if process.returncode == 0 else None

    def start(
        self, arguments: Sequence[str], environment: Environment | None = None
    ) -> subprocess.Popen[bytes]:
        """Start git with pipes for its three streams. The caller must end the process."""
        return subprocess.Popen(
            ["git", *self._options, *arguments],
            executable=_program(),
            cwd=self.folder,
            env={**os.environ, **self.environment, **(environment or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )


def cause_of(errors: str) -> str:
    """Extract the first `fatal:` or `error:` message from git's stderr, or else return all of it."""
    complaint = re.search(r"\b(?:fatal|error): (.*)", errors)
    return complaint[1] if complaint else errors.strip()


def _program() -> str:
    path = find_program("git")
    if not path:
        raise NotARepository("git was not found on PATH")
    return path


def _end_session(process: subprocess.Popen[bytes]) -> None:
    """Kill git, and the ssh or helper that it started, if it is still running."""
    if process.poll() is not None:
        return
    if sys.platform != "win32":
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
