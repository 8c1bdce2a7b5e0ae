"""Manage the outage issue, which stays open while changes wait for a failing model."""

from collections.abc import Collection

from judge_hook.core.records import Outcome
from judge_hook.github.handlers.run import Run
from judge_hook.github.state.effects import RETRY_LABEL
from judge_hook.github.state.ledger import OutageLedger, Push
from judge_hook.github.state.packing import OUTAGE_TITLE
from judge_hook.render.markdown_text import prose

MAX_WAITING_PUSHES = 100
_WHAT_IT_MEANS = (
    "Changes stay pending meanwhile, and nobody is asked to review them. Pull requests that wait have "
    f"the label `{RETRY_LABEL}`. Each scheduled run judges them, and the pushes that wait, again; it "
    "closes this issue when none is left. If a pull request cannot wait, review it or comment "
    "`/judge accept REASON` there."
)


def report_outage(run: Run, outcome: Outcome, push: Push | None = None) -> None:
    """Open the outage issue if there is none, and add the push to its list of waiting pushes."""
    old = run.issues.find(OutageLedger)
    waiting = old.ledger.pushes if old else []
    if push and push not in waiting:
        waiting = [*waiting, push][-MAX_WAITING_PUSHES:]
    elif old:
        return
    cause = next((round_.fault.message for round_ in outcome.rounds if round_.fault), "it gave no reply")
    text = f"A model could not judge: {prose(cause)}\n\n{_WHAT_IT_MEANS}"
    run.issues.put(old, OutageLedger(pushes=waiting), OUTAGE_TITLE, text)


def report_progress(run: Run, judged: Collection[Push], all_were_judged: bool) -> None:
    """Take the judged pushes off the outage issue's list, and close the issue if nothing still waits."""
    old = run.issues.find(OutageLedger)  # read afresh, since more may have come to wait
    if not old:
        return
    left = [push for push in old.ledger.pushes if push not in judged]
    settled = all_were_judged and not left
    text = "Settled: no change waits for the model." if settled else old.text
    run.issues.put(old, OutageLedger(pushes=left), old.issue.title, text, settled)
