"""Find the one JSON object in a model's text. Ambiguous or broken JSON is invalid, and is never repaired."""

import json
import re
from typing import Any, NamedTuple

from judge_hook.core.json_lines import without_conflicts
from judge_hook.providers.model import InvalidReply

_MAX_FALSE_STARTS = 200
_LANDMARK = re.compile(
    r"""(?P<object>\{\s*")"""
    r"|(?P<end_of_thinking></(?:think|thinking|thought)>|<channel\|>)"
    r"|<(?:think|thinking|thought)>|<\|channel>thought"
    r"""|["'](?:scores|improvements|reasoning|summary|requests)["']\s*:"""
)


class FoundObject(NamedTuple):
    """A reply's object, with lower-case keys, and the text that follows it."""

    fields: dict[str, Any]
    afterword: str


def find_object(text: str) -> FoundObject:
    """Find the object that holds scores or requests, past any thinking, prose or fence."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_contradictions, strict=False)
    objects: list[dict[str, Any]] = []
    is_unfinished = False
    position = false_starts = end = 0
    while landmark := _LANDMARK.search(text, position):
        position = landmark.end()
        if landmark["end_of_thinking"]:
            objects, is_unfinished = [], False
            continue
        if not landmark["object"]:  # thinking that is still open, or a key outside any whole object
            is_unfinished = True
            continue
        try:
            found, position = decoder.raw_decode(text, landmark.start())
        except (ValueError, RecursionError):
            position = landmark.start() + 1
            false_starts += 1
            if false_starts > _MAX_FALSE_STARTS:
                raise InvalidReply("the reply is not valid JSON") from None
            continue
        if "requests" in found or '"scores"' in text[landmark.start() : position].lower():
            objects.append(found)
            end = position
    if is_unfinished:
        raise InvalidReply("the reply is cut short or is not valid JSON")
    return FoundObject(_the_only(objects), text[end:])


def _the_only(objects: list[dict[str, Any]]) -> dict[str, Any]:
    if not objects:
        raise InvalidReply("the reply holds no JSON object with scores")
    if any(other != objects[0] for other in objects):
        raise InvalidReply("the reply holds two verdicts that differ")
    return objects[0]


def _without_contradictions(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return without_conflicts((key.lower(), value) for key, value in pairs)
