"""Run users' own rules, each a regular expression that no added line may match."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from judge_hook.config.rules import PatternRule
from judge_hook.core.globs import glob_matcher
from judge_hook.core.records import Finding
from judge_hook.rules.common.subject import Source, excuse_hint

_WINDOW = 1000


def checker(rule: PatternRule) -> Callable[[Source], Iterator[Finding]]:
    """Make the `check_file` function of a rule from the config."""
    pattern = re.compile(rule.regex)
    applies_to = glob_matcher(rule.paths or ["*"])

    def check_file(source: Source) -> Iterator[Finding]:
        if source.path in source.subject.gate_files or not applies_to(source.path):
            return
        removed = Counter(line.text.strip() for line in source.file.removed)
        for line in source.file.added:
            if removed[line.text.strip()] > 0:  # it was only moved
                removed[line.text.strip()] -= 1
            elif _holds(pattern, line.text):
                yield source.finding(rule.name, rule.severity, line, rule.message, "", excuse_hint(rule.name))

    return check_file


def _holds(pattern: re.Pattern[str], text: str) -> bool:
    """Search a long line in overlapping parts, since a user's pattern may take quadratic time."""
    for start in range(0, len(text), _WINDOW // 2):
        end = start + _WINDOW
        match = pattern.search(text, start, end)
        if end >= len(text):
            return bool(match)
        # `$` also matches at the end of a part, so such a match is tried again on the whole line.
        if match and (match.end() < end or pattern.match(text, match.start())):
            return True
    return False
