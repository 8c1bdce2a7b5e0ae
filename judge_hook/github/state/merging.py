"""What carries over from pull requests to their commits in a merge queue or on a branch."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from judge_hook.core.change import Change
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Finding, Outcome, Waiver
from judge_hook.decide import History, Restrictions
from judge_hook.github.state.discussion import Discussion
from judge_hook.github.state.ledger import PullLedger, hash_of_secrets
from judge_hook.github.state.payloads import MergeGroup
from judge_hook.github.state.plan import Screened


class Merged(NamedTuple):
    """A pull request whose commits are in a merge group or a push."""

    number: int
    discussion: Discussion[PullLedger]
    is_accepted: bool  # its present head is, by Judge or by a person


def queued_numbers(group: MergeGroup, change: Change) -> list[int]:
    """The pull requests in a merge group: the one that names its branch, then those that it merges."""
    named = re.search(r"/pr-(\d+)-[0-9a-f]+$", group.head_ref)
    if not named:
        raise JudgeError(f"the merge queue's branch {group.head_ref} names no pull request")
    numbers = [int(named[1])]
    commits = {commit.id: commit for commit in change.commits}
    commit = commits.get(group.head_sha)
    while commit and len(commit.parents) > 1:
        numbers += map(int, re.findall(r"^Merge pull request #(\d+)", commit.message))
        commit = commits.get(commit.parents[0])
    return list(dict.fromkeys(numbers))


def history_in_queue(change: Screened, pulls: Sequence[Merged]) -> History:
    """The history to judge a merge group with: what its pull requests had accepted or dismissed.

    A merge group cannot wait for a model or a person.
    """
    return History(
        excused=[one for one in change.findings if any(_excuses(pull, one, change) for pull in pulls)],
        pull_requests_accepted=all(pull.is_accepted for pull in pulls),
        restrictions=Restrictions(can_wait=False),
        notes=[
            f"the head of pull request {pull.number} has no accept" for pull in pulls if not pull.is_accepted
        ],
    )


def history_after_merge(change: Screened, pull: Merged) -> History | None:
    """The history of a push that merges just this accepted pull request. None if it is any other push."""
    last = pull.discussion.ledger.last
    if not pull.is_accepted or not last or last.digest != change.digest:
        return None
    excused = [finding for finding in change.findings if _excuses(pull, finding, change)]
    return History(
        excused=excused, pull_requests_accepted=True, notes=[f"judged as pull request {pull.number}"]
    )


def _excuses(pull: Merged, finding: Finding, change: Screened) -> bool:
    """Whether people dismissed this finding in the pull request, or accepted the work in spite of it."""
    discussion, ledger = pull.discussion, pull.discussion.ledger
    if any(dismissal.id == finding.id for dismissal in discussion.dismissals()):
        return True
    if not pull.is_accepted or not ledger.last:
        return False
    if ledger.outcome and _key(finding) in _keys_of_seen(ledger.outcome):
        return True
    if ledger.last.digest != change.digest or not discussion.decision(ledger.last):
        return False
    # A decision covers its whole diff, but a secret may sit in a commit that the diff does not show.
    secrets = hash_of_secrets(one.fingerprint for one in change.findings if one.is_secret_block)
    return not finding.is_secret_block or secrets == ledger.last.secrets


def _keys_of_seen(outcome: Outcome) -> list[str]:
    """The keys of the findings that people saw in this outcome, or had accepted in an earlier one."""
    shown = [finding for finding in outcome.findings if finding.severity != "note"]
    return [*map(_key, shown), *map(_key, outcome.waivers)]


def _key(finding: Finding | Waiver) -> str:
    return finding.id or finding.rule
