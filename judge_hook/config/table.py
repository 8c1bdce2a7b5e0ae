"""Strict TOML tables, with errors that a person can act on."""

import re
import tomllib
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from judge_hook.core.errors import JudgeError
from judge_hook.core.text import LOST_BYTE, decode, decode_exactly


class Table(BaseModel):
    model_config = ConfigDict(defer_build=True, frozen=True, strict=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in values if isinstance(values, dict) else ():
            if key not in known:
                raise ValueError(f"unknown key {key!r}; did you mean {nearest(key, known)!r}?")
        return values


def nearest(word: str, known: list[str]) -> str:
    from difflib import SequenceMatcher

    def likeness(candidate: str) -> float:
        matcher = SequenceMatcher(None, word.lower(), candidate)
        return matcher.ratio() + matcher.quick_ratio()  # the second forgives swapped letters

    return max(known, key=likeness)


def parse_toml(data: bytes, source: str) -> dict[str, Any]:
    """Read a TOML file. Only its comments may be in another encoding."""
    try:
        values = tomllib.loads(decode(data))
    except tomllib.TOMLDecodeError as error:
        decode_exactly(data, source)  # the likelier cause
        hint = _lookalike_hint(decode(data), str(error))
        raise JudgeError(f"{source} is not valid TOML: {error}{hint}") from None
    if LOST_BYTE in str(values):
        decode_exactly(data, source)
    return values


def _lookalike_hint(text: str, error: str) -> str:
    """Name the character at an error's place, if it may only look like TOML's space or quote."""
    place = re.search(r"at line (\d+), column (\d+)", error)
    if not place:
        return ""
    line, column = map(int, place.groups())
    character = text.split("\n")[line - 1][column - 1 : column]
    if character.isascii():
        return ""
    from unicodedata import name

    return f"; there is a {name(character, 'special character').lower()} there"


SomeTable = TypeVar("SomeTable", bound=Table)


def validate(table: type[SomeTable], values: dict[str, Any], source: str) -> SomeTable:
    try:
        return table.model_validate(values)
    except ValidationError as error:
        raise JudgeError(f"{source}: {explain(error)}") from None


def explain(error: ValidationError) -> str:
    """The first problem, as `key: what is wrong`."""
    problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if problem["type"] == "model_type":
        message = "should be a table"
    if problem["type"] == "list_type" and isinstance(problem["input"], dict):
        message = "should be a list; a list of tables is written with double brackets"
    key = ".".join(str(part) for part in problem["loc"] if part != "[key]")
    return f"{key}: {message}" if key else message
