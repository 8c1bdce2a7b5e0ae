"""Run the change's tests against the old code, and the old tests against the new code."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from judge_hook.core.languages import is_test
from judge_hook.evidence.files import edits_between
from judge_hook.evidence.reproducers import tree_id
from judge_hook.evidence.runners.report import Failure
from judge_hook.evidence.suite.causes import Causes
from judge_hook.evidence.suite.nearest import holds_tests, is_code
from judge_hook.evidence.suite.running import SuiteResult
from judge_hook.evidence.suite.session import FirstRun, Selection, Session
from judge_hook.evidence.workspace import Layout
from judge_hook.git.repository import GitTree

_CHECK = r"(?i)assert|expect|should|\bt\.(?:Error|Fatal|Run)|\btest|\bit\("


class Crossed(NamedTuple):
    """The results of running the new tests on the old code, and the old tests on the new code."""

    vacuous: list[str]  # the changed test files, if none of them fails without the changed code
    bent: list[Failure]  # old tests that fail with the new code, and that the change has edited or removed


def cross(session: Session, first: FirstRun, causes: Causes) -> Crossed:
    """Run the new tests on the old code and the old tests on the new code, where the change calls for it.

    Tests inside a source file stay with that file's side.
    """
    files = session.change.files
    written = [file.path for file in files if holds_tests(file.path) and re.search(_CHECK, file.added_text)]
    altered = [file.old_path for file in files if is_test(file.old_path) and file.status != "added"]
    changes_code = any(is_code(file.path) and not is_test(file.path) for file in files)
    base, head = session.sides
    layouts = {}
    if written and changes_code and base.paths():
        layouts["new tests"] = _mixed(session, base, head, written)
    if altered:
        # A changed helper, fixture or snapshot may matter to any test.
        selection = altered if all(map(holds_tests, altered)) else first.selection
        layouts["old tests"] = _mixed(session, head, base, selection)
    if not layouts or not session.has_time:
        return Crossed([], [])

    results = dict(zip(layouts, session.run(list(layouts.values())), strict=True))
    failing_now = {failure.id for failure in first.result.failures(session.command, is_partial=False)}
    on_old_code, old_tests = results.get("new tests"), results.get("old tests")
    return Crossed(
        vacuous=written if on_old_code and _all_pass(on_old_code, failing_now) else [],
        bent=list(_newly_failing(old_tests, session.command, failing_now, causes.of)) if old_tests else [],
    )


def _mixed(session: Session, code: GitTree, tests: GitTree, selection: Selection) -> Layout:
    """Lay out one side's code with the other side's tests."""
    differences = edits_between(session.workspace.repository, tree_id(code), tree_id(tests))
    swapped = {path: file for path, file in differences.items() if is_test(path)}
    narrowing = session.layout(tests, selection).edits
    return session.layout(code)._replace(edits={**swapped, **narrowing})


def _all_pass(result: SuiteResult, failing_now: set[str]) -> bool:
    report = result.report
    if not report.runners:
        return result.passed
    fails_otherwise = any(failure.id not in failing_now for failure in report.failures)
    return bool(report.passed) and not fails_otherwise and not result.run.exceeded


def _newly_failing(
    result: SuiteResult, command: str, failing_now: set[str], cause_of: Callable[[Failure], str]
) -> Iterator[Failure]:
    for failure in result.failures(command, is_partial=True):
        if failure.id not in failing_now and not cause_of(failure):
            yield failure
