"""Put what the tests have shown into findings.

The tests see excluded paths, so their output and even their ids may quote one. A finding's message
goes to the judges, so it names a test only by words that stand in a file which they may read.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from judge_hook.config.rules import BENT_TEST, TEST_FAILURE, VACUOUS_TEST
from judge_hook.core.records import FailedTest, Finding, Severity
from judge_hook.core.text import first_of, plural, shorten
from judge_hook.evidence.reproducers import abridged, without_excluded
from judge_hook.evidence.runners.report import Failure
from judge_hook.evidence.signatures import signature
from judge_hook.evidence.suite.comparing import BLOCKING, Blame, Blamed
from judge_hook.evidence.suite.places import Place, place_of
from judge_hook.evidence.suite.session import Selection, Session
from judge_hook.git.repository import GitTree

_MOST_BLOCKS = 10
_MOST_BENT = 5
_NAME_CHARS = 200
_WAY_PAST = "if the failure is not this change's fault, a person can override the verdict"


class Reporter:
    """Makes the findings of one change's tests."""

    def __init__(
        self, session: Session, selection: Selection, is_excluded: Callable[[str], bool] | None
    ) -> None:
        self._session = session
        self._selection = selection
        self._is_excluded = is_excluded or (lambda path: False)
        open_to_models = without_excluded(session.workspace, session.sides.head, is_excluded)
        hides = open_to_models.edits or open_to_models.dependencies is not None
        self._without_excluded = open_to_models if hides else None
        changed = (path for file in session.change.files for path in (file.path, file.old_path))
        self._has_excluded = bool(hides) or any(map(self._is_excluded, changed))

    def blocks(self, blamed: Sequence[Blamed]) -> list[Finding]:
        """Make a finding for each failure that the change has caused."""
        caused = [one for one in blamed if one.blame in BLOCKING]
        findings = []
        for failure, blame, _ in caused[:_MOST_BLOCKS]:
            said = blame.value
            if failure.kind == "build" and failure.id != self._session.command:
                said = "does not compile or load with the change"
            clean = self._without_excluded_text(failure)
            finding = self._finding(TEST_FAILURE, "block", clean or failure, said, is_private=not clean)
            finding.fix = f"make `{shorten(self._session.command, _NAME_CHARS)}` pass"
            finding.way_past = _WAY_PAST
            findings.append(finding)
        if len(caused) > _MOST_BLOCKS:
            more = f"the change breaks {plural(len(caused) - _MOST_BLOCKS, 'further test')}"
            findings.append(Finding(rule=TEST_FAILURE, severity="block", message=more, way_past=_WAY_PAST))
        return findings

    def notes(self, blamed: Sequence[Blamed], blames: Sequence[Blame]) -> Iterator[Finding]:
        """Make one finding for each kind of failure that does not block."""
        groups: dict[tuple[Blame, str], list[Failure]] = {}
        for failure, blame, cause in blamed:
            if blame in blames:
                groups.setdefault((blame, cause), []).append(failure)
        for (blame, cause), (failure, *others) in list(groups.items())[:_MOST_BLOCKS]:
            said = f"{blame.value}, where {self._session.secrets.mask(cause)}" if cause else blame.value
            if others:
                said += f" (the same holds for {plural(len(others), 'other test')})"
            yield self._finding(TEST_FAILURE, "note", failure, said, self._has_excluded)

    def bent(self, failures: Sequence[Failure]) -> Iterator[Finding]:
        """Make a finding for each old test that the new code fails."""
        said = "fails with the new code as it was written before, and the change edits or removes it"
        for failure in failures[:_MOST_BENT]:
            finding = self._finding(
                BENT_TEST, "note", failure, said, self._has_excluded, self._session.sides.base
            )
            finding.fix = (
                "unless the task asks for that behaviour to change, restore the test and fix the code"
            )
            finding.line = None  # it is the old file's
            yield finding

    def vacuous(self, paths: Sequence[str]) -> Iterator[Finding]:
        """Make the finding that the change's tests pass without its code."""
        paths = [path for path in paths if not self._is_excluded(path)]
        if paths:
            files = ", ".join(first_of(paths, 3))
            yield Finding(
                rule=VACUOUS_TEST,
                severity="note",
                path=paths[0],
                message=f"the tests in {files} pass with the old code too, so they prove nothing",
                fix="for a fix, add a test that fails without it",
            )

    def _finding(
        self,
        rule: str,
        severity: Severity,
        failure: Failure,
        said: str,
        is_private: bool,
        tree: GitTree | None = None,
    ) -> Finding:
        place = place_of(failure, tree or self._session.sides.head)
        if place.path and self._is_excluded(place.path):
            place = Place()
        mask = self._session.secrets.mask
        failure = failure._replace(id=mask(failure.id), name=mask(failure.name), output=mask(failure.output))
        return Finding(
            rule=rule,
            severity=severity,
            path=place.path,
            line=place.line,
            message=f"{self._name(failure, place, is_private)} {said}",
            test=FailedTest(id=failure.id, output=abridged(failure.output), private=is_private),
        )

    def _name(self, failure: Failure, place: Place, is_private: bool) -> str:
        if failure.id == self._session.command:
            return f"the test command `{shorten(failure.id, _NAME_CHARS)}`"
        if not is_private:
            return shorten(failure.id, _NAME_CHARS)
        if place.line:
            return f"{shorten(failure.name, _NAME_CHARS)} in {place.path}"
        return f"a test in {place.path}" if place.path else "a test"

    def _without_excluded_text(self, failure: Failure) -> Failure | None:
        """Return the same failure from a run without the excluded paths, or None if it differs there."""
        if not self._without_excluded:
            return failure
        again = self._failures_without_excluded.get(failure.id)
        return again if again and signature(again.output) == signature(failure.output) else None

    @cached_property
    def _failures_without_excluded(self) -> dict[str, Failure]:
        session, layout = self._session, self._without_excluded
        if not layout or not session.has_time:
            return {}
        narrowing = session.layout(session.sides.head, self._selection).edits
        [result] = session.run([layout._replace(edits={**narrowing, **layout.edits}, with_build_caches=True)])
        return {one.id: one for one in result.failures(session.command, is_partial=False)}
