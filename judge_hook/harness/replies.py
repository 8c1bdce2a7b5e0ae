"""Import a batch's replies, and keep them apart from the cache, where no hook reads them."""

import re
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field, ValidationError

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Masked, Record, Text, Usage
from judge_hook.core.text import shorten
from judge_hook.harness.input_files import read_objects
from judge_hook.providers.base import Completion, ProviderFault
from judge_hook.providers.chat import read_completion
from judge_hook.providers.reading import mask_reply
from judge_hook.providers.replay import CUSTOM_ID
from judge_hook.providers.service_errors import NO_STATUS, ServiceError, error_text, masked_error
from judge_hook.setup import Setup
from judge_hook.store.files import write_atomically

_NEVER_RUN = ("batch_expired", "batch_cancelled")


class BatchReply(Record):
    """What a batch engine answered to one request: a completion, or else an `error`."""

    schema_version: Literal[1] = 1
    text: Text = ""  # masked by `mask_reply`, which keeps its JSON valid
    flaw: Masked = ""  # the completion's `problem`
    refusal: Masked = ""
    usage: Usage = Field(default_factory=Usage)
    error: Masked = ""


class Imported(NamedTuple):
    """The lines of an imported file, counted by what became of them."""

    new: int
    known: int  # answered before; the first answer stands
    unanswered: int  # the engine did not get to them, so they are exported again


class Replies:
    """The imported replies, a file for each request's id."""

    def __init__(self, store: Path) -> None:
        self.folder = store / "batch"

    def get(self, custom_id: str) -> BatchReply | None:
        """Return the stored reply. One that is damaged counts as missing."""
        try:
            return BatchReply.model_validate_json((self.folder / custom_id).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def completion(self, custom_id: str) -> Completion | None:
        """Return the stored reply as a provider would, raising ProviderFault for an error."""
        reply = self.get(custom_id)
        if reply is None:
            return None
        if reply.error:
            raise ProviderFault(reply.error, wait=0)
        return Completion(reply.text, reply.usage, reply.flaw, reply.refusal)

    def add(self, custom_id: str, reply: BatchReply) -> bool:
        """Store a reply, and return whether it was stored.

        An existing one is kept, unless it is an error and the new one is an answer.
        """
        known = self.get(custom_id)
        if known and (reply.error or not known.error):
            return False
        write_atomically(self.folder / custom_id, reply.model_dump_json().encode())
        return True


def import_replies(path: str | Path, setup: Setup) -> Imported:
    """Take in an engine's output or error file: all of it or, if a line is broken, none."""
    try:
        with open(path, "rb") as stream:
            lines = [_read_line(line, place) for place, line in read_objects(stream, str(path))]
    except OSError as error:
        raise JudgeError(f"cannot read {path}: {error.strerror or error}") from None
    replies = Replies(setup.store)
    new = known = unanswered = 0
    for custom_id, reply in lines:
        if reply is None:
            unanswered += 1
        elif replies.add(custom_id, reply):
            new += 1
        else:
            known += 1
    return Imported(new, known, unanswered)


def _read_line(line: dict[str, Any], place: str) -> tuple[str, BatchReply | None]:
    """Return a line's id and its reply, which is None if the engine never ran the request."""
    custom_id = line.get("custom_id")
    if not isinstance(custom_id, str) or not re.fullmatch(CUSTOM_ID, custom_id):
        raise JudgeError(f"{place}: its custom_id is not one that --export-requests wrote")
    response = line.get("response") or {}
    error = line.get("error")
    if not isinstance(response, dict) or not (response or error):
        raise JudgeError(f"{place}: the line holds no response and no error; is this the request file?")

    status = response.get("status_code", 200)
    body = response.get("body") or {}
    if not error and isinstance(body, dict):
        error = body.get("error")
    if status == 429 or (isinstance(error, dict) and error.get("code") in _NEVER_RUN):
        return custom_id, None
    if error or status != 200:
        return custom_id, _failed(error or f"status {status}")
    return custom_id, _answered(body)


def _failed(error: object) -> BatchReply:
    cause = masked_error(error_text({"error": error}) or str(error))
    if ServiceError(NO_STATUS, cause, "the batch").code == "refused":
        return BatchReply(refusal=shorten(cause, 300))
    return BatchReply(error=f"the batch failed this request: {shorten(cause, 300)}")


def _answered(body: Any) -> BatchReply:
    try:
        completion = read_completion(body)
    except ProviderFault as fault:
        return BatchReply(error=str(fault))
    return BatchReply(
        text=mask_reply(completion.text),
        flaw=completion.problem,
        refusal=completion.refusal,
        usage=completion.usage,
    )
