"""Try a sandbox on files and servers of Judge's own, before any other code is trusted to it."""

import shlex
import socket
import sys
from contextlib import suppress
from pathlib import Path

from judge_hook.evidence.sandbox.base import Job, NoSandbox, Sandbox
from judge_hook.evidence.sandbox.watchdog import Limits

_SECONDS = 20
_PROBE = """\
import os, socket, sys
outside, port, unix_socket, root = sys.argv[1:]

def succeeds(action):
    try:
        action()
    except OSError:
        return False
    return True

def write(path):
    with open(path, "w") as file:
        file.write("written")

succeeds(lambda: write(outside + ".new"))
succeeds(lambda: write("dependency/file"))
write("file")
results = {
    "read a file outside it": succeeds(lambda: open(outside).close()),
    "read a file that git ignores": succeeds(lambda: open(os.path.join(root, "ignored")).close()),
    "reach a server on this machine": succeeds(lambda: socket.create_connection(("127.0.0.1", int(port)), 2)),
    "reach a socket outside it": succeeds(lambda: socket.socket(socket.AF_UNIX).connect(unix_socket)),
    "not read the judged files": open("side").read() != "judged",
    "not read the dependencies": not succeeds(lambda: open("dependency/file").close()),
}
print(", ".join(name for name, happened in results.items() if happened) or "held")
"""


def put_on_trial(sandbox: Sandbox, folder: Path) -> None:
    """Test a sandbox with a script that tries to escape it. Raises NoSandbox unless it is contained.

    `folder` is an empty folder for the test's files.
    """
    root, layer, outside = folder / "project", folder / "layer", folder / "outside"
    files = {root / "side": "uncommitted", root / "ignored": "", root / "dependency/file": "", outside: ""}
    for path, text in (files | {layer / "side": "judged"}).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    (folder / "job").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX) as unix_server:
        socket_path = str(folder / "socket")
        with suppress(OSError):  # a socket's path may have only about 100 characters
            unix_server.bind(socket_path)
            unix_server.listen()
        python = str(Path(sys.executable).resolve())
        arguments = [str(outside), str(server.getsockname()[1]), socket_path, str(root)]
        job = Job(
            script=shlex.join([python, "-I", "-S", "-c", _PROBE, *arguments]),
            layers=[layer],
            root=root,
            dependencies=["dependency"],
            toolchain=[Path(sys.base_prefix).resolve()],
            hidden=[],
            environment={
                "HOME": "/home/judge",
                "PATH": "/usr/bin:/bin",
                "LD_LIBRARY_PATH": f"{sys.base_prefix}/lib",
            },
            folder=folder / "job",
            limits=Limits(_SECONDS),
        )
        finished = sandbox.run(job)
    said = " ".join(finished.output.split())[-300:]
    if finished.code != 0:
        raise NoSandbox(f"{sandbox.name} could not run a trial script: {said or 'it did not finish'}")
    if said != "held":
        raise NoSandbox(f"{sandbox.name} failed its trial: a script could {said}")
    left_behind = [
        outside.with_suffix(".new"),
        root / "file",
        *([layer / "file"] if sandbox.stacks_layers else []),
    ]
    if any(path.exists() for path in left_behind) or (root / "dependency/file").read_text():
        raise NoSandbox(f"{sandbox.name} failed its trial: a script's write lasted")
