"""Find whatever looks generated near a word about credentials, whatever the syntax around it."""

import re
from collections.abc import Iterable, Iterator

from judge_hook.secrets.randomness import looks_random, randomness
from judge_hook.secrets.records import NEARBY, Secret
from judge_hook.secrets.values import is_call, is_reference, word_at

Span = tuple[int, int]

_LOGIN_WORDS = (
    *"pass pwd pw= pw: secret psk 密码 auth cred login bearer securestring connect".split(),
    *("pw ", "identified ", "basic "),
)
# These are common in any code, so it takes more to make a secret of what is near them.
_KEY_WORDS = tuple("token key authoriz salt signature sig= session cookie".split())
_REACH = 200
_CONTINUED = (":", "=", "(", "|", ">", "|-", ">-", "\\")
_RUN = r"[\w+/~-][\w+/.~-]{9,}+={0,2}"
# What can stand before a value in the same word: `name=`, `user:`, `call("`, `-p`.
_LEAD = r"""-p|["'`({\[<$-]{0,3}+([A-Za-z_][\w.-]{1,60}+)["'\]]{0,2}+[=:(,>|\[]"""


def find_nearby(text: str, lowered: str) -> Iterator[Secret]:
    """Find random-looking strings on the lines that mention credentials. Matches may overlap."""
    without_authors = lowered.replace("author", "writer")
    yield from find_generated(text, lines_with(_LOGIN_WORDS, without_authors))
    for start, end in lines_with(_KEY_WORDS, lowered):
        yield from _runs(text, start, end, shortest=14, evidence=8)


def find_generated(text: str, spans: Iterable[Span]) -> Iterator[Secret]:
    """Find random-looking words, with or without symbols, in the given spans of a text."""
    for start, end in joined(spans):
        yield from _runs(text, start, end, shortest=10, evidence=4)
        yield from _words(text, start, end)


def lines_with(words: Iterable[str], lowered: str) -> list[Span]:
    """The lines that hold any of the words, in order. Of a long line, only the parts near a word."""
    spans = []
    for word in words:
        position = lowered.find(word)
        while position >= 0:
            start, end = line_around(lowered, position, position)
            spans.append((start, end))
            position = lowered.find(word, min(end, position + _REACH // 2) + 1)
    return joined(spans)


def line_around(text: str, start: int, end: int) -> Span:
    """The line around a span, as far as `_REACH`, and the next line if the statement goes on there."""
    floor = max(start - _REACH, 0)
    first = max(text.rfind("\n", floor, start) + 1, floor)
    last = _line_end(text, end)
    if text[first:last].rstrip().endswith(_CONTINUED):
        last = _line_end(text, last + 1)
    return first, last


def joined(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that overlap made into one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(result[-1][1], end))
        else:
            result.append((start, end))
    return result


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position, position + _REACH)
    return end if end >= 0 else min(position + _REACH, len(text))


def _runs(text: str, start: int, end: int, shortest: int, evidence: float) -> Iterator[Secret]:
    """Find random-looking runs of letters and digits in a span. One that crosses `end` is taken whole."""
    pattern = re.compile(_RUN, re.ASCII)
    for run in pattern.finditer(text, start, end):
        # A long prefix of words, as in `access-production-...`, must not outweigh the rest.
        is_generated = looks_random(run[0], evidence) or looks_random(run[0][-24:], evidence + 8)
        is_called = text.startswith("(", run.end())
        if len(run[0]) >= shortest and is_generated and not is_called:
            whole = pattern.match(text, run.start(), run.end() + 2 * _REACH) or run
            yield Secret(NEARBY, *whole.span(), whole[0])


def _words(text: str, start: int, end: int) -> Iterator[Secret]:
    """Find random-looking words that hold symbols. Only a space or the next setting ends such a word."""
    long_word = re.compile(r"[^\s;&,]\S{9}")
    while found := long_word.search(text, start, end):
        first, last = word_at(text, _after_leads(text, found.start()))
        value = text[first:last]
        if _is_password_with_symbols(value):
            yield Secret(NEARBY, first, last, value)
        start = last + 1


def _after_leads(text: str, position: int) -> int:
    lead = re.compile(_LEAD)
    while (match := lead.match(text, position)) and randomness(match[1] or "") < 1:
        position = match.end()
    return position + 1 if text.startswith(("'", '"', "`"), position) else position


def _is_password_with_symbols(value: str) -> bool:
    if not 10 <= len(value) <= 128 or is_reference(value) or is_call(value):
        return False
    # Code and patterns are dense with symbols too, but are not an even mix of letters and digits.
    letters_and_digits = sum(character.isalnum() for character in value)
    return letters_and_digits >= len(value) / 3 and looks_random(value, evidence=8)
