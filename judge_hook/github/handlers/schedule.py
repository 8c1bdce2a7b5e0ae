"""The scheduled run: judge again after an outage, pick up reviews on forks, and close stale issues."""

import random

from judge_hook.core.errors import JudgeError
from judge_hook.github.handlers.outage import report_progress
from judge_hook.github.handlers.pulls import judge_pull
from judge_hook.github.handlers.pushes import judge_push
from judge_hook.github.handlers.run import Result, Run
from judge_hook.github.state.effects import RETRY_LABEL, SHADOW_LABEL, needs_follow_up
from judge_hook.github.state.ledger import BranchLedger, OutageLedger, Push
from judge_hook.github.state.payloads import Pull
from judge_hook.github.state.plan import Cause

_FAILURES_IN_A_ROW = 3  # then the model is taken to be still down


def sweep(run: Run) -> list[Result]:
    """Do the scheduled work, and return a result for each change that was looked at."""
    # The issues are listed first, or that of a pull request opened meanwhile would look orphaned.
    review_issues = list(run.issues.listed(BranchLedger))
    outage = run.issues.find(OutageLedger)
    pulls = run.client.list_of(Pull, "pulls", state="open")
    results: list[Result] = []

    waiting: list[Pull | Push] = [pull for pull in pulls if pull.has(RETRY_LABEL)]
    if outage:
        waiting += outage.ledger.pushes
    if outage and outage.ledger.damaged:
        run.warnings.append("the list of pushes that wait for the model was damaged; re-run their jobs")
    done = _retry(run, waiting, results)
    for pull in pulls:
        if needs_follow_up(pull, run.shadow):
            # What shadow mode let through is judged again if the settings have changed since.
            _attempt(run, pull, Cause.RETRY if pull.has(SHADOW_LABEL) else Cause.REPLY, results)

    with run.trying("update the issues"):
        open_numbers = {pull.number for pull in pulls}
        for own in review_issues:
            if own.ledger.pull and own.ledger.pull not in open_numbers:
                run.issues.close(own, f"Settled: pull request #{own.ledger.pull} is closed.")
        if outage:
            pushes = [item for item in done if isinstance(item, Push)]
            report_progress(run, pushes, all_were_judged=len(done) == len(waiting))
    return results


def _retry(run: Run, waiting: list[Pull | Push], results: list[Result]) -> list[Pull | Push]:
    """Judge again the changes that wait for a model, and return those that no longer wait."""
    done = []
    failures = 0
    # In a fixed order, a few that always fail would keep the rest waiting for ever.
    for item in random.sample(waiting, len(waiting)):
        if _attempt(run, item, Cause.RETRY, results):
            done.append(item)
            failures = 0
        else:
            failures += 1
        if failures == _FAILURES_IN_A_ROW:
            break
    return done


def _attempt(run: Run, item: Pull | Push, cause: Cause, results: list[Result]) -> bool:
    """Add one change's result to `results`, and return whether it no longer waits for a model."""
    try:
        result = _judge(run, item, cause)
    except JudgeError as error:  # one that cannot be judged does not stop the others
        run.warnings.append(str(error))
        return False
    finally:
        run.pull = None  # a later failure of the sweep is not about this one
    if not result:
        return True
    results.append(result)
    return result.posted and not result.outcome.model_failed


def _judge(run: Run, item: Pull | Push, cause: Cause) -> Result | None:
    """Judge a pull request or a push. Returns None if it is closed or its commit is gone."""
    if isinstance(item, Pull):
        return judge_pull(run, item.number, cause)
    return judge_push(run, item, cause) if run.fetcher.has(item.head) else None
