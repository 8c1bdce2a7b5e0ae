"""Test a change: run its suite, find the cause of each failure, and look for tests that prove nothing."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from judge_hook.config.rules import TEST_FAILURE
from judge_hook.core.records import Finding, SuiteRun
from judge_hook.evidence.suite.causes import Causes
from judge_hook.evidence.suite.comparing import Blame, blame_failures
from judge_hook.evidence.suite.crossing import cross
from judge_hook.evidence.suite.reporting import Reporter
from judge_hook.evidence.suite.session import Session

_CLAIMS_A_FIX = (
    r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|regressions?|repair\w*|corrects?|resolves?|crash\w*)\b"
    r"|修复|修正"
)
_KEEPS_BEHAVIOUR = (
    r"(?i)\b(?:refactor\w*|renam\w+|clean ?up|tidy|simplif\w+|speed|faster|optimi[sz]\w+|format\w*)\b"
)
# Failures that may be the change's fault, although code cannot show it.
_FOR_THE_JUDGES = (Blame.NEW_CRASH, Blame.UNCONFIRMED)
_HARMLESS = (Blame.BEFORE, Blame.FLAKY, Blame.SURROUNDINGS)


class Tested(NamedTuple):
    """The results of testing a change."""

    suite: SuiteRun
    findings: Sequence[Finding] = ()
    doubts: Sequence[Finding] = ()  # those among them that a judge should look into


def run_tests(session: Session, task: str, is_excluded: Callable[[str], bool] | None) -> Tested:
    """Run the project's tests on a change, with any reruns on the base and the head that are needed."""
    first = session.first_run()
    if not first:
        why = "the whole suite is too slow, and no test is near the change"
        return Tested(SuiteRun(command=session.command, status="stopped", why=why))
    suite = first.result.summary(session.command, sorted(first.selection or ()))
    if suite.status == "cannot_run":
        return Tested(suite.model_copy(update={"why": session.secrets.mask(suite.why)}))

    causes = Causes(session)
    reporter = Reporter(session, first.selection, is_excluded)
    blamed = blame_failures(session, first, causes)
    if (
        not first.result.report.tests_run
        and blamed
        and all(one.blame == Blame.SURROUNDINGS for one in blamed)
    ):
        why = session.secrets.mask(blamed[0].cause)
        suite = suite.model_copy(update={"status": "cannot_run", "why": why})
    blocks = reporter.blocks(blamed)
    doubts = list(reporter.notes(blamed, _FOR_THE_JUDGES))
    notes = list(reporter.notes(blamed, _HARMLESS))
    if suite.status == "stopped" and suite.nearest:  # even a few tests do not end, so the change may hang
        doubts.append(
            Finding(rule=TEST_FAILURE, severity="note", message="the tests nearest the change do not end")
        )
    if suite.status in ("passed", "failed") and not blocks:
        crossed = cross(session, first, causes)
        doubts += reporter.bent(crossed.bent)
        if re.search(_CLAIMS_A_FIX, task):
            doubts += reporter.vacuous(crossed.vacuous)
        elif not re.search(_KEEPS_BEHAVIOUR, task):
            notes += reporter.vacuous(crossed.vacuous)
    return Tested(suite, [*blocks, *doubts, *notes], doubts)
