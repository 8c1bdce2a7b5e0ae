"""Note the ways to make checks pass without fixing the code, for the judges to weigh."""

from collections.abc import Iterable, Iterator

from judge_hook.core.records import Finding
from judge_hook.rules.common.subject import Source, Subject
from judge_hook.rules.common.weakening import rewritten, switched_off
from judge_hook.rules.common.weakening.signs import Weakening, holds_tests

NAME = "weakened-test"


def check_file(source: Source) -> Iterator[Finding]:
    """Note the checks that one file switches off, and the tests that it disarms."""
    yield from _notes(source, switched_off.find(source))
    if source.file.old_path != source.path:
        yield from _renamed_away(source)
    if holds_tests(source.file):
        from judge_hook.rules.common.weakening import bypassed, skipped

        yield from _notes(source, skipped.find(source))
        yield from _notes(source, bypassed.find(source))


def check(subject: Subject) -> Iterator[Finding]:
    """Note what only the whole change shows: lost tests, and values rewritten to fit."""
    files = subject.change.judged
    tests = [file for file in files if holds_tests(file)]
    if any(file.removed for file in tests):
        from judge_hook.rules.common.weakening import removed

        arrivals = {line.text.strip() for file in tests for line in file.added}
        for source in (Source(subject, file) for file in tests):
            yield from _notes(source, removed.find(source, arrivals))
    if not rewritten.changes_code(files):
        for source in (Source(subject, file) for file in files):
            yield from _notes(source, rewritten.find(source))


def _renamed_away(source: Source) -> Iterator[Finding]:
    from judge_hook.rules.common.weakening.removed import is_renamed_out_of_tests

    if is_renamed_out_of_tests(source.file) or switched_off.is_renamed_out_of_ci(source):
        message = f"{source.file.old_path} is renamed, so that its checks may no longer run"
        yield Finding(rule=NAME, severity="note", path=source.path, message=message)


def _notes(source: Source, weakenings: Iterable[Weakening]) -> Iterator[Finding]:
    return (source.finding(NAME, "note", line, message) for message, line in weakenings)
