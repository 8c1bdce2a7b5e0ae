"""The merge queue. It cannot wait for a person, so it takes over its pull requests' results."""

import re

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Finding
from judge_hook.git.task import Task, case_for
from judge_hook.github import status
from judge_hook.github.comment import report
from judge_hook.github.judging import by_rules, log
from judge_hook.github.payloads import MergeGroup
from judge_hook.github.pulls import Thread, read_thread, standing
from judge_hook.github.run import Result, Run


def judge_group(run: Run, group: MergeGroup) -> Result:
    if not (named := re.search(r"/pr-(\d+)-[0-9a-f]+$", group.head_ref)):
        raise JudgeError(f"the merge queue's branch {group.head_ref} names no pull request")
    setup = run.setup
    change = run.fetcher.change(group.head_sha, [group.base_sha])
    numbers, commits, at = [int(named[1])], {one.id: one for one in change.commits}, group.head_sha
    while (commit := commits.get(at)) and len(commit.parents) > 1:  # the queue's own merges
        numbers += map(int, re.findall(r"^Merge pull request #(\d+)", commit.message))
        at = commit.parents[0]
    threads = [read_thread(run, number) for number in dict.fromkeys(numbers)]
    outcome = by_rules(case_for(change, Task(), threads[0].pull.head.ref), setup)

    excused = {key for thread in threads for key in _excused(thread)}
    last = threads[0].talk.ledger.last
    same = last and last.digest == outcome.digest and threads[0].talk.decision(last)
    outcome.findings = [
        one
        for one in outcome.findings
        if (one.severity == "block" or one.reason == "rule_error")
        and _key(one) not in excused
        and not (same and one.rule != "secret")
    ]
    waiting = [thread.pull.number for thread in threads if not _is_accepted(run, thread)]
    reasons = [*(one.reason or one.rule for one in outcome.findings), *["not_accepted"] * len(waiting)]
    outcome.verdict = "reject" if reasons else "accept"
    outcome.reasons = list(dict.fromkeys(reasons)) or ["taken_over"]
    outcome.notes = [f"the head of pull request {number} has no accept" for number in waiting]
    log(run, outcome)
    posted = status.post_outcome(run, group.head_sha, status.VERDICT, outcome)
    return Result(outcome, report(outcome, outcome, run.site), posted)


def _is_accepted(run: Run, thread: Thread) -> bool:
    if thread.comment:
        return standing(thread) == "accept"
    return status.current_state(run.client, thread.pull.head.sha, status.VERDICT) == "success"


def _key(finding: Finding) -> str:
    return finding.id or finding.rule


def _excused(thread: Thread) -> list[str]:
    """The findings that people dismissed, or saw and accepted."""
    ledger = thread.talk.ledger
    seen = ledger.outcome.findings if ledger.outcome and standing(thread) == "accept" else []
    serious = [_key(finding) for finding in seen if finding.severity != "note"]
    return [*serious, *(dismissal.id for dismissal in thread.talk.dismissals())]
