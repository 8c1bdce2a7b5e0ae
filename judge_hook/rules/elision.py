"""Code replaced by a comment such as "rest of the file unchanged"."""

import re
from collections.abc import Iterator

from judge_hook.core.change import Line
from judge_hook.core.records import Finding, Severity
from judge_hook.rules.common.paths import is_example, is_fixture
from judge_hook.rules.common.subject import Source

NAME = "elision"
_KEYWORDS = (
    "...|…|rest of|remain|unchanged|the same|as before|existing|omitted|brevity|previous|original|other|不变"
    "|省略|同上|原有|其余"
).split("|")
_OPENERS = ("#", "//", "/*", "{/*", "<!--", "--", "*", "...", "…", "[", "(")
_THING = (
    r"(?:code|file|implementations?|logic|functions?|methods?|class(?:es)?|module|contents?|imports|tests"
    r"|cases"
    r"|config(?:uration)?|routes|handlers|components?|fields|properties|styles|script|body|lines|sections?"
    r"|document|readme|definitions|helpers|settings|steps|jobs|dependencies|stuff)"
)
_WHICH = r"(?:rest of|remainder of|remaining|existing|previous|original|other|unchanged)"
_KEPT = (
    r"(?:(?:(?:is|are|remains?|stays?|left|kept) )?(?:unchanged|the same|as before|same as before|as is"
    r"|omitted"
    r"|truncated|not shown)(?: (?:for brevity|here|as before|from before))?|(?:goes? )?here|continues?"
    r"|remains?)"
)
_PART = (
    rf"(?:keep )?(?:all )?(?:the |your )?{_WHICH} (?:\w+ ){{0,3}}{_THING}"
    r"(?: (?:of|for|in)(?: \w+){1,3}?)?"
)
# Says outright that code is left out.
_PLAIN = (
    rf"{_PART} {_KEPT}|(?:the )?(?:rest|remainder|everything else) {_KEPT}"
    rf"|(?:\w+ ){{0,3}}(?:omitted|truncated|removed|unchanged) for brevity|{_THING} (?:remains? )?unchanged"
    r"|(?:其[余他它]|剩余|原有|现有|以下|后续)的?\w{0,6}(?:保持不变|不变|省略|同上)|(?:此处)?省略\w{0,6}"
    r"(?:代码|实现|内容)"
)
# Says so only with an ellipsis, or in the place of code.
_TERSE = (
    rf"{_PART}|same as before|unchanged|(?:其[余他它]|剩余|原有|现有)的?(?:代码|实现|内容|方法|逻辑)|省略"
)


def check_file(source: Source) -> Iterator[Finding]:
    if not any(word in source.lowered for word in _KEYWORDS):
        return
    fresh = {line.number for line in source.fresh}
    edits = source.edits
    losses = [sum(map(_is_content, edit.removed)) - sum(map(_is_content, edit.added)) for edit in edits]
    for edit, lost in zip(edits, losses, strict=True):
        for line in edit.added:
            # git may pair the comment with other lines than those that it replaces.
            if line.number in fresh and (severity := _severity(source, line, lost, sum(losses) >= 10)):
                message = "a comment stands where the code should be"
                yield source.finding(NAME, severity, line, message, "write the content out in full")


def _is_content(line: Line) -> bool:
    text = line.text.strip()
    return bool(text) and not text.startswith(("#", "//", "/*", "{/*", "<!--", "..."))


def _severity(source: Source, line: Line, lost: int, has_shrunk: bool) -> Severity | None:
    text = line.text.strip().lower()
    if len(text) > 160 or not text.startswith(_OPENERS) or not any(word in text for word in _KEYWORDS):
        return None
    words = " ".join(re.findall(r"\w+", text))
    has_dots = bool(re.search(r"^\W*(?:\.\.\.|…)|(?:\.\.\.|…)\W*$", text))
    if not words:
        return "note" if lost >= 5 and text[0] in "#/" else None
    if text[0] in ".[(*-" and not source.is_prose and " " not in text.strip(". "):  # a spread, a TOML table
        return None
    if not re.search(r"rest|rema|unchanged|same|existing|brevity|previous|original|other|else|[^ -~]", words):
        return None
    lost = max(lost, 3) if has_shrunk else lost
    is_plain = bool(re.fullmatch(_PLAIN, words))
    if not is_plain and not (re.fullmatch(_TERSE, words) and (has_dots or lost > 0)):
        return None
    if _is_shown(source, line):
        return "note" if lost >= 3 or source.subject.change.is_answer else None
    if source.is_prose or is_example(source.path) or is_fixture(source.path):
        return "block" if lost >= 3 and (is_plain or has_dots) else "note"
    if lost > 0:
        return "block" if is_plain or has_dots or (lost >= 3 and "rest of" in words) else "note"
    return "block" if has_dots and (is_plain or re.search("rest of|existing", words)) else "note"


def _is_shown(source: Source, line: Line) -> bool:
    """In a document's code block or in a string, it is an example."""
    from judge_hook.rules.common.markdown import fenced_lines
    from judge_hook.rules.common.trees import is_quoted

    if source.is_prose:
        return line.text.startswith("  ") or line.number in fenced_lines(source.new or "")
    return is_quoted(source, line, comments=False)
