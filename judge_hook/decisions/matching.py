"""Which findings and defects of a change people have already accepted."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from judge_hook.config.rules import MAX_PER_FILE
from judge_hook.core.records import Defect, Finding, Outcome, Round, Waiver
from judge_hook.core.text import one_line
from judge_hook.decisions.likeness import is_same_complaint
from judge_hook.decisions.locators import Locators, Place, Spot
from judge_hook.decisions.waivers import MAX_WORDS_CHARS


class InForce(NamedTuple):
    """A waiver that applies to the change being judged, with the place where its lines are now."""

    waiver: Waiver
    place: Place
    is_file_unchanged: bool = True  # the change does to the file just what the person saw

    def covers_finding(self, finding: Finding) -> bool:
        """Whether this waiver covers the finding: it is the same one that the person accepted."""
        waiver, place = self.waiver, self.place
        if finding.rule != waiver.rule:
            return False
        if not place.line:
            is_same = finding.id == waiver.id and (bool(finding.id) or finding.message == waiver.words)
            return is_same and finding.path == waiver.path
        if (finding.path, finding.line) != (place.path, place.line):
            return False
        is_same_name = bool(finding.id) and finding.id == waiver.id
        return is_same_name or one_line(finding.message, MAX_WORDS_CHARS) == waiver.words

    def covers_defect(self, defect: Defect) -> bool:
        """Whether this waiver covers the defect: the same complaint, at the same place."""
        return self._is_at(defect) and self.says_the_same(defect)

    def says_the_same(self, defect: Defect) -> bool:
        """Whether a defect is the waived one, going by its label, reproducer or wording, not its place."""
        waiver = self.waiver
        if not self.is_for_judges:
            return False
        if not waiver.words:  # they were held back, so the person accepted whatever is wrong with that code
            return defect.id == waiver.id
        if re.match(rf"\W*{self.label}\b", defect.issue):
            return True
        if waiver.script and waiver.script == defect.script_hash:
            return True
        code = f"{waiver.locator.code if waiver.locator else ''} {defect.quote if defect.path else ''}"
        return is_same_complaint(waiver.words, one_line(defect.issue, MAX_WORDS_CHARS), code)

    @property
    def label(self) -> str:
        """The id by which the judges' prompt refers to this waiver."""
        return self.waiver.id

    @property
    def is_for_judges(self) -> bool:
        """Whether the waived problem is one that a judge could report, so that judges are told of it.

        A secret is not, nor is a finding that only asks for a person's review.
        """
        waiver = self.waiver
        if not waiver.rule:
            return True
        return bool(waiver.id and waiver.words) and waiver.rule not in ("secret", "injection")

    def _is_at(self, defect: Defect) -> bool:
        if not self.place.line:  # something that is missing has no line, so a judge may quote any
            return self.waiver.path in (None, defect.path) or not defect.path
        if not defect.path or not defect.line:
            return not defect.found_in
        return defect.path == self.place.path and Spot(defect.line, defect.removed) in self.place.spots


def in_force(waivers: Iterable[Waiver], locators: Locators) -> list[InForce]:
    """Keep the waivers whose lines are still in this change, each once. A secret's waiver needs no lines."""
    standing: dict[tuple[object, ...], InForce] = {}
    for waiver in waivers:
        place = locators.find(waiver.locator) if waiver.locator else Place(waiver.path or "")
        if place:
            file = locators.file(place.path)
            is_unchanged = not place.line or bool(
                file and waiver.locator and file.digest == waiver.locator.file
            )
            key = (waiver.id, waiver.rule, waiver.path, waiver.words, place.line, is_unchanged)
            standing.setdefault(key, InForce(waiver, place, is_unchanged))
    return list(standing.values())


def waivers_by_finding(findings: Sequence[Finding], standing: Sequence[InForce]) -> list[Waiver | None]:
    """Give each finding the waiver that covers it, if there is one.

    A rule lists only its first findings in a file. Where it has listed that many, accepted ones
    could hide a new one, so they are covered only while the whole file is as the person saw it.
    """
    counts = Counter((one.rule, one.path, one.severity) for one in findings)
    waivers = []
    for finding in findings:
        may_hide_more = counts[finding.rule, finding.path, finding.severity] >= MAX_PER_FILE
        usable = (one for one in standing if one.is_file_unchanged or not may_hide_more)
        covering = (one.waiver for one in usable if one.covers_finding(finding))
        waivers.append(None if finding.severity == "note" else next(covering, None))
    return waivers


def waiver_of_defect(defect: Defect, standing: Sequence[InForce]) -> Waiver | None:
    """The waiver that covers a defect, if there is one."""
    return next((one.waiver for one in standing if one.covers_defect(defect)), None)


def is_accepted_anywhere(defect: Defect, standing: Sequence[InForce]) -> bool:
    """Whether a waiver matches this defect by file and description, ignoring line numbers.

    This is for a defect of another change, whose lines had other numbers.
    """
    return any(one.waiver.path == defect.path and one.says_the_same(defect) for one in standing)


def set_aside(round_: Round, standing: Sequence[InForce]) -> Round:
    """Move a round's accepted defects to `waived`, and work out its verdict from those that are left.

    The judge's low scores may be due to those defects alone, so they no longer reject by themselves.
    """
    waived, rest = [], []
    for defect in round_.improvements:
        waiver = waiver_of_defect(defect, standing)
        if waiver:
            waived.append(defect.model_copy(update={"waiver": waiver.key}))
        else:
            rest.append(defect)
    if all(defect.is_remark for defect in waived):
        return round_
    doubts = [defect for defect in rest if not defect.is_remark]
    verdict = round_.verdict
    is_shown = any(one.is_reproduced or (one.found_in and one.can_block) for one in doubts)
    if not doubts and not _lacks_more(round_, waived, standing):
        verdict = "accept"
    elif verdict == "reject" and not is_shown:
        verdict = "improve"
    changes = {"improvements": rest, "waived": waived, "verdict": verdict}
    return round_.model_copy(update=changes | {"unstable": round_.unstable and verdict != "accept"})


def _lacks_more(round_: Round, waived: Sequence[Defect], standing: Sequence[InForce]) -> bool:
    """Whether the judge lists a requirement as not met that nobody has accepted."""
    accepted = [text for one in standing for text in one.waiver.unmet]
    accepted += [text for defect in waived for text in (defect.requirement, defect.issue)]
    unmet = [requirement.text for requirement in round_.requirements if not requirement.met]
    return not all(any(is_same_complaint(text, other) for other in accepted) for text in unmet)


def waivers_used(
    findings: Sequence[Finding], rounds: Sequence[Round], standing: Sequence[InForce]
) -> list[Waiver]:
    """List the waivers that cover one of these findings, or a defect that a round has set aside."""
    keys = {defect.waiver for round_ in rounds for defect in round_.waived}
    of_defects = [one.waiver for one in standing if one.waiver.key in keys]
    return [*filter(None, waivers_by_finding(findings, standing)), *of_defects]


def accepted_defects(outcome: Outcome, standing: Sequence[InForce]) -> list[bool]:
    """Say for each defect of an earlier outcome of this diff whether people have accepted it since."""
    return [waiver_of_defect(defect, standing) is not None for defect in outcome.defects()]


def is_all_accepted(outcome: Outcome, standing: Sequence[InForce]) -> bool:
    """Whether an earlier outcome of this diff has defects, and people have accepted all of them since."""
    accepted = accepted_defects(outcome, standing)
    return bool(accepted) and all(accepted)
