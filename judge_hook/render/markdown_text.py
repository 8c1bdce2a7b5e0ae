"""Escape text for GitHub's Markdown, so that it makes no markup, link or @-mention."""

import re

from judge_hook.core.text import one_line, printable, shorten

# The first group holds the marks that a backslash escapes; the others need a character reference.
_MARKUP = re.compile(r"([*\[\]~]|(?<![a-zA-Z0-9])_|_(?![a-zA-Z0-9]))|[\\`<>&|$]")
# Where GitHub would see a mention, a reference, a link or an emoji; a zero-width space breaks each.
_LIVE = re.compile(r"(?<=[@#:])(?=\S)|(?<=www)(?=\.)|(?<=gh)(?=-\d)", re.I)
_CODE_SPAN = re.compile(r"(?<!\S)`([^`]+)`(?!`)")


def plain(text: str, limit: int = 600) -> str:
    """Escape text as one line with no markup.

    Do not put the result at the start of a line, where more characters have a meaning.
    """
    line = printable(one_line(text, limit))
    return "&#8203;".join(_MARKUP.sub(_escaped, piece) for piece in _LIVE.split(line))


def code(text: str, limit: int = 300) -> str:
    """Write a code span. It is not for a table, where a bar would end it."""
    line = printable(shorten(text, limit)).strip() or " "
    fence = _fence(line, 1)
    return f"{fence} {line} {fence}" if "`" in line else f"{fence}{line}{fence}"


def prose(text: str, limit: int = 600) -> str:
    """Write one line as `plain` does, but show what stands in backticks as code."""
    written = []
    for index, piece in enumerate(_CODE_SPAN.split(one_line(text, limit))):
        is_code = index % 2 == 1
        written.append(code(piece, limit) if is_code else _with_outer_spaces(piece, limit))
    return "".join(written)


def code_block(text: str) -> str:
    """Write a fenced block that no line of the text can close."""
    lines = "\n".join(map(printable, text.splitlines()))
    fence = _fence(lines, 3)
    return f"{fence}\n{lines}\n{fence}"


def _escaped(mark: re.Match[str]) -> str:
    """Escape one Markdown character, with a backslash or as a character reference.

    A backslash reads better unrendered, but tables and code spans do not heed it.
    """
    return f"\\{mark[0]}" if mark[1] else f"&#{ord(mark[0])};"


def _with_outer_spaces(text: str, limit: int) -> str:
    before = " " if text.startswith(" ") else ""
    after = " " if text.lstrip().endswith(" ") else ""
    return before + plain(text, limit) + after


def _fence(text: str, shortest: int) -> str:
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(shortest, longest_run + 1)
