"""A coding agent's command-line program as a model: no tools, no repository, the prompt on its stdin."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from judge_hook.core.process import Finished, run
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
from judge_hook.providers.names import split_model
from judge_hook.providers.service_errors import NO_STATUS, ServiceError, masked_error
from judge_hook.providers.transcript import flatten

INSIDE = "JUDGE_HOOK_INSIDE"
# What would lead the program to the user's repository, or tie it to the agent that is being judged.
_DROPPED = ("GIT_", "PRE_COMMIT", "OLDPWD", "CLAUDECODE", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SSE_PORT")
Event = dict[str, Any]


class Invocation(NamedTuple):
    """The arguments and the extra variables that a program is run with."""

    arguments: list[str]
    environment: dict[str, str]


def how_to_install(name: str) -> str:
    """Say in one line how to make a program usable."""
    return f"install `{name}`, put it on PATH and sign in to it"


class Program(Provider):
    """The base class for a coding agent's CLI used as a model. Subclasses supply `invocation` and `read`."""

    capacity = Capacity(concurrency=4)  # each takes some hundred MB

    def __init__(self, model: str) -> None:
        self.model = model
        self.program, self.name, self.effort = split_model(model)
        self.endpoint = self.program
        if os.environ.get(INSIDE):
            raise NoModel(f"Judge does not start {self.program} from a program that Judge started")
        path = find_program(self.program)
        if not path:
            raise NoModel(f"{how_to_install(self.program)} for {model}")
        self._path = path

    def invocation(self, system: Path, schema: Path) -> Invocation:
        """Say how to run the program, given files with the system prompt and the schema."""
        raise NotImplementedError

    def read(self, events: list[Event]) -> Completion | None:
        """Find the answer in what the program printed. None means that it never finished one."""
        raise NotImplementedError

    def complete(self, request: Request, timeout: float) -> Completion:
        """Run the program once, with the whole conversation on its stdin."""
        try:
            done = self._run(request, timeout)
        except OSError as error:
            raise ProviderFault(f"cannot run {self.program}: {error.strerror}", retry=False) from None
        if done.exceeded == "time":
            raise TimeoutError
        if done.exceeded == "output":
            raise ProviderFault(f"{self.program} printed over {MAX_RESPONSE_BYTES >> 20} MB", "invalid_reply")
        with expecting(f"what {self.program} should print"):
            completion = self.read(_events(done.output))
        if completion and (done.code == 0 or completion.refusal):
            return completion
        last_words = " ".join(_without_keys(done.errors).split())[-250:]
        raise self.fault(f"exit code {done.code}, no answer. {last_words}".strip())

    def _run(self, request: Request, timeout: float) -> Finished:
        with TemporaryDirectory(prefix="judge-", ignore_cleanup_errors=True) as scratch:
            root = Path(scratch).resolve()
            system, schema, empty = root / "system.md", root / "schema.json", root / "empty"
            system.write_bytes(request.system.encode())
            schema.write_bytes(json.dumps(request.schema).encode())
            empty.mkdir()
            invocation = self.invocation(system, schema)
            return run(
                [self._path, *invocation.arguments],
                folder=empty,
                environment=_environment(empty) | invocation.environment,
                timeout=timeout,
                stdin=flatten(request.messages),
                max_output_bytes=MAX_RESPONSE_BYTES,
            )

    def fault(self, cause: object, status: object = None) -> ProviderFault:
        """Make a fault of an error that the program reported, with its HTTP status if any."""
        known_status = status if isinstance(status, int) else NO_STATUS
        return ServiceError(known_status, _without_keys(str(cause)), self.program)

    def used_a_tool(self) -> ProviderFault:
        """Make the fault for a reply that came after a tool call."""
        message = f"{self.program} called a tool, which a judge may not do"
        return ProviderFault(message, "invalid_reply", retry=False)


def _environment(folder: Path) -> dict[str, str]:
    """Return the user's environment, without what leads to their repository or its hooks."""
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
    keys = [value for name, value in os.environ.items() if name.endswith(("_KEY", "_TOKEN"))]
    return masked_error(text, *keys)


def _events(output: str) -> list[Event]:
    """Read the JSON object, or the list of them, on each line.

    Other lines are skipped, since version managers and wrappers print their own.
    """
    events: list[Event] = []
    for line in output.split("\n"):  # not splitlines(): JSON strings may hold U+2028 as it is
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            continue
        values = value if isinstance(value, list) else [value]
        events += [event for event in values if isinstance(event, dict)]
    return events
