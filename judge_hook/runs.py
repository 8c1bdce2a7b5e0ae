"""Run a change for the gate: the last attempt's reproducers first, then the tests beside the judges.

The sandbox's code is imported only once it is needed, since most pushes have no `[run]`.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from judge_hook.config.paths import modes_of
from judge_hook.config.rules import RUN_RULES, TEST_FAILURE
from judge_hook.config.run import RunConfig, tests_seconds
from judge_hook.core.reasons import Reason
from judge_hook.core.records import Defect, Execution, Finding, Outcome, Round
from judge_hook.core.text import decode
from judge_hook.core.threads import Job
from judge_hook.decide import History, Ran, needs_judges
from judge_hook.decisions.matching import is_accepted_anywhere
from judge_hook.evidence.scripts import ScriptRunner, SuiteNews
from judge_hook.git.repository import GitTree
from judge_hook.judges.chunks import excerpt_of
from judge_hook.judges.hearing import Hearing
from judge_hook.judges.quotes import is_in_task, locate
from judge_hook.rules import Subject
from judge_hook.rules.common.runner import as_configured
from judge_hook.rules.common.shadow import Shadow
from judge_hook.setup import Setup

if TYPE_CHECKING:
    from judge_hook.evidence.opening import Runs
    from judge_hook.evidence.suite.testing import Tested

_RUN_TABLE = r"(?m)^[ \t]*(?:\[ *run *[.\]]|run *[.=])"
_UNREAD = "an earlier defect is still there"
_TOLD_CHARS = 400


class ChangeRuns:
    """Runs the tests and the reproducers for one change.

    Call `start` first; the other methods wait for the tests.
    """

    def __init__(self, subject: Subject, shadow: Shadow, setup: Setup, history: History) -> None:
        self._shadow = shadow
        self._subject, self._setup, self._history = subject, setup, history
        self._change = subject.change
        self._execution: Execution | None = None
        self._kept_findings: Sequence[Finding] = ()
        self._tests: Job[Tested] | None = None
        self._is_repeat = False
        self.scripts: ScriptRunner | None = None
        self.sent_back: Hearing | None = None  # stands in for the judges if an earlier defect is still there

    def start(self, findings: Sequence[Finding]) -> History:
        """Replay earlier reproducers and start the tests, unless the verdict is already settled.

        Returns the history, without a remembered reject that rested only on tests which no longer block.
        """
        history, earlier = self._history, self._history.remembered
        if earlier and not self._is_rebased(earlier, findings):
            self._execution = earlier.execution
            self._kept_findings = [finding for finding in earlier.findings if finding.rule in RUN_RULES]
            return history
        is_open = needs_judges(findings, replace(history, remembered=None))
        if not is_open and history.restrictions.hold != Reason.FORK:
            return history
        runs = self._open()
        self._is_repeat = bool(earlier)
        if runs and history.last_attempt and not earlier:
            self.sent_back = self._replay(history.last_attempt, runs.scripts)
        if runs and not self.sent_back:
            self._start_tests(runs)
        if earlier and _only_tests_rejected(earlier) and not self.news().blocks:
            return replace(history, remembered=None)  # the judges were never heard out
        return history

    def findings(self) -> list[Finding]:
        """The tests' findings with the settings applied, without those that people dismissed or accepted."""
        if not self._tests:
            return self._history.open_findings(self._kept_findings)
        return self._as_configured(self._tested(self._tests).findings)

    def found(self) -> list[Finding]:
        """The tests' findings in this run, including those that people have accepted."""
        return as_configured(self._subject, self._tested(self._tests).findings) if self._tests else []

    def news(self) -> SuiteNews:
        """The test results for the judges: whether they block, and notes on the doubtful ones.

        A note has no path, so that every chunk gets it.
        """
        if not self._tests:
            return SuiteNews()
        doubts = self._as_configured(self._tested(self._tests).doubts)
        doubts += [one for one in self.findings() if one.severity == "review" and one not in doubts]
        told = [Finding(rule=one.rule, severity="note", message=_for_a_model(one)) for one in doubts]
        return SuiteNews(any(finding.severity == "block" for finding in self.findings()), told)

    def execution(self) -> Execution | None:
        """Whether the change was run, for the outcome."""
        if self._execution and self._tests:
            return self._execution.model_copy(update={"tests": self._tested(self._tests).suite})
        return self._execution

    def summary(self) -> Ran:
        """What `decide` must know besides the findings."""
        config, execution = self._setup.run_config, self.execution()
        lacks_a_run = execution is not None and not execution.ran
        return Ran(bool(config and config.required and lacks_a_run), self._is_repeat)

    def remembered_hearing(self, earlier: Outcome) -> Hearing:
        """Rebuild the judges' hearing from an earlier outcome. After a rebase, its reproducers run again."""
        caveats = earlier.execution.caveats() if earlier.execution else []
        notes = [note for note in earlier.notes if note not in caveats]
        if not self.scripts:
            return Hearing(earlier.rounds, notes=notes)
        from judge_hook.evidence.replaying import with_new_proofs

        return Hearing(with_new_proofs(earlier, self.scripts), notes=notes)

    def _is_rebased(self, earlier: Outcome, findings: Sequence[Finding]) -> bool:
        """Whether a remembered verdict is for another head, and the judges would be needed without it."""
        has_moved = earlier.head != self._change.head
        return has_moved and needs_judges(findings, replace(self._history, remembered=None))

    def _open(self) -> "Runs | None":
        """Get the sandbox ready, or record why nothing is run."""
        setup, restrictions, change = self._setup, self._history.restrictions, self._change
        if not (restrictions.may_run and change.files and isinstance(change.after, GitTree)):
            return None
        if not setup.run_config:
            self._execution = self._unless_landed(change.after)
            return None
        if restrictions.from_fork or restrictions.hold == Reason.FORK:
            self._execution = Execution(not_run="fork", why="a fork's code is never run")
            return None
        return self._open_sandbox(change.after, setup.run_config)

    def _unless_landed(self, head: GitTree) -> Execution | None:
        path = self._setup.config_path
        if not self._setup.config.run and not re.search(_RUN_TABLE, decode(head.read(path) or b"")):
            return None
        return Execution(
            not_run="not_landed", why=f"[run] in {path} applies once it is on the default branch"
        )

    def _open_sandbox(self, head: GitTree, config: RunConfig) -> "Runs | None":
        from judge_hook.evidence.opening import open_runs
        from judge_hook.evidence.sandbox.base import NoSandbox, SetupFailed, WrongCode

        setup = self._setup
        try:
            installed = setup.prepare_runs(head, config) if setup.prepare_runs else None
            runs = open_runs(self._change, config, setup.config.exclude, setup.store, setup.cache, installed)
        except SetupFailed as failure:
            self._execution = Execution(not_run="setup_failed", why=failure.why)
            return None
        except WrongCode as wrong:
            self._execution = Execution(not_run="installed_copy", why=wrong.why, fix=wrong.fix)
            return None
        except NoSandbox as missing:
            self._execution = Execution(not_run="no_sandbox", why=missing.why, fix=missing.fix)
            return None
        self._execution = Execution(sandbox=runs.workspace.sandbox.name)
        self.scripts = runs.scripts
        return runs

    def _replay(self, attempt: Outcome, scripts: ScriptRunner) -> Hearing | None:
        """Run an earlier verdict's reproducers. If some still fail, they are this verdict's only round."""
        from judge_hook.evidence.replaying import reproduced_defects, still_failing

        shown = [defect for defect in reproduced_defects(attempt) if self._still_counts(defect)]
        if attempt.verdict != "reject" or not shown:
            return None
        self._setup.progress.status("running the last verdict's reproducers")
        excerpts = [excerpt_of(file) for file in self._change.judged]
        defects = [
            _moved(defect, locate(defect, excerpts, self._task)) for defect in still_failing(shown, scripts)
        ]
        if not defects:
            return None
        found_by = next(round_ for round_ in attempt.rounds if shown[0] in round_.improvements)
        round_ = Round(
            model=found_by.model, mode=found_by.mode, verdict="reject", improvements=defects, turns=0
        )
        note = f"no model was asked: a reproducer of run {attempt.run_id} still fails in the same way"
        return Hearing([round_], {file.path: _UNREAD for file in self._change.judged}, notes=[note])

    def _still_counts(self, defect: Defect) -> bool:
        """Whether an earlier defect still counts, so that its reproducer should be run again.

        A dismissed or accepted one does not. An unmet requirement counts only while the task asks for it.
        """
        if defect.id in self._history.dismissed or is_accepted_anywhere(defect, self._history.waivers):
            return False
        is_regression = bool(defect.proof and not defect.proof.why)
        return is_regression or any(
            is_in_task(words, self._task) for words in (defect.requirement, defect.quote)
        )

    @property
    def _task(self) -> str:
        return f"{self._subject.case.input}\n{self._subject.case.acceptance}"

    def _start_tests(self, runs: "Runs") -> None:
        config = self._setup.config
        if not runs.workspace.config.test or TEST_FAILURE in config.rules.off:
            return
        from judge_hook.evidence.suite.session import Session
        from judge_hook.evidence.suite.testing import run_tests

        session = Session(runs.workspace, self._change, runs.sides, tests_seconds(config.timeouts.hook))
        claims = "\n".join([self._task, *(commit.message for commit in self._change.commits)])
        self._tests = Job(lambda: run_tests(session, claims, runs.is_excluded))

    def _tested(self, tests: "Job[Tested]") -> "Tested":
        if not tests.wait(0):
            self._setup.progress.status("running the tests")
        return tests.result()

    def _as_configured(self, findings: Sequence[Finding]) -> list[Finding]:
        findings = self._history.open_findings(as_configured(self._subject, findings))
        if not self._shadow.paths:
            return findings
        # Only a part of the change is enforced, so each test counts as its own file does.
        config = self._setup.config
        modes = modes_of([one.path for one in findings if one.path], config.paths, config.mode)
        in_shadow = frozenset(path for path, mode in modes.items() if mode == "shadow")
        return Shadow(paths=in_shadow).softened(findings)


def _only_tests_rejected(outcome: Outcome) -> bool:
    return outcome.verdict == "reject" and all(code in RUN_RULES for code in outcome.reasons)


def _moved(defect: Defect, located: Defect) -> Defect:
    """Return the defect at its line in the present change.

    If its quote is gone it gets no line, and its reproducer is the only evidence.
    """
    return (
        located
        if located.found_in
        else defect.model_copy(update={"line": None, "location": defect.path or ""})
    )


def _for_a_model(finding: Finding) -> str:
    """A finding's message, with the end of the test's output unless that may quote an excluded path."""
    if not finding.test or finding.test.private:
        return finding.message
    return f"{finding.message}: {' '.join(finding.test.output.split())[-_TOLD_CHARS:]}"
