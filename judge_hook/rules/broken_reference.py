"""Find new undefined names, imports of what is not there, and dead relative links."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from judge_hook.core.change import FileChange
from judge_hook.core.globs import glob_matcher
from judge_hook.core.languages import is_in_folder, is_in_test_folder, language_of
from judge_hook.core.records import Finding, Severity
from judge_hook.rules.common.paths import (
    is_deep_among_tests,
    is_example,
    is_fixture,
    is_vendored,
    may_be_incomplete,
)
from judge_hook.rules.common.references.search import READERS, Dead, Search
from judge_hook.rules.common.references.side import Blocks, Side
from judge_hook.rules.common.subject import Source, Subject, excuse_hint, guarded

NAME = "broken-reference"
_IMPORTED_ASSETS = (".css", ".scss", ".json", ".svg", ".png", ".vue", ".svelte")
_TEMPLATE_FOLDERS = frozenset(
    "template templates boilerplate scaffold skeleton stubs partials includes".split()
)
# Documents that record the past, and are not kept up to date.
_HISTORY = r"(?i)change-?(?:log|s\b)|history|(?:^|/)(?:news|releases?|_posts|blog|archived?)\b|release.?notes"


def check_file(source: Source) -> Iterator[Finding]:
    """Report each Python name that the change leaves undefined."""
    if source.language != "python" or source.new is None or source.path.endswith(".pyi"):
        return
    from judge_hook.rules.common.references.python_names import undefined_names

    for name in undefined_names(source):
        is_loose = _is_loose(source.path, source.file.status == "added")
        severity: Severity = "block" if name.is_certain and not is_loose else "note"
        way_past = "if a host supplies the name, add `# noqa: F821` on the line"
        message = f"`{name.text}` is not defined"
        yield source.finding(NAME, severity, name.line, message, "define it or import it", way_past)


def check(subject: Subject) -> Iterator[Finding]:
    """Report imports and links that lead nowhere, also in files that the change does not touch."""
    change = subject.change
    if not change.before or not change.after:
        return
    before, after = Side(change.before), Side(change.after)
    added = {file.path for file in change.files if file.status == "added"}
    is_excluded = glob_matcher(subject.config.exclude)
    for reader, files in sorted(_files_by_reader(change.files).items()):
        search = Search(subject, reader, before, after)
        for file in files:
            yield from guarded(NAME, file.path, partial(_survey, search, file))
        for path in search.files_to_check():
            if not is_excluded(path):
                yield from guarded(NAME, path, partial(_findings_in, subject, search, path, path in added))


def _files_by_reader(files: list[FileChange]) -> dict[str, list[FileChange]]:
    groups = defaultdict(list)
    for file in files:
        is_gone = file.status == "deleted" or file.path != file.old_path
        if file.skipped and not is_gone:
            continue
        readers = {READERS.get(language_of(path)) for path in (file.old_path, file.path)}
        if is_gone:
            readers.add("links")  # a document can link to any file
        if is_gone and file.old_path.endswith(_IMPORTED_ASSETS):
            readers.add("javascript")
        for reader in filter(None, readers):
            groups[reader].append(file)
    return groups


def _survey(search: Search, file: FileChange) -> list[Finding]:
    """Call `search.survey(file)` and return no findings, so that `guarded` can run it as a check."""
    search.survey(file)
    return []


def _findings_in(subject: Subject, search: Search, path: str, is_new: bool) -> Iterator[Finding]:
    source = Source(subject, FileChange(path, path))
    for dead in search.dead_references(path):
        if dead.resolved_before:
            message = f"after this change, {dead.answer.problem}"
            fix = "update this, or restore what it needs"
        else:
            message = dead.answer.problem
            fix = "correct it, or add what it needs"
        severity: Severity = "block" if _is_certain(dead, path, is_new) else "note"
        yield source.finding(NAME, severity, dead.line, message, fix, excuse_hint(NAME))


def _is_certain(dead: Dead, path: str, is_new: bool) -> bool:
    if dead.answer.blocks is Blocks.NEVER or is_fixture(path) or is_vendored(path):
        return False
    if language_of(path) == "markdown" and re.search(_HISTORY, path):
        return False
    if dead.resolved_before:
        return True
    return dead.answer.blocks is Blocks.ALWAYS and not _is_loose(path, is_new)


def _is_loose(path: str, is_new: bool) -> bool:
    """Say whether a file may rightly have dead references, as a template, a fixture or an example may."""
    if language_of(path) == "markdown":
        return is_in_folder(path, _TEMPLATE_FOLDERS) or is_in_test_folder(path) or "template" in path.lower()
    if is_new:
        return may_be_incomplete(path)
    return is_fixture(path) or is_example(path) or is_deep_among_tests(path)
