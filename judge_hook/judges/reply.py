"""Read a model's reply. What is unclear is invalid: nothing is repaired or guessed."""

import json
import re
from collections.abc import Collection
from typing import Any, NamedTuple

from judge_hook.core.records import Defect, Scores
from judge_hook.core.text import shorten
from judge_hook.judges.rubric import Rubric
from judge_hook.providers.model import InvalidReply
from judge_hook.secrets.masking import mask

MAX_REPLY_CHARS = 500_000
MAX_IMPROVEMENTS = 20
_MAX_TEXT = 4000
_MAX_FALSE_STARTS = 200
_DEFECT_FIELDS = ("dimension", "location", "quote", "issue", "suggestion")
_ASKED_FIELDS = ("dimension", "quote", "issue", "suggestion")  # Judge finds the location itself
_LANDMARK = re.compile(r"""\{\s*"|</?think(?:ing)?>|["'](?:scores|improvements|reasoning)["']\s*:""")


class Reply(NamedTuple):
    improvements: list[Defect]
    reasoning: str
    scores: Scores
    p_correct: int | float | None

    def to_json(self) -> str:
        defects = [one.model_dump(include=set(_DEFECT_FIELDS)) for one in self.improvements]
        return json.dumps(self._asdict() | {"improvements": defects})


def reply_schema(rubric: Rubric, dimensions: Collection[str]) -> dict[str, object]:
    """Evidence first, so that a model looks before it scores. Enums, since some vendors refuse bounds."""
    score = {"type": "integer", "enum": list(range(rubric.lowest, rubric.highest + 1))}
    text = {"type": "string"}
    return _object(
        improvements={"type": "array", "items": _object(**dict.fromkeys(_ASKED_FIELDS, text))},
        reasoning=text,
        scores=_object(**dict.fromkeys(dimensions, score)),
        p_correct={"type": "integer"},
    )


def reply_shape(dimensions: Collection[str]) -> str:
    """The schema as a prompt shows it, for servers that enforce none or do not show it to the model."""
    defect = ",".join(f'"{name}":""' for name in _ASKED_FIELDS)
    scores = ",".join(f'"{name}":N' for name in dimensions)
    return f'{{"improvements":[{{{defect}}}],"reasoning":"","scores":{{{scores}}},"p_correct":N}}'


def _object(**properties: object) -> dict[str, object]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def parse_reply(text: str, rubric: Rubric, dimensions: Collection[str]) -> Reply:
    if len(text) > MAX_REPLY_CHARS:
        raise InvalidReply(f"the reply is longer than {MAX_REPLY_CHARS:,} characters")
    reply, afterword = _the_one_object(text)
    if not isinstance(given := reply.get("scores"), dict) or not isinstance(reply.get("reasoning"), str):
        raise InvalidReply("the reply lacks scores or reasoning")
    scores = {name: _number(given.get(name), rubric.lowest, rubric.highest, name) for name in dimensions}
    if _takes_back(afterword, scores, rubric):
        raise InvalidReply("the reply holds two verdicts that differ")
    chance = None if reply.get("p_correct") is None else _number(reply["p_correct"], 0, 100, "p_correct")
    listed = reply.get("improvements") or []
    defects = [_defect(one) for one in (listed if isinstance(listed, list) else [listed])[:MAX_IMPROVEMENTS]]
    return Reply(
        [one for one in defects if one.issue or one.quote], _text(reply["reasoning"]), scores, chance
    )


def _takes_back(afterword: str, scores: Scores, rubric: Rubric) -> bool:
    """The object may be one that the model only quoted from the work, before giving its own view."""
    passes = min(scores.values()) >= (rubric.lowest + rubric.highest) / 2
    if passes and re.search(
        r"(?i)\bverdict\W{1,6}(?:reject|improve|fail)|\bI (?:would |must )?reject\b", afterword
    ):
        return True
    return any(
        float(again) != score
        for name, score in scores.items()
        for again in re.findall(
            rf"(?i)\b{re.escape(name)}\W{{1,6}}(\d{{1,3}}+(?:\.\d+)?+)(?!-\d| to )", afterword
        )
    )


def _the_one_object(text: str) -> tuple[dict[str, Any], str]:
    """The object, and the text after it."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_contradictions, strict=False)
    objects: list[dict[str, Any]] = []
    unfinished = False
    position = false_starts = end = 0
    while landmark := _LANDMARK.search(text, position):
        position = landmark.end()
        if landmark[0].startswith("</"):  # all before it was thinking
            objects, unfinished = [], False
        elif not landmark[0].startswith(
            "{"
        ):  # thinking that is still open, or a key outside any whole object
            unfinished = True
        else:
            try:
                found, position = decoder.raw_decode(text, landmark.start())
            except (ValueError, RecursionError):
                position = landmark.start() + 1
                if (false_starts := false_starts + 1) > _MAX_FALSE_STARTS:
                    raise InvalidReply("the reply is not valid JSON") from None
            else:
                if '"scores"' in text[landmark.start() : position].lower():
                    objects.append(found)
                    end = position
    if unfinished:
        raise InvalidReply("the reply is cut short or is not valid JSON")
    if not objects:
        raise InvalidReply("the reply holds no JSON object with scores")
    if any(other != objects[0] for other in objects):
        raise InvalidReply("the reply holds two verdicts that differ")
    return objects[0], text[end:]


def _without_contradictions(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key.lower(), value) != value:
            raise ValueError(f"{key} is given twice")
    return found


def _number(value: object, lowest: int, highest: int, name: str) -> int | float:
    if isinstance(value, str) and re.fullmatch(r"\d{1,3}(?:\.\d{1,6})?", value.strip(), re.A):
        value = float(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not lowest <= value <= highest:
        raise InvalidReply(f"the reply's {name} is not a number from {lowest} to {highest}")
    return int(value) if value == int(value) else value


def _defect(listed: object) -> Defect:
    fields = listed if isinstance(listed, dict) else {"issue": listed}
    return Defect.model_validate({name: _text(fields.get(name)) for name in _DEFECT_FIELDS})


def _text(value: object) -> str:
    return shorten(mask(value), _MAX_TEXT) if isinstance(value, str) else ""
