"""The base of all records, and the text types that mask what they hold."""

import hashlib
import os
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema
from pydantic_core.core_schema import no_info_before_validator_function

from judge_hook.core.text import encodable
from judge_hook.secrets.masking import mask, mask_script
from judge_hook.secrets.quoting import safe_quote


def _cleaned_by(clean: Callable[[str], str]) -> GetPydanticSchema:
    """Make a field pass its text through `clean`.

    `BeforeValidator` would do too, but it inspects the function anew for each field, which slows every push.
    """

    def validate(value: object) -> object:
        return clean(value) if isinstance(value, str) else value

    return GetPydanticSchema(
        lambda source, handler: no_info_before_validator_function(validate, handler(source))
    )


Text = Annotated[str, _cleaned_by(encodable)]
# Masking sits in the type, so that no record can hold a secret, whoever builds it.
Masked = Annotated[str, _cleaned_by(mask)]
Script = Annotated[str, _cleaned_by(mask_script)]
Quote = Annotated[str, _cleaned_by(safe_quote)]


class Record(BaseModel):
    """The base of all records. Each builds its validator on first use, to keep start-up short."""

    model_config = ConfigDict(
        defer_build=True,
        validate_assignment=True,  # so that text which is set later is masked too
        json_schema_serialization_defaults_required=True,
    )


def new_run_id() -> str:
    """A random name for a run."""
    return os.urandom(6).hex()


def now() -> str:
    """The present time as the log writes it."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Entry(Record):
    """A line of the log."""

    schema_version: Literal[1] = 1
    run_id: str = Field(default_factory=new_run_id)
    timestamp: str = Field(default_factory=now)
    task_id: Masked = ""


def stable_id(rule: str, path: str | None, text: str) -> str:
    """A short id for a finding or a defect. It hashes no line number, so that it survives a later push."""
    return hashlib.sha256(ascii([rule, path, "".join(text.split())]).encode()).hexdigest()[:10]
