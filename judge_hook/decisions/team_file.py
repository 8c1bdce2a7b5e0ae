"""The team's decisions: a committed file with one decision on each line.

PATTERN | REASON                    is shown to the judges of the files that match
PATH | REASON | DEFECT | CODE       also accepts that defect, while a line reads like CODE
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from judge_hook.core.change import Change, split_lines
from judge_hook.core.errors import JudgeError
from judge_hook.core.globs import glob_matcher
from judge_hook.core.records import Defect, Finding, Locator, Waiver
from judge_hook.core.text import decode_exactly, one_line, printable
from judge_hook.decisions.locators import Locators, code_of
from judge_hook.decisions.matching import InForce
from judge_hook.secrets.masking import mask

FILE = ".judge/decisions.txt"
RULE = "decisions-file"
MAX_BYTES = 256 * 2**10
_FORM = "write `PATH | REASON`, or `PATH | REASON | DEFECT | CODE`"
_CONTROL = r"[\x00-\x08\x0b-\x1f]"
_MAX_FIELD_CHARS = 300


class TeamDecision(NamedTuple):
    """One decision, parsed from a line of the team's decisions file."""

    path: str  # a pattern as in .gitignore; a plain path if the line names a defect
    reason: str
    defect: str = ""
    code: str = ""

    def applies_to(self, paths: Collection[str]) -> bool:
        """Whether the decision is about one of these files."""
        if self.defect:
            return self.path.removeprefix("/") in paths
        return any(map(glob_matcher([self.path]), paths))


class TeamFile(NamedTuple):
    """The parsed decisions file: its valid decisions, and its first problem if it has one."""

    decisions: Sequence[TeamDecision] = ()
    problem: str = ""
    line: int | None = None

    def in_force(self, locators: Locators) -> Iterator[InForce]:
        """Yield a waiver for each line of the change's files that a decision names."""
        for decision in self.decisions:
            file = locators.file(decision.path.removeprefix("/")) if decision.defect else None
            for place in file.places_of(code_of(decision.code)) if file else ():
                waiver = Waiver(
                    id=Defect(path=place.path, quote=decision.code + decision.defect).id,
                    path=place.path,
                    words=decision.defect,
                    locator=Locator(path=place.path, line=place.line, code=decision.code),
                    who=f"the team in {FILE}",
                    reason=one_line(decision.reason, _MAX_FIELD_CHARS),
                )
                yield InForce(waiver, place)


def parse(data: bytes) -> TeamFile:
    """Parse the decisions file. Its valid lines count even if others are not."""
    if len(data) > MAX_BYTES:
        return TeamFile(problem=f"it is larger than {MAX_BYTES >> 10} KB; remove decisions that have lapsed")
    try:
        text = decode_exactly(data, "it")
    except JudgeError as error:
        return TeamFile(problem=str(error))
    decisions, problems = [], []
    for number, line in enumerate(split_lines(text.replace("\r\n", "\n").replace("\r", "\n")), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            decisions.append(_parse_line(line))
        except JudgeError as error:
            problems.append((f"line {number}: {error}", number))
    return TeamFile(decisions, *problems[0]) if problems else TeamFile(decisions)


def _parse_line(line: str) -> TeamDecision:
    fields = [field.strip() for field in line.split("|", 3)]  # the code may hold more bars
    if len(fields) not in (2, 4) or not all(fields) or re.search(_CONTROL, line):
        raise JudgeError(_FORM)
    decision = TeamDecision(*fields)
    decision.applies_to([])  # raises for a bad pattern
    return decision


def read(data: bytes | None, change: Change) -> TeamFile:
    """Parse the policy's copy of the decisions file. It does not count for the change that brings it."""
    if not data or not change.after or (_edits_file(change) and data == _own_copy(change)):
        return TeamFile()
    return parse(data)


def findings(team_file: TeamFile, change: Change) -> list[Finding]:
    """The findings about a broken decisions file.

    A change that breaks the file is blocked. While it is broken, every change but its fix goes to a person.
    """
    if _edits_file(change):
        own = parse(_own_copy(change) or b"")
        if not own.problem:
            return []
        message = f"{FILE} cannot be read: {own.problem}"
        return [Finding(rule=RULE, severity="block", path=FILE, line=own.line, message=message)]
    if not team_file.problem or not change.judged:
        return []
    message = f"the team's decisions in {FILE} were not all read: {team_file.problem}"
    return [Finding(rule=RULE, severity="review", message=message, fix="fix the file on the default branch")]


def _edits_file(change: Change) -> bool:
    return bool(change.after) and any(FILE in (file.path, file.old_path) for file in change.files)


def _own_copy(change: Change) -> bytes | None:
    return change.after.read(FILE) if change.after else None


def lines_to_offer(waivers: Sequence[Waiver]) -> list[str]:
    """Format waivers as lines for the team's decisions file. Only those for a judge's defect qualify."""
    lines = [_line_for(waiver, waiver.locator) for waiver in waivers if waiver.locator and not waiver.rule]
    return list(dict.fromkeys(filter(None, lines)))


def _line_for(waiver: Waiver, locator: Locator) -> str:
    """Format one waiver as a line of the decisions file. Empty if its path or code would not parse back."""
    is_plain = "|" not in locator.path and all(printable(one) == one for one in (locator.path, locator.code))
    if not (is_plain and locator.code and waiver.words):
        return ""
    path = f"/{locator.path}" if locator.path.startswith("#") else locator.path
    texts = [printable(text).replace("|", "/") for text in (f"{waiver.reason} ({waiver.who})", waiver.words)]
    return mask(" | ".join([path, *texts, locator.code]))
