"""JSON Lines, read a line at a time, with errors that name the line."""

import io
import json
from collections.abc import Iterator
from typing import IO, Any, TypeVar

from pydantic import BaseModel, ValidationError

from judge_hook.config.table import explain
from judge_hook.core.change import MAX_FILE_BYTES
from judge_hook.core.errors import JudgeError
from judge_hook.core.text import UTF8, encoding_of

Model = TypeVar("Model", bound=BaseModel)


def read_objects(stream: IO[bytes], name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object after its place, `name:line`. The stream is read from its start and stays open."""
    stream.seek(0)
    encoding = encoding_of(stream.read(4))
    stream.seek(0)
    errors = "surrogateescape" if encoding == UTF8 else "replace"
    text = io.TextIOWrapper(stream, encoding, errors)
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_FILE_BYTES + 1), ""), 1):
            if len(line) > MAX_FILE_BYTES:
                raise JudgeError(f"{name}:{number}: the line is longer than {MAX_FILE_BYTES >> 20} MB")
            if (line := line.lstrip("\ufeff")).strip():  # joined files have a mark at each seam
                yield f"{name}:{number}", _parse(line.rstrip(), f"{name}:{number}")
    finally:
        if not stream.closed:
            text.detach()


def _parse(line: str, place: str) -> dict[str, Any]:
    try:
        found = json.loads(line.encode().decode(), object_pairs_hook=_without_repeats)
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


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise ValueError(f"the key {key!r} is given twice")
    return found


def validated(model: type[Model], values: dict[str, Any], place: str) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise JudgeError(f"{place}: {explain(error).replace('a table', 'an object')}") from None
