"""Find functions by their first line and their indentation.

No parser: this serves any formatted language at no import cost, and a miss only means less context.
"""

import re
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from judge_hook.core.languages import JAVASCRIPT, language_of, suffixes_of

# Languages whose files can call into each other.
_FAMILIES = (
    ("python",),
    (*JAVASCRIPT, "vue", "svelte"),
    ("go",),
    ("rust",),
    ("java", "kotlin", "scala"),
    ("c_sharp",),
    ("ruby",),
    ("php",),
    ("c", "cpp"),
    ("swift",),
    ("bash", "shell"),
    ("lua",),
)
_NEEDS_KEYWORD = ("python", "go", "rust", "ruby", "php", "kotlin", "scala", "swift", "lua")
_OUTDENTS_LABELS = ("go", "c", "cpp", "c_sharp")  # as in `retry:` and `public:`
_COMMENT = r"\s*(?:#(?![\[!]|\s*(?:include|define|if|endif|else|undef|pragma)\b)|//|/\*|\*(?:\s|/|$)|-- )"
_LONGEST_LINE = 400
LONGEST_SIGNATURE = 40
_MODIFIERS = r"(?:[a-z]+(?:\([a-z ]+\))? ){0,4}?"
_KEYWORDED = (
    rf"{_MODIFIERS}(?:(?:def|fn|func|fun|function\*?|sub) +"
    r"(?:\([^)]*\) *|<[^>]*> *|\w+[.:])?(?P<function>[\w$]+)"
    r"|(?:class|struct|enum|trait|interface|type) +(?P<type>_*[A-Z]\w*))"
)
_ASSIGNED = (
    r"(?:[a-z]+ ){0,2}(?:\w+\.)*(?P<assigned>[\w$]+)(?:: [^=]+)? ?[=:] (?:async )?"
    r"(?:function\b|(?:[(<].*|[\w$]+ )=> *[{(]?$)"
)
_BARE = (
    r"(?!(?:if|for|foreach|while|switch|catch|return|else|do|new|throw|await|using|lock|case|yield)\b)"
    r"(?:\w[\w<>\[\],.?*&:]* +){0,6}[*&#]?(?:\w+::)*(?P<bare>[\w$]+)(?:<[^(]*>)? ?"
    r"\((?![\"'`])(?!.*(?:=>|function\b))"
)


_language_of = lru_cache(maxsize=1024)(language_of)  # asked for every line


class Named(NamedTuple):
    """The name that a line defines."""

    name: str
    is_type: bool = False


class Definition(NamedTuple):
    """A function or a type, and its lines, counted from 1."""

    name: str
    is_type: bool
    first: int
    last: int


def family(path: str) -> tuple[str, ...]:
    """The suffixes of the files that can call into this one; none if it is not code."""
    return _suffixes_of_family(_language_of(path))


@cache
def _suffixes_of_family(language: str) -> tuple[str, ...]:
    return next((suffixes_of(*languages) for languages in _FAMILIES if language in languages), ())


def code_suffixes() -> tuple[str, ...]:
    """The suffixes of source files in any language."""
    return suffixes_of(*(language for languages in _FAMILIES for language in languages))


def is_comment(line: str) -> bool:
    """Whether a line is only a comment, in any of the usual notations."""
    return bool(re.match(_COMMENT, line))


def defined_name(path: str, line: str, following: str = "{") -> Named | None:
    """The function or type that a line defines, if any. `following` is the next line."""
    text = line.strip()
    if len(text) > _LONGEST_LINE:
        return None
    if found := re.match(_KEYWORDED, text):
        return Named(found["function"] or found["type"], is_type=bool(found["type"]))
    if _language_of(path) in _NEEDS_KEYWORD or text.endswith(";"):
        return None
    if found := re.match(_ASSIGNED, text):
        return Named(found["assigned"])
    found = re.match(_BARE, text)
    if not found:
        return None
    opens_body = text.endswith("{") and text.count("(") == text.count(")")
    has_result_type = " " in text[: found.start("bare")]
    goes_on = text.endswith(("(", ",")) or following.strip() == "{"
    return Named(found["bare"]) if opens_body or (has_result_type and goes_on) else None


class Outline:
    """A file's lines, and the functions and types among them."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
        self._has_labels = _language_of(path) in _OUTDENTS_LABELS
        self._found: dict[int, Definition | None] = {}

    @cached_property
    def _parents(self) -> list[int]:
        """For each line, the nearest one above that is indented less; 0 at the top level."""
        parents, opened = [0], [(-1, 0)]
        for number, line in enumerate(self.lines, 1):
            if (indent := self._indent(line)) is not None:
                closing = _continues(line)
                while opened[-1][0] >= indent + closing:
                    opened.pop()
                parents.append(opened[-1][1])
                if not closing:
                    opened.append((indent, number))
            else:
                parents.append(parents[-1])
        return parents

    def at(self, number: int) -> Definition | None:
        """The definition that starts on this line."""
        if number not in self._found:
            named = defined_name(self.path, self._line(number), self._line(number + 1))
            self._found[number] = named and Definition(*named, number, self.end_of_block(number))
        return self._found[number]

    def _line(self, number: int) -> str:
        return self.lines[number - 1] if 1 <= number <= len(self.lines) else ""

    def around(self, number: int) -> list[Definition]:
        """The definitions that hold this line, the innermost first."""
        found = []
        number = min(number, len(self.lines))
        while number > 0:
            if definition := self.at(number):
                found.append(definition)
            number = self._parents[number]
        return found

    def signature(self, definition: Definition) -> str:
        """A definition's text up to its body, without layout."""
        text = ""
        for line in self.lines[definition.first - 1 : definition.first + LONGEST_SIGNATURE]:
            text += re.split(r"\s(?:#|//)", line)[0]
            if text.count("(") <= text.count(")"):
                break
        return "".join(text.split()).replace(",)", ")").removesuffix("{")

    def end_of_block(self, first: int) -> int:
        """The last line of the block that a line opens, by indentation."""
        depth, last = self._indent(self.lines[first - 1]) or 0, first
        for index in range(first, len(self.lines)):
            if (indent := self._indent(self.lines[index])) is not None:
                if indent < depth or (indent == depth and not _continues(self.lines[index])):
                    break
                last = index + 1
        return last

    def _indent(self, line: str) -> int | None:
        """A line's indentation, or None if that says nothing: it is blank, a comment or a label."""
        text = line.lstrip()
        if not text or line.startswith(("#", "//")):
            return None
        if self._has_labels and text.endswith(":") and text[:-1].isidentifier():
            return None
        return len(line) - len(text)


def _continues(line: str) -> bool:
    """Whether a line belongs to the block above it, although it is not indented."""
    text = line.strip()
    return text.startswith((")", "}", "]", "{", ">", "rescue")) or text in ("end", "where")
