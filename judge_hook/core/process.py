"""Run a program so that neither it nor anything it starts outlives its time limit, or Judge."""

import atexit
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from judge_hook.providers.base import MAX_RESPONSE_BYTES, ProviderFault


class Finished(NamedTuple):
    code: int
    output: str
    errors: str


def run(
    command: Sequence[str], stdin: str, folder: Path, environment: Mapping[str, str], timeout: float
) -> Finished:
    """Raises TimeoutError. The streams are nameless files: a pipe that a grandchild holds never ends."""
    end = time.monotonic() + timeout
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
        given.write(stdin.encode())
        given.seek(0)
        with _family(
            command, stdin=given, stdout=output, stderr=errors, cwd=folder, env=environment
        ) as child:
            while child.returncode is None:
                if time.monotonic() >= end:
                    raise TimeoutError
                with suppress(subprocess.TimeoutExpired):
                    child.wait(0.05)
                if sum(os.fstat(file.fileno()).st_size for file in (output, errors)) > MAX_RESPONSE_BYTES:
                    flood = f"{Path(command[0]).stem} printed over {MAX_RESPONSE_BYTES >> 20} MB"
                    raise ProviderFault(flood, "invalid_reply")
        output.seek(0)
        errors.seek(0)
        return Finished(
            child.returncode, *(file.read().decode(errors="replace") for file in (output, errors))
        )


if sys.platform == "win32":

    @contextmanager
    def _family(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
        def end() -> None:
            if child.poll() is None:
                taskkill = Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
                subprocess.run([taskkill, "/T", "/F", "/PID", str(child.pid)], capture_output=True)

        with subprocess.Popen(command, **options) as child:
            atexit.register(end)  # attempts run in daemon threads, whose `finally` does not run at exit
            try:
                yield child
            finally:
                end()
                atexit.unregister(end)

else:

    @contextmanager
    def _family(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
        """The leader kills its group when a pipe closes, as it does however Judge ends, by SIGKILL too."""
        watch = ["/bin/sh", "-c", "read line; kill -9 0"]
        with subprocess.Popen(watch, stdin=subprocess.PIPE, process_group=0) as leader:
            child = subprocess.Popen(command, process_group=leader.pid, **options)
            try:
                yield child
            finally:
                with suppress(ProcessLookupError, PermissionError):  # macOS, if only the dead are left
                    os.killpg(leader.pid, signal.SIGKILL)
                child.kill()  # in case it left the group
                child.wait()
