"""Run Judge's command in a fork of this process: with an end of its own, but without the time for imports."""

import importlib
import io
import json
import os
import pkgutil
import sys
import tempfile
import traceback
from contextlib import suppress
from multiprocessing import get_context

from pydantic import BaseModel

import judge_hook
from judge_hook.cli.main import main

HANG_SECONDS = 90


class Hang(Exception):
    """A run has not ended in time."""


class ForkedJudge:
    """Stands in for `main`, whose output must be redirected to `io.StringIO`."""

    def __init__(self) -> None:
        self.kill_after: float | None = None  # seconds
        self.kills = 0
        _load_ahead()

    def __call__(self, arguments: list[str], stdin: str = "") -> int:
        with tempfile.TemporaryFile("w+") as printed:
            process = get_context("fork").Process(target=_run, args=(arguments, stdin, printed))
            process.start()
            process.join(self.kill_after or HANG_SECONDS)
            if process.is_alive():
                process.kill()
                process.join()
                if not self.kill_after:
                    raise Hang(f"no end within {HANG_SECONDS} s")
                self.kills += 1
                return process.exitcode
            printed.seek(0)
            output, errors = json.load(printed)
        sys.stdout.write(output)
        sys.stderr.write(errors)
        return process.exitcode


def _load_ahead() -> None:
    """Do once what each fork would otherwise do: import modules, and build the records' validators."""
    own = [module.name for module in pkgutil.walk_packages(judge_hook.__path__, "judge_hook.")]
    for name in [*own, "github", "pathspec", "psutil"]:
        with suppress(ImportError):  # of the `local` extra
            importlib.import_module(name)
    waiting = BaseModel.__subclasses__()
    while waiting:
        model = waiting.pop()
        model.model_rebuild(raise_errors=False)
        waiting += model.__subclasses__()


def _run(arguments: list[str], stdin: str, printed) -> None:
    sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode()))
    try:
        code = main(arguments)
    except BaseException:
        traceback.print_exc()
        code = 3
    json.dump([sys.stdout.getvalue(), sys.stderr.getvalue()], printed)
    printed.flush()
    os._exit(code)
