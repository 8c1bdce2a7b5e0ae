"""Find functions by their first line and their indentation.

No parser: this serves any formatted language at no import cost, and a miss only means less context.
"""

import re
from functools import cached_property
from posixpath import splitext
from typing import NamedTuple

_FAMILIES = (
    ".py .pyi",
    ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte",
    ".go",
    ".rs",
    ".java .kt .kts .scala",
    ".cs",
    ".rb",
    ".php",
    ".c .h .cc .cpp .cxx .hpp",
    ".swift",
    ".sh .bash",
    ".lua",
)
_SUFFIXES = {suffix: tuple(family.split()) for family in _FAMILIES for suffix in family.split()}
_LONGEST_LINE = 400
_LONGEST_SIGNATURE = 40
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
_NEEDS_KEYWORD = (".py", ".pyi", ".go", ".rs", ".rb", ".php", ".kt", ".kts", ".scala", ".swift", ".lua")


class Definition(NamedTuple):
    name: str
    is_type: bool
    first: int  # line numbers, from 1
    last: int


def family(path: str) -> tuple[str, ...]:
    """The suffixes of the files that can call into this one; none if it is not code."""
    return _SUFFIXES.get(splitext(path)[1].lower(), ())


def defined_name(path: str, line: str, following: str = "{") -> tuple[str, bool] | None:
    """The name that a line defines, and whether it is a type."""
    if len(text := line.strip()) > _LONGEST_LINE:
        return None
    if found := re.match(_KEYWORDED, text):
        return found["function"] or found["type"], bool(found["type"])
    if path.endswith(_NEEDS_KEYWORD) or text.endswith(";"):
        return None
    if found := re.match(_ASSIGNED, text):
        return found["assigned"], False
    if found := re.match(_BARE, text):
        opens_body = text.endswith("{") and text.count("(") == text.count(")")
        has_result_type = " " in text[: found.start("bare")]
        if opens_body or (has_result_type and (text.endswith(("(", ",")) or following.strip() == "{")):
            return found["bare"], False
    return None


class Outline:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
        self._found: dict[int, Definition | None] = {}

    @cached_property
    def _parents(self) -> list[int]:
        """For each line, the nearest one above that is indented less; 0 at the top level."""
        parents, opened = [0], [(-1, 0)]
        for number, line in enumerate(self.lines, 1):
            if (indent := _indent(line)) is not None:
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
            line, following = [*self.lines[number - 1 : number + 1], "", ""][:2]
            named = defined_name(self.path, line, following)
            self._found[number] = named and Definition(*named, number, self._end(number))
        return self._found[number]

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
        """From the name to the body, without layout."""
        text = ""
        for line in self.lines[definition.first - 1 : definition.first + _LONGEST_SIGNATURE]:
            text += re.split(r"\s(?:#|//)", line)[0]
            if text.count("(") <= text.count(")"):
                break
        return "".join(text.split()).replace(",)", ")").removesuffix("{")

    def _end(self, first: int) -> int:
        depth, last = _indent(self.lines[first - 1]) or 0, first
        for index in range(first, len(self.lines)):
            if (indent := _indent(self.lines[index])) is not None:
                if indent < depth or (indent == depth and not _continues(self.lines[index])):
                    break
                last = index + 1
        return last


def _indent(line: str) -> int | None:
    """None for a line that says nothing about nesting."""
    text = line.lstrip()
    return len(line) - len(text) if text and not line.startswith(("#", "//")) else None


def _continues(line: str) -> bool:
    text = line.strip()
    return text.startswith((")", "}", "]", "{", ">", "rescue")) or text in ("end", "where")
