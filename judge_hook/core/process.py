"""Run a program so that neither it nor anything it starts outlives its time limit, or Judge."""

import atexit
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Literal, NamedTuple

MAX_OUTPUT_BYTES = 4 * 2**20
_POLL_SECONDS = 0.05

Exceeded = Literal["time", "output", "memory", "disk", "processes"]
Watch = Callable[[int], Exceeded | None]


class Finished(NamedTuple):
    """How a program ended, and what it had printed by then."""

    code: int | None  # None if it was stopped at a limit
    output: str
    errors: str
    exceeded: Exceeded | None = None


def run(
    command: Sequence[str],
    *,
    folder: Path,
    environment: Mapping[str, str],
    timeout: float,
    stdin: str = "",
    max_output_bytes: int = MAX_OUTPUT_BYTES,
    watch: Watch | None = None,
) -> Finished:
    """Run a program in `folder`, with `environment` and no other variables.

    It is stopped after `timeout` seconds, once it has printed more than `max_output_bytes`,
    or when `watch`, which is given its process id, names a limit. Raises OSError if it cannot be started.
    """
    end = time.monotonic() + timeout
    # Nameless files, since a pipe that a grandchild holds open never ends.
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
        given.write(stdin.encode())
        given.seek(0)
        streams = {"stdin": given, "stdout": output, "stderr": errors}
        with _process_tree(command, cwd=folder, env=environment, **streams) as child:
            exceeded = _wait(child, end, [output, errors], max_output_bytes, watch)
        return Finished(
            code=None if exceeded else child.returncode,
            output=_text_of(output, max_output_bytes),
            errors=_text_of(errors, max_output_bytes),
            exceeded=exceeded,
        )


def _wait(
    child: "subprocess.Popen[bytes]",
    end: float,
    streams: Sequence[IO[bytes]],
    max_bytes: int,
    watch: Watch | None,
) -> Exceeded | None:
    """Wait for the program to end. If it passes a limit first, say which."""
    while child.returncode is None:
        if time.monotonic() >= end:
            return "time"
        with suppress(subprocess.TimeoutExpired):
            child.wait(_POLL_SECONDS)
        printed = sum(os.fstat(stream.fileno()).st_size for stream in streams)
        if printed > max_bytes:
            return "output"
        if watch and child.returncode is None and (exceeded := watch(child.pid)):
            return exceeded
    return None


def _text_of(stream: IO[bytes], max_bytes: int) -> str:
    stream.seek(0)
    return stream.read(max_bytes).decode(errors="replace")


if sys.platform == "win32":

    @contextmanager
    def _process_tree(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
        """Start a program, and end it with all that it started on leaving the block."""

        def end() -> None:
            if child.poll() is None:
                taskkill = Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
                subprocess.run([taskkill, "/T", "/F", "/PID", str(child.pid)], capture_output=True)

        with subprocess.Popen(command, **options) as child:
            atexit.register(end)  # a daemon thread's `finally` does not run at exit
            try:
                yield child
            finally:
                end()
                atexit.unregister(end)

else:

    @contextmanager
    def _process_tree(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
        """Start a program, and end it with all that it started on leaving the block.

        A shell leads the process group and kills it when its stdin closes. That
        happens however Judge ends, even by SIGKILL.
        """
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
