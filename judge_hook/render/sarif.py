"""Outcomes as SARIF 2.1.0, for code scanning and editors."""

import json
import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from judge_hook import __version__
from judge_hook.core.records import Outcome
from judge_hook.core.text import printable
from judge_hook.render.lead import lead_of
from judge_hook.render.points import Level, Point, as_plain_text, points_of
from judge_hook.render.wording import command_to_run, describe_lookups, replay_command, why_not_run

_SARIF_LEVELS = {"error": "error", "review": "warning"}  # any other point is a note


def sarif(outcomes: Sequence[Outcome], properties: Mapping[str, object] | None = None) -> str:
    """Write one document with a run for each outcome. Each run also gets these `properties`."""
    document = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [_run(outcome, properties or {}) for outcome in outcomes],
    }
    return json.dumps(document, indent=2)


def _run(outcome: Outcome, properties: Mapping[str, object]) -> dict[str, object]:
    points = points_of(outcome)
    if outcome.verdict != "accept" and not any(point.is_serious for point in points):
        points.append(_point_for_verdict(outcome, points))
    if why_not_run(outcome):
        why = f"Not run: {why_not_run(outcome)}"
        points.append(Point("note", "judge/not-run", why, fix=command_to_run(outcome)))
    rules = [{"id": rule} for rule in dict.fromkeys(point.rule for point in points)]
    return {
        "tool": {"driver": {"name": "Judge", "version": __version__, "rules": rules}},
        "results": [_result(point, outcome) for point in points],
        "properties": {**_properties(outcome), **properties},
    }


def _properties(outcome: Outcome) -> dict[str, object]:
    fields = {"verdict", "reasons", "scores", "digest", "run_id", "notes", "execution"}
    properties = outcome.model_dump(include=fields)
    properties["requirements"] = [requirement.model_dump() for requirement in outcome.requirements()]
    properties["lookups"] = describe_lookups(outcome.rounds)
    return properties


def _point_for_verdict(outcome: Outcome, points: Sequence[Point]) -> Point:
    """Make a result that states the verdict itself, for when no finding or defect explains it.

    Without one, a run with no results would read as a pass.
    """
    level: Level = "error" if outcome.verdict == "reject" else "review"
    why = lead_of(outcome, points).sentence or "the scores are too low"
    return Point(level, "judge/verdict", f"Not accepted: {why}")


def _result(point: Point, outcome: Outcome) -> dict[str, object]:
    result: dict[str, object] = {
        "ruleId": point.rule,
        "level": _SARIF_LEVELS.get(point.level, "note"),
        "message": {"text": _message(point, outcome)},
        "locations": [{"physicalLocation": _location(point, outcome)}],
    }
    if point.id:
        result["partialFingerprints"] = {"judgeFinding/v1": point.id}
    if point.listings:  # the message escapes brackets, so a script is copied from here
        evidence = [listing._asdict() for listing in point.listings]
        result["properties"] = {"reproduced": point.is_reproduced, "evidence": evidence}
    if outcome.override and outcome.verdict == "accept":
        result["suppressions"] = [{"kind": "external", "justification": outcome.override.reason}]
    return result


def _message(point: Point, outcome: Outcome) -> str:
    lines = as_plain_text(point).split("\n")
    replay = replay_command(outcome) if point.is_reproduced else ""
    if replay:
        lines += ["", f"To try a fix, with no model: {replay}"]
    text = "\n".join(map(printable, lines))
    # In a message, [text](address) is a link, and a backslash before a bracket could undo its escape.
    return re.sub(r"\\+[\[\]]?|[\[\]]", _escaped, text)


def _escaped(marks: re.Match[str]) -> str:
    if marks[0].endswith("\\"):
        return marks[0]
    return "".join(f"\\{mark}" for mark in marks[0])


def _location(point: Point, outcome: Outcome) -> dict[str, object]:
    """Return the SARIF location of a finding or defect.

    Code scanning refuses a result with no location, so one about the whole change gets its first file.
    """
    if not point.file:
        return {"artifactLocation": {"uri": quote(_first_path(outcome))}, "region": {"startLine": 1}}
    region: dict[str, object] = {"startLine": point.line or 1}
    if point.quote:
        region["snippet"] = {"text": point.quote}
    return {"artifactLocation": {"uri": quote(point.file)}, "region": region}


def _first_path(outcome: Outcome) -> str:
    if outcome.coverage.judged:
        return outcome.coverage.judged[0]
    return outcome.coverage.skipped[0].path if outcome.coverage.skipped else "."
