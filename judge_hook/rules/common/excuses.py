"""`judge: allow RULE`, on a finding's line or in a comment of its own just above."""

import re
from collections import Counter

from judge_hook.core.change import FileChange
from judge_hook.core.records import Finding
from judge_hook.core.text import decode
from judge_hook.rules.common.subject import RULE_ERROR, Subject

_EXCUSE = r"(?i)judge: ?allow[ \t]+([\w-]++(?: ?, ?[\w-]++)*+)"


def excused_rules(text: str) -> list[str]:
    if "judge:" not in text.lower():
        return []
    return [name.strip().lower() for listed in re.findall(_EXCUSE, text) for name in listed.split(",")]


class Excuses:
    def __init__(self, subject: Subject) -> None:
        self._change = subject.change
        self._files = {file.path: file for file in subject.change.files}
        self._found: dict[str, dict[tuple[int, str], bool]] = {}

    def apply(self, finding: Finding) -> Finding | None:
        """An excuse that was there drops the finding. One that the change brings only lifts a block."""
        if not finding.path or not finding.line or finding.rule == "secret" or finding.reason == RULE_ERROR:
            return finding
        if finding.path not in self._found:
            self._found[finding.path] = self._read(finding.path)
        is_new = self._found[finding.path].get((finding.line, finding.rule.lower()))
        if is_new and finding.severity == "block":
            finding.severity = "review"
            finding.fix = "this change adds the excuse itself, so a person has to agree to it"
        return None if is_new is False else finding

    def _read(self, path: str) -> dict[tuple[int, str], bool]:
        """For each excused line and rule, whether the excuse is new."""
        file = self._files.get(path, FileChange(path, path))
        new = set()
        for hunk in file.hunks:
            edited = Counter(name for row in hunk.rows if row[0] == "-" for name in excused_rules(row))
            added = [
                (one.number, name)
                for one in hunk.lines
                if one.marker == "+"
                for name in excused_rules(one.text)
            ]
            grown = Counter(name for _, name in added) - edited
            new |= {(number, name) for number, name in added if name in grown}
        lines = {line.number: line.text for hunk in file.hunks for line in hunk.lines if line.marker != "-"}
        if self._change.after and file.status != "added":
            lines = dict(enumerate(decode(self._change.after.read(path) or b"").split("\n"), 1))
        found = {}
        for number, text in lines.items():
            for name in excused_rules(text):
                found[number, name] = (number, name) in new
                if re.match(r"(?i)\W*+judge:", text):
                    found[number + 1, name] = (number, name) in new
        return found
