"""The rules' findings and the judges' defects in one shape, for Markdown, SARIF and annotations."""

from typing import Literal, NamedTuple

from judge_hook.core.records import Defect, Finding, Outcome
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


def points_of(outcome: Outcome) -> list[Point]:
    """The gravest first."""
    points = [*map(_of_finding, outcome.findings), *(_of_defect(one, outcome) for one in outcome.defects())]
    return sorted(points, key=lambda point: LEVELS.index(point.level))


def _of_finding(one: Finding) -> Point:
    level = _OF_SEVERITY[one.severity]
    return Point(one.id, level, one.rule, one.message, one.path, one.line, one.commit, one.quote, one.advice)


def _of_defect(one: Defect, outcome: Outcome) -> Point:
    level: Level = "error" if outcome.verdict == "reject" else "review"
    return Point(
        one.id,
        level if one.found_in else "unverified",
        f"judge/{shorten(one.dimension, 30) or 'other'}",
        f"Of a removed line: {one.issue}" if one.removed else one.issue,
        one.path,
        one.line,
        None,
        one.quote,
        one.suggestion,
    )
