"""What the judges of one chunk are told about people's decisions."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from judge_hook.core.text import first_of, one_line, printable
from judge_hook.decisions.matching import InForce
from judge_hook.decisions.team_file import TeamDecision

_MAX_LINES = 30
_MAX_LINE_CHARS = 1000


class Decided(NamedTuple):
    """The decisions that bear on a change."""

    waivers: Sequence[InForce] = ()
    team: Sequence[TeamDecision] = ()

    def accepted_in(self, paths: Collection[str]) -> str:
        """List the accepted defects and findings in these files, and those that have no line."""
        told = [one for one in self.waivers if one.is_for_judges]
        return _listed([_accepted(one) for one in told if one.place.path in paths or not one.waiver.path])

    def reasons_for(self, paths: Collection[str]) -> str:
        """List the team's general decisions about these files."""
        general = [one for one in self.team if not one.defect and one.applies_to(paths)]
        return _listed([f"{one.path}: {one.reason}" for one in general])


NOTHING_DECIDED = Decided()


def _accepted(standing: InForce) -> str:
    waiver, place = standing.waiver, standing.place
    where = f"{place.path}:{place.line} " if place.line else ""
    return f"[{standing.label}] {where}{waiver.words or 'A defect.'} Accepted because: {waiver.reason}"


def _listed(lines: list[str]) -> str:
    newest_first = [printable(one_line(line, _MAX_LINE_CHARS)) for line in reversed(lines)]
    return "\n".join(first_of(newest_first, _MAX_LINES))
