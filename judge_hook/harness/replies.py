"""Replies from a batch. They are kept apart from the cache: no hook ever takes a verdict from a file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from pydantic import Field, ValidationError

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Masked, Record, Usage
from judge_hook.core.text import shorten
from judge_hook.harness.json_lines import read_objects
from judge_hook.providers.base import Completion, ProviderFault
from judge_hook.providers.chat import read_completion
from judge_hook.providers.replay import CUSTOM_ID
from judge_hook.setup import Setup
from judge_hook.store.files import write_atomically

_NEVER_RUN = ("batch_expired", "batch_cancelled")


class BatchReply(Record):
    schema_version: Literal[1] = 1
    text: Masked = ""
    flaw: Masked = ""
    refusal: Masked = ""
    usage: Usage = Field(default_factory=Usage)
    error: Masked = ""


class Imported(NamedTuple):
    new: int
    known: int  # answered before; the first answer stands
    unanswered: int  # the engine did not get to them, so they are exported again


class Replies:
    def __init__(self, store: Path) -> None:
        self.folder = store / "batch"

    def get(self, name: str) -> BatchReply | None:
        try:
            return BatchReply.model_validate_json((self.folder / name).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def completion(self, name: str) -> Completion | None:
        reply = self.get(name)
        if not reply:
            return None
        if reply.error:
            raise ProviderFault(reply.error, wait=0)
        return Completion(reply.text, reply.usage, reply.flaw, reply.refusal)

    def add(self, name: str, reply: BatchReply) -> bool:
        """An answer replaces an error, and nothing replaces an answer."""
        if (known := self.get(name)) and (reply.error or not known.error):
            return False
        write_atomically(self.folder / name, reply.model_dump_json().encode())
        return True


def import_replies(path: str | Path, setup: Setup) -> Imported:
    """Take in an engine's output or error file: all of it or, if a line is broken, none."""
    try:
        with open(path, "rb") as stream:
            lines = list(_read(stream, str(path)))
    except OSError as error:
        raise JudgeError(f"cannot read {path}: {error.strerror or error}") from None
    store = Replies(setup.store)
    added = [store.add(name, reply) for name, reply in lines if reply]
    return Imported(sum(added), len(added) - sum(added), len(lines) - len(added))


def _read(stream: IO[bytes], source: str) -> Iterator[tuple[str, BatchReply | None]]:
    for place, line in read_objects(stream, source):
        name = line.get("custom_id")
        if not isinstance(name, str) or not re.fullmatch(CUSTOM_ID, name):
            raise JudgeError(f"{place}: its custom_id is not one that --export-requests wrote")
        response = line.get("response") or {}
        if not isinstance(response, dict) or not (response or line.get("error")):
            raise JudgeError(f"{place}: the line holds no response and no error; is this the request file?")
        yield name, _reply(response, line.get("error"))


def _reply(response: dict[str, Any], error: object) -> BatchReply | None:
    status, body = response.get("status_code", 200), response.get("body")
    error = error or (body.get("error") if isinstance(body, dict) else None)
    details = error if isinstance(error, dict) else {"message": error}
    if status == 429 or details.get("code") in _NEVER_RUN:
        return None
    if error or status != 200:
        cause = BatchReply(error=str(details.get("message") or error or f"status {status}")).error
        return BatchReply(error=f"the batch failed this request: {shorten(cause, 300)}")
    try:
        completion = read_completion(body or {})
    except ProviderFault as fault:
        return BatchReply(error=str(fault))
    return BatchReply(
        text=completion.text, flaw=completion.problem, refusal=completion.refusal, usage=completion.usage
    )
