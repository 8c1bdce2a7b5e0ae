"""Find the markers that a merge left behind."""

import re
from collections.abc import Iterator

from judge_hook.core.change import Line
from judge_hook.core.languages import is_test
from judge_hook.core.records import Finding, Severity
from judge_hook.rules.common.limits import GRAMMARS
from judge_hook.rules.common.paths import is_fixture
from judge_hook.rules.common.subject import Source, Subject

NAME = "conflict-marker"
_OPENER, _BASE, _DIVIDER, _CLOSER = (sign * 7 for sign in "<|=>")
# What git writes after a marker: a ref, a path, a commit with its subject, or a stash's side.
_GIT_LABEL = (
    r"(?=.*\w)[\w./:@^~+#-]++|(?:parent of )?[0-9a-f]{7,64}(?:\.\.\.)? .*+"
    r"|Updated upstream|Stashed changes|Stash base|merged common ancestors|Temporary merge branch \d"
)
_ABOUT_CONFLICTS = r"(?i)conflict|conflit|konflikt|конфликт|冲突|衝突|競合|コンフリクト|충돌"
_LINES_OF_INTRODUCTION = 12
_WAY_PAST = "if it is an example, list the path under [rules.exclude] conflict-marker"


def check(subject: Subject) -> Iterator[Finding]:
    """Report the first marker in each file, in lock files too: they conflict most often."""
    signs = (_OPENER, _BASE, _DIVIDER, _CLOSER)
    for file in subject.change.files:
        if file.skipped == "excluded" or not any(sign in file.added_text for sign in signs):
            continue
        source = Source(subject, file)
        if markers := _markers(source):
            left_over = _left_over(source, markers)
            severity: Severity = "block" if left_over else "note"
            message = "a merge conflict marker is left in the file"
            fix = "finish resolving the conflict, and remove the markers"
            yield source.finding(NAME, severity, left_over or markers[0], message, fix, _WAY_PAST)


def _markers(source: Source) -> list[Line]:
    """Find the added lines that are markers, and not quotes, tables or underlines that look like them."""
    candidates = [
        line
        for line in source.fresh
        if line.text.startswith((_OPENER, _BASE, _CLOSER)) and line.text[7:8] in ("", " ")
    ]
    is_whole_conflict = {_OPENER, _CLOSER} <= {line.text[:7] for line in candidates}
    has_divider = any(line.text == _DIVIDER for line in source.file.added)
    if is_whole_conflict and has_divider:
        return candidates
    labelled = [line for line in candidates if re.fullmatch(_GIT_LABEL, line.text[8:300].rstrip())]
    return labelled or _stray_dividers(source)


def _stray_dividers(source: Source) -> list[Line]:
    """Find lone `=======` lines that make the code fail to parse. Elsewhere they underline a heading."""
    dividers = [line for line in source.fresh if line.text == _DIVIDER]
    if not dividers or source.new is None:
        return []
    from judge_hook.rules.common.parsing.examine import LANGUAGES, first_objection
    from judge_hook.rules.common.parsing.problem import Code

    code = Code(source.language, source.path, source.new)
    if code.language not in LANGUAGES or not first_objection(code):
        return []
    without_dividers = re.sub(rf"(?m)^{_DIVIDER}\r?$", "", code.text)
    return [] if first_objection(code._replace(text=without_dividers)) else dividers


def _left_over(source: Source, markers: list[Line]) -> Line | None:
    """Return the first marker that is not shown on purpose, by documentation or as a test's input."""
    is_about_conflicts = bool(re.search(f"{_ABOUT_CONFLICTS}|merge", f"{source.path} {source.new}"))
    if source.file.status == "added" and _is_test_input(source, is_about_conflicts):
        return None
    # The edit blocks of coding tools borrow git's markers.
    markers = [line for line in markers if line.text[8:] not in ("SEARCH", "REPLACE", "ORIGINAL", "UPDATED")]
    return next(
        (line for line in markers if not _is_shown(source, line, markers[0], is_about_conflicts)), None
    )


def _is_test_input(source: Source, is_about_conflicts: bool) -> bool:
    """Say whether a file is kept for tests, and could hold a conflict for them to read."""
    if source.language in GRAMMARS and not is_about_conflicts:
        return False
    return is_fixture(source.path) or (is_test(source.path) and source.language not in GRAMMARS)


def _is_shown(source: Source, line: Line, first: Line, is_about_conflicts: bool) -> bool:
    from judge_hook.rules.common.markdown import fenced_lines
    from judge_hook.rules.common.trees import is_quoted

    if source.language == "markdown":
        is_example = is_about_conflicts or "```" in source.lowered or "~~~" in source.lowered
        return is_example and line.number in fenced_lines(source.new or "")
    if source.language in GRAMMARS:
        is_expected = (is_about_conflicts and is_test(source.path)) or _is_introduced(source, first)
        return is_expected and is_quoted(source, line)
    is_log_or_lock = source.file.skipped or re.search(r"(?i)change|news|history", source.path)
    return not is_log_or_lock and _is_introduced(source, first)


def _is_introduced(source: Source, marker: Line) -> bool:
    """Say whether the file's name, or the text just above the marker, speaks of conflicts."""
    start = max(marker.number - 1 - _LINES_OF_INTRODUCTION, 0)
    above = "\n".join(source.lines[start : marker.number - 1])
    return bool(re.search(_ABOUT_CONFLICTS, f"{source.path} {above}"))
