"""Convert the rules' findings and the judges' defects to one type, `Point`, which every format renders.

All text in a point may come from a change, a model or a script. The formats escape it.
"""

from typing import Literal, NamedTuple, get_args

from judge_hook.core.records import Defect, Finding, Outcome, Round, ScriptResult
from judge_hook.core.text import shorten

# The gravest first. A `dropped` defect was raised in one round, and a later round did not keep it.
Level = Literal["error", "review", "unverified", "note", "minor", "older", "dropped"]
LEVELS: tuple[Level, ...] = get_args(Level)

_LEVEL_OF_FINDING: dict[str, Level] = {"block": "error", "review": "review", "note": "note"}
_WHY_UNPROVEN = {
    "fails_on_both": "its script also fails before the change",
    "varies": "its script does not end the same way twice",
    "cannot_run": "its script could not run to the end",
    "only_reads": "its script does not run the changed code",
}
_MAX_DIMENSION_CHARS = 30


class Listing(NamedTuple):
    """A script or a program's output. The title is Judge's own."""

    title: str
    text: str


class Point(NamedTuple):
    """One finding or defect, as it is shown."""

    level: Level
    rule: str  # or judge/DIMENSION
    message: str
    id: str = ""  # empty if it cannot be dismissed
    path: str | None = None
    line: int | None = None
    commit: str | None = None  # where the line is, if not in the head
    quote: str = ""
    fix: str = ""
    facts: tuple[str, ...] = ()  # what Judge has checked, in its own words
    listings: tuple[Listing, ...] = ()
    is_reproduced: bool = False

    @property
    def file(self) -> str | None:
        """The path, or None if it is a placeholder such as "(commit message)" and not a real file."""
        if self.path and self.path.startswith("(") and self.path.endswith(")"):
            return None
        return self.path

    @property
    def place(self) -> str:
        """The path with its line, as far as they are known."""
        return place_of(self.path, self.line)

    @property
    def is_serious(self) -> bool:
        """Whether this point is severe enough to count against accepting the change."""
        return self.level in ("error", "review")

    @property
    def is_proven(self) -> bool:
        """Whether this point is serious, and is either a rule's finding or a reproduced defect.

        Only then do its script and output show a real failure. Others would only bury what counts.
        """
        return self.is_serious and (self.is_reproduced or not self.is_defect)

    @property
    def is_remark(self) -> bool:
        """Whether this is a minor or pre-existing defect, which never blocks."""
        return self.level in ("minor", "older")

    @property
    def is_defect(self) -> bool:
        """Whether a judge reported it, and not a rule."""
        return self.rule.startswith("judge/")


def place_of(path: str | None, line: int | None) -> str:
    """Write a place as `path:line`, or as much of that as is known."""
    if path and line:
        return f"{path}:{line}"
    return path or ""


def points_of(outcome: Outcome) -> list[Point]:
    """Return an outcome's findings and defects as points, without duplicates and the most severe first."""
    points = [_of_finding(finding) for finding in outcome.findings]
    defects = outcome.defects()
    points += [_of_defect(defect, _level_of(defect, outcome)) for defect in defects]

    listed = {(defect.id, defect.issue) for defect in defects}
    for remark in outcome.remarks():
        if (remark.id, remark.issue) not in listed:
            listed.add((remark.id, remark.issue))
            points.append(_of_defect(remark, "older" if remark.severity == "older" else "minor"))
    return sorted(points, key=lambda point: LEVELS.index(point.level))


def dropped_points(round_: Round, outcome: Outcome) -> list[Point]:
    """Return the defects that this round raised and that the outcome no longer holds."""
    kept = {defect.id for defect in [*outcome.defects(), *outcome.remarks()]}
    return [_of_defect(defect, "dropped") for defect in round_.improvements if defect.id not in kept]


def as_plain_text(point: Point) -> str:
    """Write a point without its place, for a format that has only one field of text."""
    lines = [point.message or point.rule]
    if point.is_remark:
        lines.append(f"This {point.level} defect blocks nothing.")
    if point.facts:
        lines.append(f"({'; '.join(point.facts)})")
    if point.fix:
        lines.append(f"Fix: {point.fix}")
    for listing in point.listings:
        ending = ":" if listing.text.strip() else "."
        lines += ["", listing.title.capitalize() + ending]
        lines += [f"    {line}" for line in listing.text.splitlines()]
    return "\n".join(lines)


def _of_finding(finding: Finding) -> Point:
    listings = []
    if finding.test and finding.test.output.strip():
        listings.append(Listing("the test's output", finding.test.output))
    return Point(
        level=_LEVEL_OF_FINDING[finding.severity],
        rule=finding.rule,
        message=finding.message,
        id=finding.id,
        path=finding.path,
        line=finding.line,
        commit=finding.commit,
        quote=finding.quote,
        fix=finding.advice,
        listings=tuple(listings),
    )


def _level_of(defect: Defect, outcome: Outcome) -> Level:
    is_supported = defect.is_reproduced or (defect.found_in and defect.can_block)
    if not is_supported:
        return "unverified"
    return "error" if outcome.verdict == "reject" else "review"


def _of_defect(defect: Defect, level: Level) -> Point:
    return Point(
        level=level,
        rule=f"judge/{shorten(defect.dimension, _MAX_DIMENSION_CHARS) or 'other'}",
        message=defect.issue,
        id=defect.id,
        path=defect.path,
        line=defect.line,
        quote=defect.quote,
        fix=defect.suggestion,
        facts=tuple(filter(None, [_fact_of_quote(defect), _fact_of_proof(defect)])),
        listings=_listings_of(defect),
        is_reproduced=defect.is_reproduced,
    )


def _fact_of_quote(defect: Defect) -> str:
    if defect.found_in == "task":
        return "quoted from the task"
    if defect.removed:
        return "a removed line"
    if defect.found_in:
        return ""
    return "the judge's quote is not in the change" if defect.quote else "the judge quoted nothing"


def _fact_of_proof(defect: Defect) -> str:
    proof = defect.proof
    if not proof:
        return ""
    if proof.status == "reproduced":
        return "reproduced by a script"
    if proof.status == "not_shown":
        return "not shown: its own script passes, so it cannot block"
    return f"unproven: {_WHY_UNPROVEN[proof.why]}" if proof.why else "unproven"


def _listings_of(defect: Defect) -> tuple[Listing, ...]:
    """Return a defect's reproducer script, and its output before and after the change.

    A script that Judge has not run is not shown.
    """
    proof = defect.proof
    if not proof:
        return ()
    listings = [Listing("the script", defect.reproducer)] if defect.reproducer else []
    for side, result in (("before", proof.base), ("after", proof.head)):
        if result:
            listings.append(Listing(f"{side} the change it {_ending(result)}", result.output))
    return tuple(listings)


def _ending(result: ScriptResult) -> str:
    if result.exit_code is None:
        return "does not finish"
    return "passes" if result.exit_code == 0 else f"fails (exit {result.exit_code})"
