"""Post a commit status for a run that could not finish.

Shadow mode is the way past a broken set-up, so it passes such a run, but only after a scan for secrets that
needs nothing but git.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from judge_hook.core.change import Change
from judge_hook.core.errors import JudgeError
from judge_hook.core.reasons import Reason
from judge_hook.decide import History, Restrictions
from judge_hook.git.task import Task, case_for
from judge_hook.github.api.pulls import set_label
from judge_hook.github.handlers.events import PULL_REQUEST_EVENTS, push_in
from judge_hook.github.handlers.judging import Judging
from judge_hook.github.handlers.pulls import change_of_pull, pull_that_owns_status
from judge_hook.github.handlers.pushes import change_of_push, report_blocked_push
from judge_hook.github.handlers.run import Result, Run
from judge_hook.github.state.effects import PUSH_CONTEXT, SHADOW_LABEL, VERDICT_CONTEXT, Status
from judge_hook.github.state.payloads import Pull


class Aftermath(NamedTuple):
    """The result of a run that could not finish: whether the job passes, and any secrets found."""

    passes: bool
    secrets: Result | None = None  # set if the scan found some


class _Target(NamedTuple):
    """The commit that the run was to give a status."""

    commit: str
    context: str
    fetch: Callable[[], Change]
    pull: Pull | None = None


def report_failure(run: Run, message: str) -> Aftermath:
    """Say on the commit that Judge could not run, unless it has a verdict that still holds."""
    shadow = _is_shadow(run)
    target = _target_of(run)
    if not target:
        return Aftermath(passes=shadow)
    state = _state_that_holds(run, target, shadow)
    if state == "success":
        return Aftermath(passes=shadow)

    status = Status("error", f"Judge could not run: {message}")
    if shadow:
        try:
            secrets = _scan_for_secrets(run, target)
        except Exception as error:
            cause = error if isinstance(error, JudgeError) else type(error).__name__
            run.warnings.append(f"shadow mode passes nothing without a scan for secrets: {cause}")
        else:
            if secrets:
                return Aftermath(passes=False, secrets=secrets)
            status = Status("success", f"Shadow mode. {status.description}")
    passes = status.state == "success"
    posted = not state and _post(run, target, status)
    if posted and passes and target.pull:
        with run.trying("label the pull request"):  # for the schedule to find, once shadow mode ends
            set_label(run.client, target.pull, SHADOW_LABEL)
    return Aftermath(passes)


def _is_shadow(run: Run) -> bool:
    """Whether the run is in shadow mode. The `mode` input is read first, and works with a broken config."""
    if run.inputs.mode:
        return run.inputs.mode == "shadow"
    with suppress(Exception):  # it has been reported once
        return run.shadow
    return False


def _target_of(run: Run) -> _Target | None:
    event = run.event
    pull = run.pull
    if not pull and run.event_name in PULL_REQUEST_EVENTS:
        pull = event.pull_request
    if pull:
        return _Target(pull.head.sha, VERDICT_CONTEXT, lambda: change_of_pull(run, pull), pull)
    group = event.merge_group
    if group:
        return _Target(
            group.head_sha, VERDICT_CONTEXT, lambda: run.fetcher.change(group.head_sha, [group.base_sha])
        )
    push = push_in(event) if run.event_name == "push" else None
    if push:
        return _Target(push.head, PUSH_CONTEXT, lambda: change_of_push(run, push))
    return None


def _state_that_holds(run: Run, target: _Target, shadow: bool) -> str | None:
    """The state of an earlier verdict on this commit, if there is one that still holds."""
    if "base" in run.event.changes:
        return None  # it was about another diff
    if target.pull and target.pull.has(SHADOW_LABEL) and not shadow:
        return None
    with run.trying("read the status"):
        current = run.statuses.current(target.commit, target.context)
        if current and current.state in ("success", "failure"):
            return current.state
    return None


def _post(run: Run, target: _Target, status: Status) -> bool:
    with run.trying("look for other pull requests with this head"):
        if not target.pull or not pull_that_owns_status(run, target.pull):
            return run.post_status(target.commit, target.context, status)
    return False


def _scan_for_secrets(run: Run, target: _Target) -> Result | None:
    """Run the rules alone, by the defaults if the config is broken. Returns a result only for a secret."""
    run.fall_back_to_defaults()
    change = target.fetch()
    push = push_in(run.event) if target.context == PUSH_CONTEXT else None
    judging = Judging(run, case_for(change, Task(), target.commit), has_landed=bool(push))
    if any(
        finding.rule == "secret" and finding.code == Reason.RULE_ERROR for finding in judging.change.findings
    ):
        raise JudgeError("the rule `secret` could not finish")
    if not any(finding.is_secret_block for finding in judging.change.findings):
        return None
    if push:
        return report_blocked_push(run, push, change, judging)
    outcome = judging.conclude(History(restrictions=Restrictions(rules_only=True, may_run=False)))
    posted = _post(run, target, run.status_of(outcome))
    return run.result(outcome, outcome, posted=posted, has_landed=False)
