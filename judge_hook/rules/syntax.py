"""Find a file that parsed and no longer does, or a new one that does not."""

import re
from collections.abc import Iterator

from judge_hook.core.change import Files
from judge_hook.core.languages import is_named_as_test, language_of
from judge_hook.core.records import Finding
from judge_hook.rules.common.encodings import readings
from judge_hook.rules.common.limits import MAX_PARSED
from judge_hook.rules.common.parsing.examine import LANGUAGES, first_objection, problem_in
from judge_hook.rules.common.parsing.problem import Code, Problem
from judge_hook.rules.common.paths import is_deep_among_tests, is_example, is_fixture, may_be_incomplete
from judge_hook.rules.common.subject import Source, quoted

NAME = "syntax"
_WAY_PAST = "if it is broken on purpose, put it under fixtures/ or list it under [rules.exclude] syntax"


def check_file(source: Source) -> Iterator[Finding]:
    """Block a file that is certainly broken, and note one that may be."""
    if _language(source) == "notebook":  # too large to parse as JSON, but its cells are small
        yield from _check_cells(source)
    if _language(source) not in LANGUAGES or source.new is None:
        return
    change = source.subject.change
    problem = _problem_in_any_encoding(source, source.new, change.after, source.path)
    if not problem:
        if source.language == "notebook":
            yield from _check_cells(source)
        return
    if problem.certainty == "unchecked":
        yield source.finding(NAME, "note", problem.line, quoted(problem.message, 400))
        return
    is_new = _is_new(source)
    if not is_new and _was_as_broken(source, problem):
        return
    if problem.is_certain:
        summary = "the file does not parse" if is_new else "the file no longer parses"
    else:
        summary = "the file may not parse"
    message = f"{summary}: {quoted(problem.message)}"
    if problem.is_certain and not _may_be_broken_on_purpose(source, is_new):
        yield source.finding(NAME, "block", problem.line, message, "correct the syntax", _WAY_PAST)
    else:
        yield source.finding(NAME, "note", problem.line, message)


def _check_cells(source: Source) -> Iterator[Finding]:
    """Block a notebook's cell that is cut off, and note one that does not parse for another reason."""
    from judge_hook.rules.common.parsing.cells import broken_cells

    may_be_broken = _may_be_broken_on_purpose(source, _is_new(source))
    project = source.subject.change.after
    for problem in broken_cells(source.new or "", source.path, project, before=source.old or ""):
        message = f"a cell does not parse: {quoted(problem.message)}"
        if problem.is_certain and not may_be_broken:
            yield source.finding(NAME, "block", problem.line, message, "correct the syntax", _WAY_PAST)
        else:
            yield source.finding(NAME, "note", problem.line, message)


def _language(source: Source) -> str:
    """Return the language to parse. A notebook is JSON, unless its outputs make it too large for that."""
    is_readable_notebook = source.language == "notebook" and len(source.new or "") <= MAX_PARSED
    return "json" if is_readable_notebook else source.language


def _problem_in_any_encoding(source: Source, text: str, files: Files | None, path: str) -> Problem | None:
    """Return the least certain syntax error among the file's possible encodings, or None if one parses."""
    project = source.subject.change.after
    codes = [Code(_language(source), source.path, one, project) for one in readings(text, files, path)]
    if len(codes) > 1 and not all(map(first_objection, codes)):
        return None
    problems = []
    for code in codes:
        if not (problem := problem_in(code)):
            return None
        problems.append(problem)
    return min(problems, key=lambda one: (one.is_certain, -one.line))


def _is_new(source: Source) -> bool:
    """Say whether the file is new, or new to its language."""
    file = source.file
    return file.status == "added" or language_of(file.old_path) != language_of(file.path)


def _was_as_broken(source: Source, problem: Problem) -> bool:
    """Say whether the old version had a syntax error too, and one that was no less certain."""
    before = source.subject.change.before
    earlier = _problem_in_any_encoding(source, source.old or "", before, source.file.old_path)
    return earlier is not None and (earlier.is_certain or not problem.is_certain)


def _may_be_broken_on_purpose(source: Source, is_new: bool) -> bool:
    if is_fixture(source.path):
        return True
    if is_new:
        return may_be_incomplete(source.path)
    if is_deep_among_tests(source.path) and not is_named_as_test(source.path):
        return True
    return is_example(source.path) and bool(re.search(r"\{\{|\{%|<%", source.new or ""))
