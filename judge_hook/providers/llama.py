"""Start llama.cpp in a process of its own.

It cannot be stopped in the middle of a computation, and it crashes a process that exits
during one. A child can simply be killed, and its crash costs a fault and no more.
"""

import json
import os
import subprocess
import sys
import weakref
from contextlib import suppress
from pathlib import Path

from judge_hook.providers.base import ProviderFault

CONTEXT_TOKENS = 24_576


class LlamaServer:
    """A process that serves a local model at `address`. It stops when this object or Judge ends.

    Raises ProviderFault if it cannot start.
    """

    def __init__(self, model_file: Path) -> None:
        self.key = os.urandom(24).hex()
        # Either flag keeps the script's folder off the path, where http.py would hide the standard one.
        flag = "-I" if sys.flags.isolated else "-P"
        self._child = subprocess.Popen(
            [sys.executable, flag, str(Path(__file__).with_name("llama_server.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._end = weakref.finalize(self, _kill, self._child)
        self.address = self._load(model_file)

    def _load(self, model_file: Path) -> str:
        assert self._child.stdin and self._child.stdout
        settings = {"path": str(model_file), "key": self.key, "context_tokens": CONTEXT_TOKENS}
        with suppress(OSError):  # it has ended already, which is reported below
            self._child.stdin.write(json.dumps(settings).encode() + b"\n")
            self._child.stdin.flush()
        for line in self._child.stdout:
            if line.startswith(b'{"address"'):
                return str(json.loads(line)["address"])
            if line.startswith(b'{"error"'):
                self._end()
                raise ProviderFault(json.loads(line)["error"], retry=False)
        self._child.wait()
        raise self.crash()

    @property
    def has_ended(self) -> bool:
        """Whether the process is gone, which it should never be by itself."""
        return self._child.poll() is not None

    def crash(self) -> ProviderFault:
        """Describe the process's end as a fault."""
        advice = "free some memory, or name a smaller model"
        return ProviderFault(f"llama.cpp crashed with code {self._child.returncode}; {advice}", retry=False)


def _kill(child: "subprocess.Popen[bytes]") -> None:
    child.kill()
    child.communicate()
