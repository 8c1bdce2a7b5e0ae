"""The form of the reply that a judge is asked for, as a JSON Schema and as a prompt shows it."""

import json
from collections.abc import Collection
from typing import Any, NamedTuple

from judge_hook.judges.rubric import Rubric

READING_TOOLS = ("search", "definition", "read", "read_base", "list")
_TEXT = {"type": "string"}
_NUMBER = {"type": "integer"}


class ReplyForm(NamedTuple):
    """Which fields a judge is asked to fill in."""

    rubric: Rubric
    dimensions: Collection[str]
    tools: Collection[str] = ()
    reproducers: bool = False
    requirements: bool = False

    def schema(self) -> dict[str, object]:
        """Build the schema. Every key is required, as vendors' strict modes demand."""
        requests = {"requests": _list_of(self._request())} if self.tools else {}
        return _object(**requests, **self._verdict())

    def shape(self) -> str:
        """Sketch a verdict's JSON for the prompt, as some servers do not enforce or show the schema."""
        return _sketch(_object(**self._verdict()))

    def _verdict(self) -> dict[str, object]:
        """The schemas of a verdict's fields. Evidence comes first, so that a model looks before it scores."""
        # An enum, since some vendors refuse bounds.
        score = {"type": "integer", "enum": list(range(self.rubric.lowest, self.rubric.highest + 1))}
        requirement = _object(requirement=_TEXT, quote=_TEXT, met={"type": "boolean"})
        fields: dict[str, object] = {"requirements": _list_of(requirement)} if self.requirements else {}
        return fields | {
            "improvements": _list_of(self._defect()),
            "summary": _TEXT,
            "scores": _object(**dict.fromkeys(self.dimensions, score)),
            "p_correct": _NUMBER,
        }

    def _defect(self) -> dict[str, object]:
        severity = {"type": "string", "enum": ["major", "minor", "older"]}
        proof = {"requirement": _TEXT, "reproducer": _TEXT} if self.reproducers else {}
        return _object(
            dimension=_TEXT, quote=_TEXT, issue=_TEXT, severity=severity, suggestion=_TEXT, **proof
        )

    def _request(self) -> dict[str, object]:
        script = {"script": _TEXT} if "run" in self.tools else {}
        tool = {"type": "string", "enum": list(self.tools)}
        return _object(tool=tool, text=_TEXT, path=_TEXT, **{"from": _NUMBER, "to": _NUMBER}, **script)


def _object(**properties: object) -> dict[str, object]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _list_of(item: object) -> dict[str, object]:
    return {"type": "array", "items": item}


def _sketch(schema: Any) -> str:
    if schema["type"] == "object":
        fields = (f"{json.dumps(name)}:{_sketch(part)}" for name, part in schema["properties"].items())
        return "{" + ",".join(fields) + "}"
    if schema["type"] == "array":
        return f"[{_sketch(schema['items'])}]"
    if schema["type"] == "string":
        return json.dumps("|".join(schema.get("enum", [])))
    return "N" if schema["type"] == "integer" else "true|false"
