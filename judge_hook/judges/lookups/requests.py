"""Validate a judge's look-up request. A bad one gets an error that the judge can act on."""

import posixpath
from collections.abc import Collection, Sequence
from typing import NamedTuple

from judge_hook.core.text import encodable, shorten
from judge_hook.judges.chunks import Excerpt
from judge_hook.judges.reply import MAX_SCRIPT_CHARS

_MAX_FIELD_CHARS = 500
_NEEDED_FIELD = {"read": "path", "read_base": "path", "search": "text", "definition": "text", "run": "script"}


class BadRequest(Exception):
    """A request that cannot be answered. The message goes to the judge."""


class Request(NamedTuple):
    """What a judge asked for. A field that it left out is empty, or 0."""

    tool: str
    path: str = ""
    first: int = 0
    last: int = 0
    text: str = ""
    script: str = ""

    @property
    def subject(self) -> str:
        """What is asked about, for the log and the progress line."""
        if self.tool == "run":
            return self.script
        if self.text and self.tool in ("search", "definition"):
            return f"{self.text} in {self.path}" if self.path else self.text
        if self.first or self.last:
            return f"{self.path}:{self.first or 1}-{self.last or 'end'}"
        return self.path or "."


class Found(NamedTuple):
    """The lines that answer a request, and a remark on what they leave out."""

    excerpts: Sequence[Excerpt] = ()
    remark: str = ""


def checked_request(listed: object, tools: Collection[str]) -> Request:
    """Check one entry of a reply's `requests`. Raises BadRequest."""
    if not tools:
        raise BadRequest("nothing can be looked up here; decide on what you were shown")
    if not isinstance(listed, dict):
        raise BadRequest('a request is an object, such as {"tool": "read", "path": "a.py"}')
    tool = _text(listed, "tool").strip().lower()
    if tool not in tools:
        raise BadRequest(f"there is no tool {shorten(tool, 40)!r} here; use one of: {', '.join(tools)}")
    request = Request(
        tool=tool,
        path=_path(_text(listed, "path")),
        first=_line_number(listed, "from"),
        last=_line_number(listed, "to"),
        text=_text(listed, "text"),
        script=_text(listed, "script", MAX_SCRIPT_CHARS).strip(),
    )
    needed = _NEEDED_FIELD.get(tool)
    if needed and not getattr(request, needed).strip():
        raise BadRequest(f"{tool} needs `{needed}`")
    return request


def _text(fields: dict[str, object], name: str, limit: int = _MAX_FIELD_CHARS) -> str:
    value = fields.get(name)
    if value is None:
        return ""
    if not isinstance(value, str) or "\0" in value:
        raise BadRequest(f"`{name}` must be text")
    if len(value) > limit:
        raise BadRequest(f"`{name}` is longer than {limit:,} characters")
    return encodable(value)


def _path(given: str) -> str:
    """Normalise a requested path to git's form, so that `exclude` sees the file that would be read."""
    path = posixpath.normpath(given.strip())
    if path.startswith(("/", "../")) or path == ".." or "\n" in path or "\r" in path:
        raise BadRequest("`path` must lie inside the repository, and start from its root")
    return "" if path == "." else path


def _line_number(fields: dict[str, object], name: str) -> int:
    value = fields.get(name) or 0
    if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 10:
        return int(value)
    if isinstance(value, bool) or not isinstance(value, int) or value < 0:
        raise BadRequest(f"`{name}` must be a line number")
    return value
