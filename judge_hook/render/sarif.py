"""Outcomes as SARIF 2.1.0, for code scanning and editors."""

import json
from collections.abc import Sequence
from urllib.parse import quote

from judge_hook import __version__
from judge_hook.core.records import Outcome
from judge_hook.render.points import Level, Point, points_of
from judge_hook.render.wording import explain_reasons

_LEVELS = {"error": "error", "review": "warning", "unverified": "note", "note": "note"}


def sarif(outcomes: Sequence[Outcome]) -> str:
    document = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [_run(outcome) for outcome in outcomes],
    }
    return json.dumps(document, indent=2)


def _run(outcome: Outcome) -> dict[str, object]:
    points = points_of(outcome)
    if outcome.verdict != "accept" and not any(point.level in ("error", "review") for point in points):
        # No results would read as a pass.
        why = f"Not accepted: {explain_reasons(outcome) or 'the scores are too low'}"
        level: Level = "error" if outcome.verdict == "reject" else "review"
        points.append(Point("", level, "judge/verdict", why, None, None, None, "", ""))
    paths = [*outcome.coverage.judged, *(skipped.path for skipped in outcome.coverage.skipped), "."]
    rules = [{"id": rule} for rule in dict.fromkeys(point.rule for point in points)]
    return {
        "tool": {"driver": {"name": "Judge", "version": __version__, "rules": rules}},
        "results": [_result(point, outcome, paths[0]) for point in points],
        "properties": outcome.model_dump(include={"verdict", "reasons", "scores", "digest", "run_id"}),
    }


def _result(point: Point, outcome: Outcome, first_path: str) -> dict[str, object]:
    """Code scanning refuses a result with no location, so one about the whole change gets its first file."""
    text = "\n".join(filter(None, [point.message or point.rule, point.fix and f"Fix: {point.fix}"]))
    region: dict[str, object] = {"startLine": (point.file and point.line) or 1}
    if point.file and point.quote:
        region["snippet"] = {"text": point.quote}
    place = {"artifactLocation": {"uri": quote(point.file or first_path)}, "region": region}
    result: dict[str, object] = {
        "ruleId": point.rule,
        "level": _LEVELS[point.level],
        "message": {"text": text.replace("[", r"\[").replace("]", r"\]")},  # or [text](address) is a link
        "locations": [{"physicalLocation": place}],
    }
    if point.id:
        result["partialFingerprints"] = {"judgeFinding/v1": point.id}
    if outcome.override and outcome.verdict == "accept":
        result["suppressions"] = [{"kind": "external", "justification": outcome.override.reason}]
    return result
