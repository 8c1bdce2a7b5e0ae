"""Merge markers that a resolution left behind."""

import re
from collections.abc import Iterator

from judge_hook.core.change import Line
from judge_hook.core.languages import is_test
from judge_hook.core.records import Finding
from judge_hook.rules.common.paths import is_fixture
from judge_hook.rules.common.subject import Source, Subject

NAME = "conflict-marker"
_SIGNS = tuple(sign * 7 for sign in "<>|")
_DIVIDER = "=" * 7


def check(subject: Subject) -> Iterator[Finding]:
    """Lock files and generated files too: they conflict most often."""
    for file in subject.change.files:
        if file.skipped == "excluded" or not any(sign in file.added_text for sign in (*_SIGNS, _DIVIDER)):
            continue
        source = Source(subject, file)
        markers = [line for line in source.fresh if _is_marker(line, source)]
        shown = _shown_on_purpose(source, markers) if markers else set()
        for line in ([line for line in markers if line.number not in shown] or markers)[:1]:
            yield source.finding(
                NAME,
                "note" if line.number in shown else "block",
                line,
                "a merge conflict marker is left in the file",
                "finish resolving the conflict, and remove the markers",
            )


def _is_marker(line: Line, source: Source) -> bool:
    if line.text == _DIVIDER and source.language and not source.is_prose and source.new:
        from judge_hook.rules.common.trees import is_quoted  # in a comment it underlines a heading

        return not is_quoted(source, line)
    return line.text.startswith(_SIGNS) and line.text[7:8] in ("", " ")


def _shown_on_purpose(source: Source, markers: list[Line]) -> set[int]:
    """Documentation may show what a conflict looks like, and a test may hold one as its input."""
    from judge_hook.rules.common.markdown import fenced_lines
    from judge_hook.rules.common.trees import is_quoted

    is_the_subject = bool(re.search("(?i)conflict|merge|冲突", f"{source.path} {source.new}"))
    if source.language == "markdown":
        is_example = is_the_subject or "```" in source.lowered or "~~~" in source.lowered
        return fenced_lines(source.new or "") if is_example else set()
    if is_the_subject and source.file.status == "added" and is_fixture(source.path):
        return {line.number for line in markers}
    may_quote = is_the_subject and is_test(source.path)
    return {
        line.number
        for line in markers
        # The edit blocks of coding tools borrow git's markers.
        if line.text[8:] in ("SEARCH", "REPLACE") or (may_quote and is_quoted(source, line))
    }
