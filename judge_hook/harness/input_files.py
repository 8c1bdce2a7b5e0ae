"""Read the JSON Lines files that users give the harness. The first bad line stops the run."""

import io
import json
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from judge_hook.config.table import explain
from judge_hook.core.errors import JudgeError
from judge_hook.core.json_lines import MAX_LINE_CHARS, numbered_lines, without_conflicts

SomeRecord = TypeVar("SomeRecord", bound=BaseModel)


def read_objects(
    stream: "io.BufferedReader[Any] | io.BufferedRandom", name: str
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each line's object after its place, `name:line`. Raises JudgeError."""
    for number, line in numbered_lines(stream, errors="surrogateescape"):
        place = f"{name}:{number}"
        yield place, _parse(line, place)


def _parse(line: str, place: str) -> dict[str, Any]:
    if len(line) > MAX_LINE_CHARS:
        raise JudgeError(f"{place}: the line is longer than {MAX_LINE_CHARS >> 20} MB")
    try:
        line.encode()  # fails on the bytes that could not be decoded
        found = json.loads(line.rstrip(), object_pairs_hook=without_conflicts)
    except UnicodeError:
        raise JudgeError(f"{place}: the line is not UTF-8; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        problem = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise JudgeError(f"{place}: not valid JSON ({problem}); each line must hold one object") from None
    except RecursionError:
        raise JudgeError(f"{place}: the line is nested too deeply") from None
    except ValueError as error:
        raise JudgeError(f"{place}: {error}") from None
    if not isinstance(found, dict):
        raise JudgeError(f"{place}: each line must hold one JSON object")
    return found


def validated(kind: type[SomeRecord], values: dict[str, Any], place: str) -> SomeRecord:
    """Make a record of a line's values, or raise a JudgeError that names the line."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise JudgeError(f"{place}: {explain(error).replace('a table', 'an object')}") from None
