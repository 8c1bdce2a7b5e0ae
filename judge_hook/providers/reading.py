"""Turn a completion into a turn's result: check that it is whole, mask it, and read it."""

import json
import math
import re
from collections.abc import Iterator

from judge_hook.core.records import Fault
from judge_hook.providers.base import Completion, Request
from judge_hook.providers.model import Answer, Failure, InvalidReply, Turn, Value
from judge_hook.secrets.masking import mask, mask_script

_JSON_STRING = r'"(?:[^"\\]++|\\.)*+"'
_STRING_IN_AN_OBJECT = rf'(?P<script_key>"(?:script|reproducer)"\s*:\s*)?(?P<string>{_JSON_STRING})'
_MAX_FALSE_STARTS = 200  # each may cost a pass over the whole reply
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
        return Failure(Fault(code="provider_error", message=message), usage, of_request=True)
    text = mask_reply(completion.text)
    try:
        value = turn.read(text)
    except InvalidReply as error:
        return Failure(Fault(code="invalid_reply", message=str(error)), usage, retry=True)
    return Answer(value, text, model, usage)


def mask_reply(text: str) -> str:
    """Mask the secrets in a reply, and leave its JSON objects valid.

    In an object, each string is unescaped and masked by itself: an escape can hide a
    secret, and a mask across a closing quote would break the object.
    """
    pieces = []
    position = 0
    for start, end in _object_spans(text):
        pieces.append(mask(text[position:start]))
        pieces.append(re.sub(_STRING_IN_AN_OBJECT, _masked_string, text[start:end]))
        position = end
    pieces.append(mask(text[position:]))
    return "".join(pieces)


def _object_spans(text: str) -> Iterator[tuple[int, int]]:
    """Find where each whole JSON object in a text starts and ends."""
    decoder = json.JSONDecoder(strict=False)
    end = false_starts = 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() < end:
            continue
        try:
            _, end = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            false_starts += 1
            if false_starts > _MAX_FALSE_STARTS:
                return
        else:
            yield opening.start(), end


def _masked_string(found: re.Match[str]) -> str:
    script_key = found["script_key"] or ""
    plain = json.loads(found["string"], strict=False)
    masked = mask_script(plain) if script_key else mask(plain)
    return found[0] if masked == plain else script_key + json.dumps(masked, ensure_ascii=False)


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
