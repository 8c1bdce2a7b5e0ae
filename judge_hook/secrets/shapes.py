"""The known formats of secrets: those in shapes.txt, and a few that its notation cannot express.

Nothing is compiled here. Every repeat is bounded or possessive, so that no pattern is slow on a long line.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

ALPHABETS = {
    "digit": "0-9",
    "hex": "0-9a-f",
    "anyhex": "0-9a-fA-F",
    "uuid": "0-9a-f-",
    "letter": "a-z",
    "lower": "a-z0-9",
    "upper": "A-Z0-9",
    "alnum": "A-Za-z0-9",
    "word": "A-Za-z0-9_",
    "dashed": "A-Za-z0-9-",
    "url": "A-Za-z0-9_-",
    "urlpadded": "A-Za-z0-9_=-",
    "dotted": "A-Za-z0-9_=.-",
    "tilde": "A-Za-z0-9_~.-",
    "base": "A-Za-z0-9+/",
    "padded": "A-Za-z0-9+/=",
    "escaped": "A-Za-z0-9+/=%_-",
}
SLOT = r"<([a-z]+)(\d+)(?:-(\d+))?>"
_ASSIGNED = r"""["'`\]\s:=>,]{1,12}+"""
# A token starts a word, or follows a terminal's colour code.
_BOUNDARY = r"(?:(?<![A-Za-z0-9]{prefix})|(?<=[0-9\[][mK]{prefix}))"


class Form(NamedTuple):
    """One token format as shapes.txt writes it, before it is made into a regular expression."""

    kind: str
    text: str
    certain: bool = True
    vendor: str = ""  # the word that the setting's name must hold, if any


class Shape(NamedTuple):
    """A pattern that finds one kind of secret: its group `value`, or else the whole match."""

    kind: str
    pattern: str
    shortest: int  # no real secret of this kind has fewer characters
    prefix: str = ""  # the part of the secret that is not random
    certain: bool = True
    is_one_word: bool = True  # all that it matches is within one long word


# Each with the words, in lower case, of which a text must hold one.
_IRREGULAR = {
    ("secret_access_key", "secretaccesskey", "aws_secret_key"): Shape(
        "aws-secret-key",
        rf"(?i:secret_?access_?key|aws_secret_key){_ASSIGNED}(?P<value>[A-Za-z0-9+/]{{40}})(?![+/])",
        shortest=40,
        is_one_word=False,
    ),
    (":aa",): Shape("telegram-token", r":(?<=\d{8}:)(?P<value>AA[A-Za-z0-9_-]{33})", shortest=35),
    ("zhipu", "bigmodel", "glm", "key", "bearer"): Shape(
        "zhipu-key",
        r"\b[0-9a-f]{32}\.(?=[a-z]{0,15}[A-Z0-9])[A-Za-z0-9]{16}(?![A-Za-z0-9.])",
        shortest=49,
    ),
}


def shapes_for(lowered: str, long_words: str) -> Iterator[Shape]:
    """The shapes that could match a text, given the text in lower case and its longer words."""
    for keyword, form in _keyed_forms():
        if keyword in (lowered if form.vendor else long_words):
            yield shape_of(form)
    for keywords, shape in _IRREGULAR.items():
        if any(keyword in lowered for keyword in keywords):
            yield shape


def read_forms() -> Iterator[Form]:
    """The forms in shapes.txt, in order, with one for each alternative in braces."""
    section = ""
    for row in Path(__file__).with_name("shapes.txt").read_text("utf-8").splitlines():
        if row.startswith("["):
            section = row
        elif row and not row.startswith("#"):
            kind, *texts = row.split()
            vendor = texts.pop(0) if section == "[named]" else ""
            for text in texts:
                for alternative in _alternatives(text):
                    yield Form(kind, alternative, section != "[guesses]", vendor)


@cache
def shape_of(form: Form) -> Shape:
    """Turn a form into a regular expression."""
    context, _, secret = form.text.removesuffix(")").rpartition("(")
    prefix = secret.partition("<")[0]
    if form.vendor:
        name = rf"(?i:{form.vendor}[\w.-]{{0,24}}?(?:key|token|secret))"
        pattern = f"{name}{_ASSIGNED}(?P<value>{_pattern(secret)})"
    elif context:
        pattern = f"{_pattern(context)}(?P<value>{_pattern(secret)})"
    else:
        # The prefix comes before the check of what precedes it, since `re` finds a literal fastest.
        literal = re.escape(prefix)
        boundary = "" if _is_unmistakable(prefix) else _BOUNDARY.format(prefix=literal)
        pattern = literal + boundary + _pattern(secret.removeprefix(prefix))
    shortest = len(re.sub(SLOT, lambda slot: "." * int(slot[2]), secret))
    return Shape(form.kind, pattern, shortest, prefix, form.certain, is_one_word=not form.vendor)


@cache
def _keyed_forms() -> list[tuple[str, Form]]:
    return [(form.vendor or _longest_literal(form.text), form) for form in read_forms()]


def _alternatives(text: str) -> list[str]:
    before, _, rest = text.partition("{")
    choices, _, after = rest.partition("}")
    return [before + choice + after for choice in choices.split(",")]


def _longest_literal(text: str) -> str:
    pieces = text.replace("(", "").replace(")", "").split("<")
    return max((piece.rpartition(">")[2] for piece in pieces), key=len)


def _is_unmistakable(prefix: str) -> bool:
    """Whether a prefix marks a token even in the middle of a word. `sk-` does not: it ends `task-`."""
    return prefix.endswith("_") and sum(map(str.isalpha, prefix)) >= 3


def _pattern(text: str) -> str:
    pattern, position = "", 0
    for slot in re.finditer(SLOT, text):
        alphabet, least, most = slot.groups()
        pattern += re.escape(text[position : slot.start()])
        pattern += f"[{ALPHABETS[alphabet]}]{{{least},{most or least}}}+"
        position = slot.end()
    pattern += re.escape(text[position:])
    has_exact_length = re.search(r"[a-z]\d+>$", text)
    return f"{pattern}(?P<exact>)" if has_exact_length else pattern
