"""Close the pre-push hook's review requests on GitHub once the escalated work and its fix are accepted."""

from collections.abc import Callable
from typing import NamedTuple

from judge_hook.core.change import Change
from judge_hook.core.records import Outcome
from judge_hook.gate import judge
from judge_hook.git.destination import Destination
from judge_hook.git.outgoing import Pushed
from judge_hook.git.repository import Repository
from judge_hook.git.sources import commits_change
from judge_hook.git.task import Task, case_for
from judge_hook.github.handlers.pre_push import PrePushGitHub
from judge_hook.history import local_history
from judge_hook.screening import screen
from judge_hook.setup import Setup


class Fixes(NamedTuple):
    """Closes the review requests ("calls") that a judged push has resolved."""

    github: PrePushGitHub
    repository: Repository
    destination: Destination
    setup: Setup
    task: Task
    say: Callable[[str], None]

    def close_calls(self, pushed: Pushed, outcome: Outcome) -> None:
        """Close the review request for this accepted branch, and those for branches that it merges."""
        judged = {commit.id for commit in pushed.change.commits}
        for branch, head in self.github.calls.items():
            if branch == pushed.ref.branch:
                self._close_own(pushed, outcome)
            elif head in judged and self.destination.is_default(pushed.ref):
                call = self.github.find_call(branch)
                if call and call.head in (None, *judged):
                    self.github.close_call(branch, outcome)

    def _close_own(self, pushed: Pushed, outcome: Outcome) -> None:
        """Close the pushed branch's review request if the escalated commits and all later ones are accepted.

        The push's own accept is not enough, since its commits may not touch what was escalated.
        """
        branch = pushed.ref.branch
        call = self.github.find_call(branch)
        whole = self._work_since(call.before, pushed, str(outcome.head)) if call else None
        if not whole:
            return
        is_judged = [commit.id for commit in whole.commits] == [one.id for one in pushed.change.commits]
        verdict = outcome if is_judged else self._judge(whole, branch)
        if verdict and verdict.verdict == "accept":
            self.github.close_call(branch, verdict)
        else:
            self.say(f"{branch} still needs a review: with its earlier commits it is not accepted")

    def _work_since(self, before: str | None, pushed: Pushed, head: str) -> Change | None:
        """The branch's change since the commit `before`, without what it took from the default branch."""
        known = list(self.repository.commits_among([before] if before else []))
        if not self.destination.is_default(pushed.ref):
            known += filter(None, [self.repository.commit_id(self.destination.default_ref() or "")])
        elif before and not known:
            return None
        return commits_change(self.repository, head, known)

    def _judge(self, whole: Change, branch: str) -> Outcome | None:
        """Judge the work, or return None if a rule's finding prevents an accept whatever a model says."""
        case = case_for(whole, self.github.task_with_issue(self.task, whole), branch)
        screening = screen(case, self.setup)
        history = local_history(screening, self.setup)
        findings = history.open_findings(screening.findings)
        if not history.decision and any(finding.severity != "note" for finding in findings):
            return None
        return judge(case, self.setup)
