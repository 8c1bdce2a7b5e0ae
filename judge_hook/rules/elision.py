"""Find code that was replaced by a comment such as "rest of the file unchanged"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from judge_hook.core.change import Line
from judge_hook.core.records import Finding, Severity
from judge_hook.rules.common.paths import is_example, is_fixture
from judge_hook.rules.common.subject import Source, excuse_hint

NAME = "elision"
_SOME_LINES = 3
_MANY_LINES = 10
_LONGEST_COMMENT = 160
_KEYWORDS = (
    "...|…|rest of|remain|unchanged|the same|as before|existing|omitted|brevity|previous|original|other|不变"
    "|省略|同上|原有|其余"
).split("|")
_COMMENT_OPENERS = ("#", "//", "/*", "{/*", "<!--", "...", "…", "* ", "*/", "-- ")
_OTHER_OPENERS = ("--", "*", "[", "(")
# A doc comment, a comment inside a comment, or a comment's text indented as a listing.
_EXAMPLE = r"///|//!|/\*\*|\* |#'|(?://|#+|--)\s++(?://|#|/\*|--)|(?://|#)(?: {3}|\t)"

# Words for a part of the source, and words that may also mean data while the program runs.
_SOURCE_PART = (
    r"code|file|implementations?|logic|functions?|methods?|class(?:es)?|module|imports|tests|handlers"
    r"|components?|script|document|readme|definitions|helpers|stuff"
)
_DATA_PART = (
    r"contents?|cases|config(?:uration)?|routes|fields|properties|styles|body|lines|sections?|settings"
    r"|steps|jobs|dependencies"
)
_THING = f"(?:{_SOURCE_PART}|{_DATA_PART})"
_WHICH = r"(?:rest of|remainder of|remaining|existing|previous|original|other|unchanged)"
_KEPT = (
    r"(?:(?:(?:is|are|remains?|stays?|left|kept) )?"
    r"(?:unchanged|the same|as before|same as before|as is|omitted|truncated|not shown)"
    r"(?: (?:for brevity|here|as before|from before))?|(?:goes? )?here|continues?|remains?)"
)
_PART = (
    rf"(?:keep )?(?:all )?(?:the |your )?{_WHICH} (?:\w+ ){{0,3}}{_THING}"
    r"(?: (?:of|for|in)(?: \w+){1,3}?)?"
)
# Says outright that code is left out.
_PLAIN = (
    rf"{_PART} {_KEPT}|(?:the )?(?:rest|remainder|everything else) {_KEPT}"
    rf"|(?:\w+ ){{0,3}}(?:omitted|truncated|removed|unchanged) for brevity|{_THING} (?:remains? )?unchanged"
    r"|(?:其[余他它]|剩余|原有|现有|以下|后续)的?\w{0,6}(?:保持不变|不变|省略|同上)"
    r"|(?:此处)?省略\w{0,6}(?:代码|实现|内容)"
)
# Says so only with an ellipsis, or in the place of code.
_TERSE = (
    rf"{_PART}|same as before|unchanged|(?:其[余他它]|剩余|原有|现有)的?(?:代码|实现|内容|方法|逻辑)|省略"
)


class _Remark(NamedTuple):
    """A comment that may stand for code."""

    words: str  # in lower case, with single spaces and no punctuation
    has_ellipsis: bool
    is_plain: bool


class _Loss(NamedTuple):
    """How many more lines of code were removed than added."""

    here: int  # in the run of changed lines that holds the comment
    in_file: int


def check_file(source: Source) -> Iterator[Finding]:
    """Report comments that stand in for code: a block where code was lost, a note where none was."""
    if not any(word in source.lowered for word in _KEYWORDS):
        return
    fresh = {line.number for line in source.fresh}
    losses = [_count_code(source, edit.removed) - _count_code(source, edit.added) for edit in source.edits]
    in_file = sum(losses)
    for edit, here in zip(source.edits, losses, strict=True):
        for line in edit.added:
            severity = _severity(source, line, _Loss(here, in_file)) if line.number in fresh else None
            if severity:
                message = "a comment stands where the code should be"
                fix = "write the content out in full"
                yield source.finding(NAME, severity, line, message, fix, excuse_hint(NAME))


def _count_code(source: Source, lines: list[Line]) -> int:
    """Count the lines that are neither empty nor comments."""
    comments = ("<!--", "...") if source.is_prose else _COMMENT_OPENERS
    texts = (line.text.strip() for line in lines)
    return sum(1 for text in texts if text not in ("", "*") and not text.startswith(comments))


def _severity(source: Source, line: Line, loss: _Loss) -> Severity | None:
    remark = _remark_in(line.text, source.is_prose)
    if not remark:
        return None
    if not remark.words:  # a comment that is only an ellipsis
        return "note" if loss.here >= 5 else None
    # git may pair the comment with other lines than those that it replaces.
    lost = max(loss.here, _SOME_LINES) if loss.in_file >= _MANY_LINES else loss.here
    if not (remark.is_plain or remark.has_ellipsis or lost > 0):
        return None
    if _is_in_example(source, line):
        return "note" if lost >= _SOME_LINES or source.subject.change.is_answer else None
    return "block" if _replaces_code(source, line, remark, lost) else "note"


def _remark_in(text: str, is_prose: bool) -> _Remark | None:
    """Read a line as a comment that stands for code, or return None if it is no such comment."""
    text = text.strip().lower()
    if len(text) > _LONGEST_COMMENT or not text.startswith(_COMMENT_OPENERS + _OTHER_OPENERS):
        return None
    if not any(word in text for word in _KEYWORDS):
        return None
    words = " ".join(re.findall(r"\w+", text))
    if not words:
        return _Remark("", True, False) if text[0] in "#/" else None
    if text[0] in ".[(*-" and not is_prose and " " not in text.strip(". "):  # a spread, a TOML table
        return None
    # The patterns are slow to compile, and most comments have none of these words.
    if not re.search(r"rest|rema|unchanged|same|existing|brevity|previous|original|other|else|[^ -~]", words):
        return None
    is_plain = bool(re.fullmatch(_PLAIN, words))
    if not is_plain and not re.fullmatch(_TERSE, words):
        return None
    has_ellipsis = bool(re.search(r"^\W*(?:\.\.\.|…)|(?:\.\.\.|…)\W*$", text))
    return _Remark(words, has_ellipsis, is_plain)


def _replaces_code(source: Source, line: Line, remark: _Remark, lost: int) -> bool:
    """Say whether the comment certainly stands for the lost lines, and does not just describe a change."""
    if source.is_prose or is_example(source.path) or is_fixture(source.path):
        return lost >= _SOME_LINES and (remark.is_plain or remark.has_ellipsis)
    if remark.has_ellipsis or "brevity" in remark.words:
        return lost > 0
    if lost < _SOME_LINES or not (remark.is_plain or "rest of" in remark.words):
        return False
    # "Other fields stay the same" and a comment just above new code may simply be true.
    speaks_of_data = re.search(rf"\b(?:{_DATA_PART})\b|字段|属性|配置", remark.words)
    return lost >= _MANY_LINES or not (speaks_of_data or _introduces_code(source, line))


def _introduces_code(source: Source, line: Line) -> bool:
    """Say whether the next line is code at the comment's own indentation."""
    following = source.line_text(line.number + 1)
    indentation = line.text[: len(line.text) - len(line.text.lstrip())]
    return bool(re.match(rf"{indentation}(?!end\b)\w", following))


def _is_in_example(source: Source, line: Line) -> bool:
    """Say whether the line is in a document's code block, in a string, or in a comment's listing."""
    from judge_hook.rules.common.markdown import fenced_lines
    from judge_hook.rules.common.trees import is_quoted

    if source.is_prose:
        return line.text.startswith("  ") or line.number in fenced_lines(source.new or "")
    if re.match(_EXAMPLE, line.text.lstrip()) or is_quoted(source, line, comments=False):
        return True
    # Inside a block comment, the line above is part of the same comment.
    above = Line(" ", line.number - 1, source.line_text(line.number - 1))
    is_continued = above.text.strip() and not above.text.lstrip().startswith(("#", "//"))
    return bool(
        is_continued and "*/" not in above.text and is_quoted(source, above) and is_quoted(source, line)
    )
