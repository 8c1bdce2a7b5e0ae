"""Turn a completion into a turn's result: check that it is whole, mask it, and read it."""

import json
import math
import re

from judge_hook.core.records import Fault
from judge_hook.providers.base import Completion, Request
from judge_hook.providers.model import Answer, Failure, InvalidReply, Turn, Value
from judge_hook.secrets.masking import mask

_JSON_STRING = r'(?s)("(?:[^"\\]++|\\.)*+"?)'
_SMALLEST_CONTEXT_TOKENS = 500
_SHORTEST_CHECKED_PIECES = 1500


def result_of(completion: Completion, turn: Turn[Value], model: str) -> Answer[Value] | Failure:
    """Give a completion to the turn's reader, unless it is plainly no answer."""
    usage = completion.usage
    if completion.refusal:  # no outage: the same request would be refused again
        message = f"the model refused to answer ({completion.refusal})"
        return Failure(Fault(code="refused", message=message), usage)
    if completion.problem:
        return Failure(Fault(code="invalid_reply", message=completion.problem), usage, retry=True)
    if _prompt_was_cut(turn.request, usage.input_tokens):
        message = (
            f"the server read only {usage.input_tokens:,} tokens of a longer prompt; raise its context size"
        )
        return Failure(Fault(code="provider_error", message=message), usage)
    text = mask_reply(completion.text)
    try:
        value = turn.read(text)
    except InvalidReply as error:
        return Failure(Fault(code="invalid_reply", message=str(error)), usage, retry=True)
    return Answer(value, text, model, usage)


def mask_reply(text: str) -> str:
    """Mask the secrets in a reply, and leave its JSON valid.

    Each string is masked by itself and unescaped, since an escape can hide a secret
    and a mask across a closing quote would break the reply.
    """
    return "".join(_mask_piece(piece) for piece in re.split(_JSON_STRING, text))


def _mask_piece(piece: str) -> str:
    if not piece.startswith('"'):
        return mask(piece)
    try:
        plain = json.loads(piece, strict=False)
    except ValueError:
        return mask(piece)
    masked = mask(plain)
    return piece if masked == plain else json.dumps(masked, ensure_ascii=False)


def _prompt_was_cut(request: Request, tokens_read: int) -> bool:
    """Whether the server dropped part of the prompt, as some do in silence.

    Only the token count gives it away. Each word or run of punctuation is about a token
    at least, and a count just at a power of two is more suspect than any other.
    """
    prompt = request.whole_text
    if tokens_read < _SMALLEST_CONTEXT_TOKENS or tokens_read * 3 > len(prompt):
        return False
    _, pieces = re.subn(r"\w+|[^\w\s]+", "", prompt)
    if pieces <= _SHORTEST_CHECKED_PIECES:
        return False
    nearest_power_of_two = 2 ** round(math.log2(tokens_read))
    at_a_usual_limit = abs(tokens_read - nearest_power_of_two) <= 4
    smallest_share = 0.9 if at_a_usual_limit else 0.5
    return tokens_read < pieces * smallest_share
