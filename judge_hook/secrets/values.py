"""Read the value that follows a setting's name, in any language."""

import re

from judge_hook.secrets.randomness import looks_random, randomness

_LONGEST = 256
_REFERENCE = (
    r"\$\{.*|\$\(.*|\$\w+(?:(?:->|[.:\[]).*)?|[#%@]?\{.*\}\W*|\{[{%].*|<.*>|<[%?].*|\[.*\]"
    r"|%s|%\(\w+\)s|%[\w.()]+%|[*x.•]+"
)
_COLLECTION = r"""[\[{(]["'][a-z]{3}"""
# A quote closes a string only before what can follow one, since passwords hold quotes too.
_STRING = (
    r"""(?:[bfruLN@$]{1,2}(?=["']))?(\"{3}|'{3}|["'`])"""
    r"""((?:\\.|[^\\\n]){0,256}?)\1(?![\w"'!@#$^*~(\[{=])"""
)
# Where a value without quotes ends: at the next setting, or at a closing tag.
_NEXT_SETTING = r"""[;&,]["'$]?([A-Za-z][\w.-]{1,40}+)["']?[=:]|</([\w:.-]{1,40}+)>|\]\]>"""


def is_reference(value: str) -> bool:
    """Whether a value is a variable, a list or a blank to fill in, such as `${NAME}` or `<password>`."""
    if re.match(_COLLECTION, value):
        return True
    if not re.fullmatch(_REFERENCE, value):
        return False
    return len(value) < 10 or not looks_random(value, evidence=4)


def is_call(value: str) -> bool:
    """Whether a value starts by calling or indexing something whose name is plainly made of words."""
    call = re.match(r"([A-Za-z_][\w.]{4,}+)[(\[]", value)
    return call is not None and randomness(call[1]) < -4


def string_at(text: str, position: int) -> tuple[int, int] | None:
    """The span between the quotes of the string that starts at `position`, if one does."""
    match = re.compile(_STRING).match(text, position)
    return match.span(2) if match else None


def word_at(text: str, position: int) -> tuple[int, int]:
    """The span of a value without quotes: up to a space or the next setting, without closing marks."""
    word = re.split(r"\s", text[position : position + _LONGEST], maxsplit=1)[0]
    for following in re.finditer(_NEXT_SETTING, word):
        name = following[1] or following[2] or ""
        if randomness(name) < 1:
            word = word[: following.start()]
            break
    closing = re.search(r"""["'`]?[)\]}]{0,3}[;,]?\Z""", word[-5:])
    return position, position + len(word) - len(closing[0] if closing else "")
