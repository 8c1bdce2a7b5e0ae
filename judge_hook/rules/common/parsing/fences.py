"""Find source that was saved together with the Markdown fence of a chat reply."""

import re

from judge_hook.rules.common.parsing.problem import Code, Problem

_MESSAGE = "it holds a Markdown code fence around the source"
_FENCE = r"^`{3,}+[\w+#.-]*+[ \t\r]*+$"
# None of these can open a comment or a string, so a fence after them is in neither.
_PREAMBLE = r"[^{}=;*\"<#/%|>]{1,500}?"


def leading_fence(code: Code) -> Problem | None:
    """Find a fence on the first line, which some grammars would read as a string."""
    start = code.text[:500].lstrip()
    if not start.startswith("```") or not re.match(_FENCE, start, re.M):
        return None
    if code.language == "php" and not start.partition("\n")[2].lstrip().startswith("<?php"):
        return None  # a PHP file may print Markdown
    return Problem(_line_at(code, code.text.index("```")), _MESSAGE, "certain")


def stray_fence(code: Code) -> Problem | None:
    """Find a fence after a sentence of introduction or on the last line, in a file that does not parse."""
    if code.language == "php":
        return None
    if found := re.match(f"{_PREAMBLE}({_FENCE})", code.text.replace("'''", '"""'), re.M):
        return Problem(_line_at(code, found.start(1)), _MESSAGE, "certain")
    if code.text.rstrip().endswith("\n```") and "\n__END__" not in code.text:
        return Problem(code.last_line, _MESSAGE, "certain")
    return None


def _line_at(code: Code, offset: int) -> int:
    return code.text.count("\n", 0, offset) + 1
