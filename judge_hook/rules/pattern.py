"""Users' own rules: a regular expression that no added line may match."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from judge_hook.config.rules import PatternRule
from judge_hook.core.globs import glob_matcher
from judge_hook.core.records import Finding
from judge_hook.rules.common.subject import Source

_WINDOW = 1000  # a long line is searched in overlapping parts, since a user's pattern may be quadratic


def checker(rule: PatternRule) -> Callable[[Source], Iterator[Finding]]:
    pattern, applies = re.compile(rule.regex), glob_matcher(rule.paths or ["*"])

    def check_file(source: Source) -> Iterator[Finding]:
        if source.path in source.subject.gate_files or not applies(source.path):
            return
        moved = Counter(line.text.strip() for line in source.file.removed)
        for line in source.file.added:
            moved[line.text.strip()] -= 1
            if moved[line.text.strip()] < 0 and _holds(pattern, line.text):
                yield source.finding(rule.name, rule.severity, line, rule.message)

    return check_file


def _holds(pattern: re.Pattern[str], text: str) -> bool:
    for start in range(0, len(text), _WINDOW // 2):
        match = pattern.search(text, start, end := start + _WINDOW)
        if end >= len(text):
            return bool(match)
        if match and (match.end() < end or pattern.match(text, match.start())):  # `$` also matches at a cut
            return True
    return False
