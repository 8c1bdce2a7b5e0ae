"""What no event brings about: judging again after an outage, reviews on forks, and tidying up."""

import random

from judge_hook.core.errors import JudgeError
from judge_hook.github.escalation import DECIDED_LABEL, RETRY_LABEL, REVIEW_LABEL, SHADOW_LABEL, model_failed
from judge_hook.github.issues import OUTAGE
from judge_hook.github.judging import Occasion
from judge_hook.github.ledger import Push
from judge_hook.github.payloads import Pull, read
from judge_hook.github.pulls import judge_pull
from judge_hook.github.pushes import judge_push
from judge_hook.github.run import Result, Run

_FAILURES_IN_A_ROW = 3  # then the model is taken to be still down


def sweep(run: Run) -> list[Result]:
    pulls = [read(Pull, one) for one in run.client.pages("pulls", state="open")]
    issues = list(run.issues.listed())
    outage = next((own for own in issues if own.ledger.topic == OUTAGE), None)
    waiting: list[Pull | Push] = [pull for pull in pulls if pull.has(RETRY_LABEL)]
    waiting += outage.ledger.pushes if outage else []
    results: list[Result] = []
    done: list[Pull | Push] = []

    def attempt(item: Pull | Push, occasion: Occasion) -> bool:
        """Whether it no longer waits for a model. One that cannot be judged does not stop the others."""
        try:
            if isinstance(item, Pull):
                result = judge_pull(run, item.number, occasion)
            else:
                result = judge_push(run, item, occasion) if run.fetcher.has(item.head) else None
        except JudgeError as error:
            run.warnings.append(str(error))
            return False
        results.extend([result] if result else [])
        return not result or (result.posted and not model_failed(result.outcome))

    failures = 0
    random.shuffle(waiting)  # or a few that always fail would keep the rest waiting for ever
    for item in waiting:
        if attempt(item, Occasion(refresh=True)):
            done.append(item)
            failures = 0
        elif (failures := failures + 1) == _FAILURES_IN_A_ROW:
            break
    for pull in pulls:
        # The run that a review starts on a fork cannot write.
        maybe_reviewed = pull.from_fork and (pull.has(REVIEW_LABEL) or pull.has(DECIDED_LABEL))
        if maybe_reviewed or (pull.has(SHADOW_LABEL) and not run.shadow):
            attempt(pull, Occasion())

    with run.trying("update the issues"):
        for own in issues:
            if own.ledger.pull and all(pull.number != own.ledger.pull for pull in pulls):
                run.issues.close(own, f"Settled: pull request #{own.ledger.pull} is closed.")
        if outage and (outage := run.issues.find(OUTAGE)):  # more may have come to wait meanwhile
            left = [push for push in outage.ledger.pushes if push not in done]
            settled = not left and len(done) == len(waiting)
            text = "Settled: no change waits for the model." if settled else outage.text
            run.issues.put(
                outage, outage.ledger.model_copy(update={"pushes": left}), outage.issue.title, text, settled
            )
    return results
