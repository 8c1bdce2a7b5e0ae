"""The rules' findings and the judges' defects in one shape, for Markdown, SARIF and annotations."""

import hashlib
from typing import Literal, NamedTuple

from judge_hook.core.records import Finding, Improvement, Outcome
from judge_hook.core.text import shorten

Level = Literal["error", "review", "unverified", "note"]
LEVELS: tuple[Level, ...] = ("error", "review", "unverified", "note")
_OF_SEVERITY: dict[str, Level] = {"block": "error", "review": "review", "note": "note"}


class Point(NamedTuple):
    id: str  # empty if it cannot be dismissed
    level: Level
    rule: str  # or judge/DIMENSION
    message: str
    path: str | None
    line: int | None
    commit: str | None  # where the line is, if not in the head
    quote: str
    fix: str

    @property
    def file(self) -> str | None:
        """The path, unless it only names a place, as "(commit message)" does."""
        return None if self.path and self.path[0] + self.path[-1] == "()" else self.path


def finding_id(finding: Finding) -> str:
    """Holds no line number, so it survives a push. A call for a person's look has none."""
    if finding.rule == "sensitive" or finding.reason == "rule_error":
        return ""
    return _id(finding.rule, finding.path, finding.fingerprint or finding.quote or finding.message)


def defect_id(defect: Improvement) -> str:
    """By the quoted code, since a model words the same complaint differently each time."""
    return _id("judge", defect.path, defect.quote or defect.issue)


def _id(rule: str, path: str | None, text: str) -> str:
    return hashlib.sha256(ascii([rule, path, "".join(text.split())]).encode()).hexdigest()[:10]


def points_of(outcome: Outcome) -> list[Point]:
    """The gravest first."""
    points = [*map(_of_finding, outcome.findings), *(_of_defect(one, outcome) for one in outcome.defects())]
    return sorted(points, key=lambda point: LEVELS.index(point.level))


def _of_finding(one: Finding) -> Point:
    level = _OF_SEVERITY[one.severity]
    return Point(
        finding_id(one), level, one.rule, one.message, one.path, one.line, one.commit, one.quote, one.fix
    )


def _of_defect(one: Improvement, outcome: Outcome) -> Point:
    level: Level = "error" if outcome.verdict == "reject" else "review"
    return Point(
        defect_id(one),
        level if one.found_in else "unverified",
        f"judge/{shorten(one.dimension, 30) or 'other'}",
        f"Of a removed line: {one.issue}" if one.removed else one.issue,
        one.path,
        one.line,
        None,
        one.quote,
        one.suggestion,
    )
