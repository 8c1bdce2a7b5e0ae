"""A coding agent's command-line program as a model: no tools, no repository, the prompt on its stdin."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from judge_hook.core.programs import find_program
from judge_hook.providers.base import (
    MAX_RESPONSE_BYTES,
    Capacity,
    Completion,
    NoModel,
    Provider,
    ProviderFault,
    Request,
    expecting,
)
from judge_hook.providers.http import HttpFault, without
from judge_hook.providers.names import split_model
from judge_hook.providers.transcript import flatten

INSIDE = "JUDGE_HOOK_INSIDE"
# What would lead the program to the user's repository, or tie it to the agent that is being judged.
_DROPPED = ("GIT_", "PRE_COMMIT", "OLDPWD", "CLAUDECODE", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SSE_PORT")
Event = dict[str, Any]


class Invocation(NamedTuple):
    arguments: list[str]
    environment: dict[str, str]


def how_to_install(name: str) -> str:
    return f"install `{name}`, put it on PATH and sign in to it"


class Program(Provider):
    capacity = Capacity(concurrency=4)  # each takes some hundred MB

    def __init__(self, model: str) -> None:
        self.model = model
        self.program, self.name, self.effort = split_model(model)
        self.endpoint = self.program
        if os.environ.get(INSIDE):
            raise NoModel(f"Judge does not start {self.program} from a program that Judge started")
        if not (path := find_program(self.program)):
            raise NoModel(f"{how_to_install(self.program)} for {model}")
        self._path = path

    def invocation(self, system: Path, schema: Path) -> Invocation:
        """How to run it, given files that hold the system prompt and the reply's schema."""
        raise NotImplementedError

    def read(self, events: list[Event]) -> Completion | None:
        """None if the program never came to the end of an answer."""
        raise NotImplementedError

    def complete(self, request: Request, timeout: float) -> Completion:
        from tempfile import TemporaryDirectory

        from judge_hook.core.process import run

        try:
            with TemporaryDirectory(prefix="judge-", ignore_cleanup_errors=True) as scratch:
                root = Path(scratch).resolve()
                system, schema, empty = root / "system.md", root / "schema.json", root / "empty"
                system.write_bytes(request.system.encode())
                schema.write_bytes(json.dumps(request.schema).encode())
                empty.mkdir()
                arguments, own = self.invocation(system, schema)
                done = run(
                    [self._path, *arguments],
                    folder=empty,
                    environment=_environment(empty) | own,
                    timeout=timeout,
                    stdin=flatten(request.messages),
                    max_output_bytes=MAX_RESPONSE_BYTES,
                )
        except OSError as error:
            raise ProviderFault(f"cannot run {self.program}: {error.strerror}", retry=False) from None
        if done.exceeded == "time":
            raise TimeoutError
        if done.exceeded == "output":
            raise ProviderFault(f"{self.program} printed over {MAX_RESPONSE_BYTES >> 20} MB", "invalid_reply")
        with expecting(f"what {self.program} should print"):
            completion = self.read(_events(done.output))
        if completion and not done.code:
            return completion
        last_words = " ".join(_without_keys(done.errors).split())[-250:]
        raise self.fault(f"exit code {done.code}, no answer. {last_words}".strip())

    def fault(self, cause: object, status: object = None) -> ProviderFault:
        return HttpFault(status if isinstance(status, int) else 200, _without_keys(str(cause)), self.program)

    def used_a_tool(self) -> ProviderFault:
        return ProviderFault(
            f"{self.program} called a tool, which a judge may not do", "invalid_reply", retry=False
        )


def _environment(folder: Path) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_DROPPED)}
    return kept | {
        INSIDE: "1",
        "PWD": str(folder),  # opencode believes it over the real working directory
        "NO_COLOR": "1",
        "GIT_CEILING_DIRECTORIES": str(folder.parent),  # the temporary folder may lie in a repository
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "core.hooksPath",
        "GIT_CONFIG_VALUE_0": os.devnull,
    }


def _without_keys(text: str) -> str:
    return without(text, *(value for name, value in os.environ.items() if name.endswith(("_KEY", "_TOKEN"))))


def _events(output: str) -> list[Event]:
    """A JSON object on each line, or a list of them. Version managers and wrappers print other lines."""
    events: list[Event] = []
    for line in output.split("\n"):  # not splitlines(): JSON strings may hold U+2028 as it is
        try:
            value = json.loads(line) if line.startswith(("{", "[")) else None
        except (ValueError, RecursionError):
            continue
        events += [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]
    return events
