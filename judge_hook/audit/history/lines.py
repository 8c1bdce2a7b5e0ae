"""Tell what a line of the log is about without parsing it.

Judge writes each record's fields in one order and with no spaces, and JSON escapes the quotes
within a string. So text from a change or a model can never pass for one of these patterns.
"""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime
from typing import TypeVar

from pydantic import BaseModel, ValidationError

START = b'{"schema_version":1,"run_id":"'
OUTCOME = '"kind":"outcome"'
DECISION = ',"who":"'  # in an override, in a mark, and in an outcome that holds an override

_OUTCOME = OUTCOME.encode()
_HEAD = b'"head":"'
_REASONS = re.compile(rb'"reasons":\[((?:"(?:[^"\\]|\\.)*+",?)*+)\]')

Model = TypeVar("Model", bound=BaseModel)


def is_outcome(line: bytes) -> bool:
    """Whether the line is an outcome."""
    return _OUTCOME in line


def is_overridden(line: bytes) -> bool:
    """Whether an outcome's verdict comes from a person's override, and not from Judge."""
    return b'"override":{' in line


def field(line: bytes, name: str) -> str:
    """Return the first field of this name that holds a string, such as an id or a time; or else ""."""
    key = f'"{name}":"'.encode()
    start = line.find(key)
    if start < 0:
        return ""
    start += len(key)
    return line[start : line.find(b'"', start)].decode(errors="replace")


def ending_at(outcome_lines: Iterable[bytes], heads: Collection[str]) -> Iterator[bytes]:
    """Keep the outcomes whose head is one of these commits. This may run on every line of a log."""
    wanted = {head.encode() for head in heads}
    if not wanted:
        return
    length = len(min(wanted))  # a repository's ids are all as long
    for line in outcome_lines:
        start = line.find(_HEAD) + len(_HEAD)
        if line[start : start + length] in wanted:
            yield line


def time_of(line: bytes) -> datetime:
    """Return when the line was written. A line with no readable timestamp counts as very old."""
    try:
        time = datetime.fromisoformat(field(line, "timestamp"))
    except ValueError:
        time = datetime.min
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def has_reason(line: bytes, quoted_code: bytes) -> bool:
    """Whether an outcome has this reason code, which is given as `quoted` writes it."""
    reasons = _REASONS.search(line)
    return bool(reasons and quoted_code in reasons[1])


def quoted(text: str) -> str:
    """Encode a string as JSON, exactly as it appears in the log."""
    return json.dumps(text, ensure_ascii=False)


def parse(kind: type[Model], line: bytes) -> Model | None:
    """Parse a log line as the record type `kind`. Returns None if it is truncated, or of another type."""
    try:
        return kind.model_validate_json(line)
    except ValidationError:
        return None
