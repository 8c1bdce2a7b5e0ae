"""Honour `judge: allow RULE`, on a finding's line or in a comment of its own just above."""

import re
from collections import Counter
from typing import NamedTuple

from judge_hook.core.change import FileChange
from judge_hook.core.reasons import Reason
from judge_hook.core.records import Finding
from judge_hook.core.text import decode
from judge_hook.rules.common.subject import Subject

_EXCUSE = r"(?i)judge: ?allow[ \t]+([\w-]++(?: ?, ?[\w-]++)*+)"


class _Place(NamedTuple):
    line: int
    rule: str


def excused_rules(text: str) -> list[str]:
    """List the rules that a `judge: allow RULE` comment in this line names."""
    if "judge:" not in text.lower():
        return []
    return [name.strip().lower() for listed in re.findall(_EXCUSE, text) for name in listed.split(",")]


class Excuses:
    """The excuses (`judge: allow` comments) in a change's files, read when a finding first needs them."""

    def __init__(self, subject: Subject) -> None:
        self._change = subject.change
        self._files = {file.path: file for file in subject.change.files}
        self._is_new_by_path: dict[str, dict[_Place, bool]] = {}

    def apply(self, finding: Finding) -> Finding | None:
        """Return the finding, or None if an excuse that was there before the change covers it.

        An excuse that the change itself adds only lowers a block to a review.
        """
        if not finding.path or not finding.line:
            return finding
        if finding.rule == "secret" or finding.reason == Reason.RULE_ERROR:
            return finding
        if finding.path not in self._is_new_by_path:
            self._is_new_by_path[finding.path] = self._read(finding.path)
        is_new = self._is_new_by_path[finding.path]
        place = _Place(finding.line, finding.rule.lower())
        if place not in is_new:
            return finding
        if not is_new[place]:
            return None
        if finding.severity == "block":
            finding.severity = "review"
            finding.way_past = "this change adds the excuse itself, so a person has to agree to it"
        return finding

    def _read(self, path: str) -> dict[_Place, bool]:
        """Return, for each excused line and rule, whether the change adds the excuse."""
        file = self._files.get(path, FileChange(path, path))
        added = _added_excuses(file)
        is_new = {}
        for number, text in self._known_lines(file).items():
            for rule in excused_rules(text):
                place = _Place(number, rule)
                is_new[place] = place in added
                if re.match(r"(?i)\W*+judge:", text):  # a comment of its own covers the next line
                    is_new[_Place(number + 1, rule)] = place in added
        return is_new

    def _known_lines(self, file: FileChange) -> dict[int, str]:
        if self._change.after and file.status != "added":
            text = decode(self._change.after.read(file.path) or b"")
            return dict(enumerate(text.split("\n"), 1))
        return {line.number: line.text for hunk in file.hunks for line in hunk.lines if line.marker != "-"}


def _added_excuses(file: FileChange) -> set[_Place]:
    """Find the excuses on added lines, other than those on a line that was only edited."""
    new = set()
    for hunk in file.hunks:
        removed = Counter(rule for row in hunk.rows if row[0] == "-" for rule in excused_rules(row))
        added_lines = (line for line in hunk.lines if line.marker == "+")
        added = [_Place(line.number, rule) for line in added_lines for rule in excused_rules(line.text)]
        grown = Counter(place.rule for place in added) - removed
        new |= {place for place in added if place.rule in grown}
    return new
