"""Compare the head's test failures with the base, and decide which of them the change has caused."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from judge_hook.core.change import Change
from judge_hook.evidence.reproducers import tree_id
from judge_hook.evidence.runners.report import Failure
from judge_hook.evidence.signatures import error_signature
from judge_hook.evidence.suite.causes import Causes
from judge_hook.evidence.suite.places import is_written_by, place_of
from judge_hook.evidence.suite.running import SuiteResult
from judge_hook.evidence.suite.session import FirstRun, Selection, Session

# A test that fails at random would pass one such check too often, so quick ones are checked again.
_MOST_CHECKS = 3
_QUICK_SHARE = 1 / 6  # of the time that is left
_MOST_FILES_LOOKED_UP = 30


class Blame(Enum):
    """The cause to which a test failure is attributed. Each value completes the sentence "The test ..."."""

    REGRESSION = "fails with the change, and did not before"
    NEW_TEST = "is new, and fails"
    NEW_CRASH = "is new, and crashes before any assertion fails"
    BEFORE = "failed before the change too"
    FLAKY = "fails in some runs and passes in others"
    UNCONFIRMED = "fails, and Judge could not show that it passed before"
    SURROUNDINGS = "fails in the sandbox"


BLOCKING = (Blame.REGRESSION, Blame.NEW_TEST)


class Blamed(NamedTuple):
    """A failure on the head, and what it comes from."""

    failure: Failure
    blame: Blame
    cause: str = ""  # what the sandbox lacks, for `SURROUNDINGS`


def blame_failures(session: Session, first: FirstRun, causes: Causes) -> list[Blamed]:
    """Decide for each failure of the first run whether the change caused it.

    The base is run only if one of them may be the change's fault.
    """
    settled, suspects = [], []
    for failure in first.result.failures(session.command, is_partial=first.selection is not None):
        if cause := causes.of(failure):
            settled.append(Blamed(failure, Blame.SURROUNDINGS, cause))
        else:
            suspects.append(Blamed(failure, Blame.UNCONFIRMED))
    if not suspects or not session.has_time:
        return [*suspects, *settled]

    selection = _for_repeats(session, first, [one.failure for one in suspects])
    layouts = [session.layout(tree, selection) for tree in session.sides]
    for check in range(_MOST_CHECKS):
        # A result of the base from another change may be days old, and tests also fail by the date.
        base, head = session.run(layouts, attempt=f"{tree_id(session.sides.head)} {check}")
        if check and (base.run.exceeded or head.run.exceeded):
            break
        sides = _BothSides(session.change, session.command, base, head, is_partial=selection is not None)
        checked = [sides.blame(one.failure, is_repeat=check > 0) for one in suspects]
        suspects = [one for one in checked if one.blame in BLOCKING]
        settled += [one for one in checked if one.blame not in BLOCKING]
        if not suspects or max(base.run.seconds, head.run.seconds) > session.seconds_left * _QUICK_SHARE:
            break
    return [*suspects, *settled]


def _for_repeats(session: Session, first: FirstRun, failures: Sequence[Failure]) -> Selection:
    """Choose the tests to run again: the same ones if they are quick, or else only the files that failed."""
    selection = first.selection
    if first.result.run.seconds > session.seconds_left * _QUICK_SHARE:
        one_per_file = list({failure.file: failure for failure in failures}.values())
        paths = [place_of(one, session.sides.head).path for one in one_per_file[:_MOST_FILES_LOOKED_UP]]
        if all(paths) and len(paths) == len(one_per_file):
            selection = set(filter(None, paths))
    if selection is None:
        return None
    return {*selection, *(file.old_path for file in session.change.files if file.path in selection)}


class _BothSides:
    """One run of the base, and one more of the head with the same tests."""

    def __init__(
        self, change: Change, command: str, base: SuiteResult, head: SuiteResult, is_partial: bool
    ) -> None:
        self._change, self._command = change, command
        self._base, self._head = base, head
        self._failing_now = {failure.id for failure in head.failures(command, is_partial)}
        self._failed_before = {failure.id for failure in base.failures(command, is_partial=False)}
        errors = {failure.id: error_signature(failure.output) for failure in base.report.failures}
        self._errors_before = set(errors.values()) - {""}
        self._errors_gone = {error for test, error in errors.items() if test not in self._failing_now} - {""}

    def blame(self, failure: Failure, is_repeat: bool) -> Blamed:
        """Decide whether the change caused one failure.

        With `is_repeat`, it has already passed at the base once.
        """
        blame = self._of_command() if failure.id == self._command else self._of_test(failure)
        if failure.id not in self._failing_now and blame != Blame.BEFORE:
            blame = Blame.UNCONFIRMED if self._head.run.code is None else Blame.FLAKY
        return Blamed(failure, Blame.FLAKY if is_repeat and blame == Blame.BEFORE else blame)

    def _of_command(self) -> Blame:
        """Classify a failure that only the command's exit code shows, as when nothing compiles."""
        stops_the_suite = self._base.report.tests_run and not self._head.report.tests_run
        if self._base.passed or stops_the_suite:
            return Blame.REGRESSION
        return Blame.BEFORE if self._command in self._failed_before else Blame.UNCONFIRMED

    def _of_test(self, failure: Failure) -> Blame:
        if failure.id in self._failed_before:
            return Blame.BEFORE
        if failure.id in self._base.report.passed_ids:
            return Blame.REGRESSION
        is_new = is_written_by(self._change, failure)
        error = error_signature(failure.output)
        # It was only renamed or moved, or it fails for the reason that older tests do.
        if error in self._errors_gone or (
            error in self._errors_before and (is_new or failure.kind == "build")
        ):
            return Blame.BEFORE
        if is_new:
            return Blame.NEW_TEST if failure.kind == "assertion" else Blame.NEW_CRASH
        return Blame.REGRESSION if self._base_reached(failure) else Blame.UNCONFIRMED

    def _base_reached(self, failure: Failure) -> bool:
        """Whether the base got as far as a test that its runner did not name. It may stop at a failure."""
        base, head = self._base.report, self._head.report
        if self._base.passed:
            return True
        if self._base.run.code is None or not base.tests_run:
            return False
        if any(one.kind == "build" and one.id not in self._failing_now for one in base.failures):
            return False  # the test may be in that file
        same_failures = bool(base.failures) and self._failed_before <= self._failing_now
        hides_tests = failure.kind == "build" and base.tests_run > head.tests_run
        return same_failures or hides_tests or (base.tests_run >= head.tests_run and failure.kind != "build")
