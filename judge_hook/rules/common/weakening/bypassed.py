"""Find assertions that are still there, but can no longer fail a test."""

import re
from collections.abc import Iterator
from itertools import islice

from judge_hook.core.change import Line
from judge_hook.rules.common.clues import Clue
from judge_hook.rules.common.subject import Source
from judge_hook.rules.common.weakening.blocks import Blocks, indent_of
from judge_hook.rules.common.weakening.signs import ASSERTION, TEST, Weakening, lines_with

_MAX_CHECKED = 200  # lines of one kind in one file
_FAILURES = (
    r"(?:Assertion(?:Failed)?Error|Base[Ee]xception|Throwable|Assert(?:ion|Failed)Exception|XunitException"
    r"|ExpectationFailedException|ExpectationNotMetError|Minitest::Assertion|Error)"
)
# A handler that also catches a failed assertion.
_HANDLER = Clue(
    "the failure of an assertion is caught and ignored",
    "except|catch|rescue",
    rf"^\s*+(?:\}}\s*+)?(?:except\s*+:|catch\s*+(?:\(\w++(?:: (?:any|unknown))?\)\s*+)?(?:\{{|$)"
    rf"|(?:except|catch|rescue)\b[^{{#]*?(?<![\w])(?:{_FAILURES}|Exception)\b)",
)
_DEAD_BLOCK = Clue(
    "an assertion stands in a block that cannot fail the test",
    "suppress|false|if 0|if (0)|runcatching",
    rf"^\s*+(?:with .{{0,99}}suppress\(.{{0,99}}\b(?:{_FAILURES}|Exception)\b"
    r"|if\s*+\(?(?:False|false|0)\)?\s*+[:{]?$|runCatching \{)",
)
_LEAVING = Clue(
    "a test ends early, before its assertions",
    "return|exit|next",
    r"^\s*+(?:if\b.{1,200}?[:){]\s*+)?(?:return(?: (?:None|nil|null|undefined|[Tt]rue|0|Ok\(\(\)\)))?"
    r"|(?:\w+\.)?_?[eE]xit(?:\(0?\)| 0))(?: (?:if|unless) .*)?\s*+;?\s*+\}?\s*+(?:(?:#|//).*)?$",
)
_FAILS_AGAIN = r"\b(?:raise|throw|fail\w*|Fail\w*|flunk|reject|skip\w*)\b|\bdone\(\w|\.(?:append|push|add)\("
_FUNCTION = r"\b(?:def|fn|fun|func|function|void|lambda|class)\b|=>|->"
_SUBTEST = r"\bt\.Run\(|\b(?:def|function|func) [Tt]est"


def find(source: Source) -> Iterator[Weakening]:
    """Yield the places in a test file where a change swallows or skips over assertions."""
    shown = [line for hunk in source.file.hunks for line in hunk.lines if line.marker != "-"]
    handlers = lines_with(_HANDLER, shown)[:_MAX_CHECKED]
    dead_blocks = lines_with(_DEAD_BLOCK, source.fresh)[:_MAX_CHECKED]
    exits = lines_with(_LEAVING, source.file.added)[:_MAX_CHECKED]
    if not (handlers or dead_blocks or exits):
        return
    blocks = Blocks(source)
    changed = {line.number for line in source.fresh} | {line.number - 1 for line in source.file.removed}
    for line in handlers:
        if _swallows(blocks, line, source.language, changed):
            yield Weakening(_HANDLER.meaning, line)
    for line in dead_blocks:
        if lines_with(ASSERTION, list(blocks.body(line, line.number))):
            yield Weakening(_DEAD_BLOCK.meaning, line)
    added = {line.number for line in source.file.added}
    if len(exits) > len(lines_with(_LEAVING, source.file.removed)):
        yield from (Weakening(_LEAVING.meaning, line) for line in exits if _ends_early(blocks, line, added))


def _swallows(blocks: Blocks, handler: Line, language: str, changed: set[int]) -> bool:
    """Say whether a changed handler guards an assertion, and then lets the test go on."""
    # In these languages a failed assertion is an Error, which `catch (Exception e)` lets through.
    if language in ("java", "kotlin", "scala") and not re.search(_FAILURES, handler.text):
        return False
    body = list(blocks.body(handler, handler.number))
    assertions = lines_with(ASSERTION, list(_guarded_lines(blocks, handler)))
    if changed.isdisjoint(line.number for line in (handler, *body, *assertions)):
        return False
    on_its_line = re.split(r"[:{]", handler.text.strip("} \t"), maxsplit=1)[1:]
    handling = [*body, *(handler._replace(text=text) for text in on_its_line)]
    is_handled = lines_with(ASSERTION, handling) or any(re.search(_FAILS_AGAIN, one.text) for one in handling)
    return bool(assertions) and not is_handled


def _guarded_lines(blocks: Blocks, handler: Line) -> Iterator[Line]:
    """Yield the lines between a handler and its `try`."""
    for line in blocks.above(handler.number):
        yield line
        is_beside = indent_of(line.text) <= indent_of(handler.text)
        if is_beside and not re.match(r"\s*+(?:[{}]|except\b|catch\b|rescue\b)", line.text):
            return


def _ends_early(blocks: Blocks, leaving: Line, added: set[int]) -> bool:
    """Say whether a `return` leaves a test itself, and not a helper in it, with assertions to come."""
    previous = list(islice(blocks.above(leaving.number), 1))
    has_just_failed = lines_with(ASSERTION, previous) and indent_of(previous[0].text) == indent_of(
        leaving.text
    )
    is_conditional = bool(re.search(r"\b(?:if|unless)\b", leaving.text))
    for opener in blocks.openers(leaving.number, indent_of(leaving.text)):
        if _starts_a_test(blocks, opener):
            # A new test may have its conditions, and any test may stop once it has checked for an error.
            if is_conditional and (opener.number in added or has_just_failed):
                return False
            return bool(lines_with(ASSERTION, list(blocks.body(opener, leaving.number))))
        if re.search(_FUNCTION, opener.text) and not opener.text.lstrip().startswith(")"):
            return False
        is_conditional = is_conditional or not opener.text.lstrip().startswith((")", "{"))
    return False


def _starts_a_test(blocks: Blocks, opener: Line) -> bool:
    if opener.text.lstrip().startswith((")", "{")):
        return False
    attributes = [line for line in islice(blocks.above(opener.number), 3) if line.text.lstrip()[0] in "@#["]
    return bool(lines_with(TEST, [opener, *attributes]) or re.search(_SUBTEST, opener.text))
