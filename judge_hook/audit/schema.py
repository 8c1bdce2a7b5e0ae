"""The JSON Schema of the log."""

from typing import Annotated

from pydantic import Field, TypeAdapter

from judge_hook.core.records import Mark, Outcome, Override, Round

_HEADER = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "A line of Judge's log"}


def log_schema() -> dict[str, object]:
    """Return the schema that each line of the log fits."""
    line: TypeAdapter[object] = TypeAdapter(
        Annotated[Round | Outcome | Override | Mark, Field(discriminator="kind")]
    )
    return _HEADER | line.json_schema(mode="serialization")
