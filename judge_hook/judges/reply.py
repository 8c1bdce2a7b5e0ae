"""Parse a judge's reply: a verdict, or requests to look things up. An ambiguous reply is invalid."""

import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from judge_hook.core.records import Defect, Scores
from judge_hook.core.text import shorten
from judge_hook.judges.reply_json import FoundObject, find_object
from judge_hook.judges.rubric import Rubric
from judge_hook.providers.model import InvalidReply
from judge_hook.secrets.masking import mask

MAX_REPLY_CHARS = 500_000
MAX_DEFECTS = 20
MAX_REQUIREMENTS = 40
MAX_SCRIPT_CHARS = 20_000
_MAX_TEXT = 4000
_DEFECT_TEXTS = ("dimension", "location", "quote", "issue", "suggestion", "requirement")
_OWN_VERDICT_FAILS = r"(?i)\bverdict\W{1,6}(?:reject|improve|fail)|\bI (?:would |must )?reject\b"


class ListedRequirement(NamedTuple):
    """A requirement as a judge lists it, with the line that it says meets it."""

    text: str
    met: bool
    quote: str


class Reply(NamedTuple):
    """A judge's verdict on what it was shown."""

    improvements: list[Defect]
    reasoning: str
    scores: Scores
    p_correct: int | float | None
    requirements: Sequence[ListedRequirement] = ()


class Requests(NamedTuple):
    """What a judge asks to see before it decides. Each is checked when it is carried out."""

    listed: list[object]


def parse_turn(text: str, rubric: Rubric, dimensions: Collection[str]) -> Reply | Requests:
    """Read the reply of a judge that may look things up. Raises InvalidReply."""
    found = _object_in(text)
    requests = found.fields.get("requests")
    if requests:  # a schema may have forced scores beside them, which mean nothing yet
        return Requests(_as_list(requests))
    return _verdict(found, rubric, dimensions)


def parse_reply(text: str, rubric: Rubric, dimensions: Collection[str]) -> Reply:
    """Read a reply that must be a verdict. Raises InvalidReply."""
    reply = parse_turn(text, rubric, dimensions)
    if isinstance(reply, Requests):
        raise InvalidReply("the reply asks for look-ups, where a verdict was needed")
    return reply


def _object_in(text: str) -> FoundObject:
    if len(text) > MAX_REPLY_CHARS:
        raise InvalidReply(f"the reply is longer than {MAX_REPLY_CHARS:,} characters")
    return find_object(text)


def _verdict(found: FoundObject, rubric: Rubric, dimensions: Collection[str]) -> Reply:
    fields = found.fields
    given = fields.get("scores")
    summary = fields.get("summary", fields.get("reasoning"))  # users' own prompts may ask for either
    if not isinstance(given, dict) or not isinstance(summary, str):
        raise InvalidReply("the reply lacks scores or a summary")
    scores = {name: _number(given.get(name), rubric.lowest, rubric.highest, name) for name in dimensions}
    if _takes_back(found.afterword, scores, rubric):
        raise InvalidReply("the reply holds two verdicts that differ")
    chance = fields.get("p_correct")
    defects = [_defect(listed) for listed in _as_list(fields.get("improvements"))[:MAX_DEFECTS]]
    return Reply(
        improvements=[defect for defect in defects if defect.issue or defect.quote],
        reasoning=_text(summary),
        scores=scores,
        p_correct=None if chance is None else _number(chance, 0, 100, "p_correct"),
        requirements=_requirements(_as_list(fields.get("requirements"))[:MAX_REQUIREMENTS]),
    )


def _takes_back(afterword: str, scores: Scores, rubric: Rubric) -> bool:
    """Whether the text after a reply's JSON contradicts its scores, as when the model only quoted it."""
    if not afterword.strip():
        return False
    passes = min(scores.values()) >= (rubric.lowest + rubric.highest) / 2
    if passes and re.search(_OWN_VERDICT_FAILS, afterword):
        return True
    for name, score in scores.items():
        scored_again = rf"(?i)\b{re.escape(name)}\W{{1,6}}(\d{{1,3}}+(?:\.\d+)?+)(?!-\d| to )"
        if any(float(other) != score for other in re.findall(scored_again, afterword)):
            return True
    return False


def _number(value: object, lowest: int, highest: int, name: str) -> int | float:
    if isinstance(value, str) and re.fullmatch(r"\d{1,3}(?:\.\d{1,6})?", value.strip(), re.A):
        value = float(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not lowest <= value <= highest:
        raise InvalidReply(f"the reply's {name} is not a number from {lowest} to {highest}")
    return int(value) if value == int(value) else value


def _defect(listed: object) -> Defect:
    given = listed if isinstance(listed, dict) else {"issue": listed}
    fields: dict[str, object] = {name: _text(given.get(name)) for name in _DEFECT_TEXTS}
    severity = _text(given.get("severity")).strip().lower()
    if severity in ("major", "minor", "older"):
        fields["severity"] = severity
    script = given.get("reproducer")
    if isinstance(script, str) and len(script) <= MAX_SCRIPT_CHARS:  # a script cut short would show nothing
        fields["reproducer"] = script.strip()
    return Defect.model_validate(fields)


def _requirements(listed: list[Any]) -> list[ListedRequirement]:
    requirements = []
    for given in listed:
        if isinstance(given, dict) and isinstance(given.get("met"), bool) and _text(given.get("requirement")):
            text, quote = _text(given["requirement"]), _text(given.get("quote"))
            requirements.append(ListedRequirement(text, given["met"], quote))
    return requirements


def _as_list(value: object) -> list[Any]:
    if not value:
        return []
    return value if isinstance(value, list) else [value]


def _text(value: object) -> str:
    return shorten(mask(value), _MAX_TEXT) if isinstance(value, str) else ""
