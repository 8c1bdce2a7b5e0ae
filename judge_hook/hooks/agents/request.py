"""Which of the user's messages is the task, and whether the work must do all of it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from judge_hook.core.text import shorten

_MAX_EARLIER_CHARS = 2000
_LONGEST_ASSENT = 80
_ASSENT = frozenset(
    """a again agreed ahead all alright and approved b both c carry continue cool correct d do done first for
    go going good great i implement is it keep let lgtm looks me nice now ok okay on one option perfect plan
    please proceed resume retry right s second so sounds sure thank thanks that the them third this thx to
    try with y yeah yep yes you 好 好的 可以 继续 是 是的 对 行 谢谢 开始 确认 请继续""".split()
)
_THANKS = re.compile(r"\bth(?:anks?|x)\b|谢谢", re.I)
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|[。！？\n]")
_POLITE_ORDER = re.compile(r"\b(?:(?:can|could|would|will) (?:you|we)|please)\b|请|帮我|能不能|可以", re.I)
_SLASH_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)")
_BETWEEN = "\n\n---\n\n"


class Request(NamedTuple):
    """What the user asked the agent for."""

    text: str
    whole: bool  # whether the work must do all of it; False if nothing says what that would be
    earlier: str  # the messages before it, as background


def find_request(earlier: Sequence[str], current: Sequence[str], undone: int) -> Request:
    """Find the request among this turn's messages, `current`, and the `earlier` ones.

    The last `undone` of the earlier messages have led to no work yet.
    """
    background = list(earlier)
    asked = [message for message in current if not _is_assent(message)]
    last = current[-1] if current else ""
    whole = bool(last) and not _is_question(last) and not _is_thanks(last)

    # "Go ahead" means what was last asked. Once that is done it means the agent's offer, which is not known.
    while last and not asked and background and undone:
        undone -= 1
        message = background.pop()
        if not _is_assent(message):
            asked = [message]
            whole = whole and not _is_question(message)

    text = _BETWEEN.join(asked)
    # A slash command's real task is in a file that the hook is not given.
    if not text or _SLASH_COMMAND.match(text):
        whole = False
    listed = [shorten(message, _MAX_EARLIER_CHARS) for message in background if not _is_assent(message)]
    return Request(text, whole, _BETWEEN.join(listed))


def _is_assent(message: str) -> bool:
    """Whether the message only agrees, as "yes, go ahead" does."""
    return len(message) <= _LONGEST_ASSENT and _ASSENT.issuperset(re.findall(r"[^\W\d_]+", message.lower()))


def _is_thanks(message: str) -> bool:
    return _is_assent(message) and bool(_THANKS.search(message))


def _is_question(message: str) -> bool:
    """Whether the message consists only of questions, none of which is a politely phrased order."""
    ends = set(_SENTENCE_END.findall(message)) - {"\n"}
    return message.endswith(("?", "？")) and ends <= {"?", "？"} and not _POLITE_ORDER.search(message)
