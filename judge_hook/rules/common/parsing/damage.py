"""Find damage that no version or dialect of a language allows: a block that never closes."""

import re
import time
from collections import Counter
from typing import NamedTuple

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Error, Literal, Other, is_token_subtype

from judge_hook.rules.common.parsing.problem import Code, Problem
from judge_hook.rules.common.trees import count_tokens, error_line, parse

_LEXERS = {"c_sharp": "csharp", "tsx": "typescript"}  # where Pygments' name is not Judge's
_LEXER_SECONDS = 5
_CONDITIONAL_TEXT = r"(?m)^[ \t/*]*+#[ \t]?if(?:n?def)?[ \t]++[!(A-Z_tf]"
_DEEPEST_CUT = 10  # open Ruby blocks


class _Lexed(NamedTuple):
    characters: Counter[str]
    has_errors: bool


def damage_in(code: Code) -> Problem | None:
    """Return a certain problem if the file, which its grammar rejects, leaves a block open."""
    if pair := _unbalanced_pair(code):
        message = f"its `{pair[0]}` and `{pair[1]}` do not pair up, as when a file is cut off"
        line = error_line(parse(code.language, code.text)) or code.last_line
        return Problem(line, message, "certain")
    if code.language == "ruby" and _is_cut_off_ruby(code):
        return Problem(code.last_line, "it ends inside a block", "certain")
    return None


def _unbalanced_pair(code: Code) -> str | None:
    """Find brackets that three separate readings all count as unbalanced, in the same direction.

    The characters themselves are fooled by strings, the grammar by syntax that it does not
    know, and Pygments' lexer by rare literals. A valid file would have to fool all three.
    """
    characters = Counter({bracket: code.text.count(bracket) for bracket in "{}()[]"})
    pairs = [pair for pair in _pairs_that_must_balance(code) if _surplus(characters, pair)]
    if not pairs:
        return None
    lexed = _lex(code)
    readings = (characters, count_tokens(parse(code.language, code.text)), lexed.characters)
    for pair in pairs:
        surpluses = {_surplus(counts, pair) for counts in readings}
        have_same_sign = min(surpluses) > 0 or max(surpluses) < 0
        # A lexer that met text which it cannot read may have lost its place, so it needs exact support.
        if len(surpluses) == 1 or (have_same_sign and not lexed.has_errors):
            return pair
    return None


def _pairs_that_must_balance(code: Code) -> tuple[str, ...]:
    if code.language != "python" and re.search(_CONDITIONAL_TEXT, code.text):
        return ()  # each branch of a preprocessor's `#if` may open the same block
    may_hold_jsx = code.language in ("javascript", "tsx") and ("</" in code.text or "/>" in code.text)
    if may_hold_jsx or code.language == "bash":
        return ("{}",)  # `1)` is valid as an element's text, and as a pattern of `case`
    return ("{}", "()", "[]")


def _surplus(counts: Counter[str], pair: str) -> int:
    opening, closing = pair[0], pair[1]
    return counts[opening] - counts[closing]


def _lex(code: Code) -> _Lexed:
    """Count the characters outside comments and literals. Counts nothing if that takes too long."""
    lexer = get_lexer_by_name(_LEXERS.get(code.language, code.language))
    deadline = time.thread_time() + _LEXER_SECONDS
    counts = Counter[str]()
    has_errors = False
    for kind, text in lexer.get_tokens(code.text):
        if time.thread_time() > deadline:
            return _Lexed(Counter(), has_errors=True)
        has_errors = has_errors or kind is Error
        if not any(is_token_subtype(kind, text_kind) for text_kind in (Comment, Literal, Other)):
            counts.update(text)
    return _Lexed(counts, has_errors)


def _is_cut_off_ruby(code: Code) -> bool:
    """Say whether the file stops on an indented line, and parses once some `end`s are added."""
    last = code.text.rstrip().rpartition("\n")[2]
    if not last.startswith((" ", "\t")):
        return False
    endings = ("\nend" * count for count in range(1, _DEEPEST_CUT + 1))
    return any(not error_line(parse("ruby", code.text + ending)) for ending in endings)
