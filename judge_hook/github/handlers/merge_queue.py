"""Judge a merge group. The queue cannot wait for a person, so it takes over its pull requests' verdicts."""

from judge_hook.git.task import Task, case_for
from judge_hook.github.api.pulls import Thread, read_thread
from judge_hook.github.handlers.judging import Judging
from judge_hook.github.handlers.pulls import change_of_pull
from judge_hook.github.handlers.run import Result, Run
from judge_hook.github.state.effects import VERDICT_CONTEXT
from judge_hook.github.state.merging import Merged, history_in_queue, queued_numbers
from judge_hook.github.state.payloads import MergeGroup


def judge_group(run: Run, group: MergeGroup) -> Result:
    """Run the rules on a merge group, and post whether it may be merged."""
    change = run.fetcher.change(group.head_sha, [group.base_sha])
    threads = [read_thread(run.client, run.people, number) for number in queued_numbers(group, change)]
    pulls = [Merged(one.pull.number, one.discussion, _may_merge(run, one)) for one in threads]

    judging = Judging(run, case_for(change, Task(), threads[0].pull.head.ref))
    outcome = judging.conclude(history_in_queue(judging.change, pulls))
    posted = run.post_status(group.head_sha, VERDICT_CONTEXT, run.status_of(outcome))
    return run.result(outcome, outcome, posted=posted, has_landed=False)


def _may_merge(run: Run, thread: Thread) -> bool:
    """Whether a queued pull request is accepted, or is wholly in shadow mode and so needs no accept.

    That holds even if it is queued with pull requests that are enforced.
    """
    if _is_accepted(run, thread):
        return True
    if not run.setup.config.has_path_modes:
        return False
    return Judging(run, case_for(change_of_pull(run, thread.pull), Task(), "")).is_in_shadow


def _is_accepted(run: Run, thread: Thread) -> bool:
    """Whether the pull request's head is accepted.

    The commit status decides if Judge's comment is gone or unreadable.
    """
    if thread.discussion.ledger.entries:
        return thread.is_accepted
    status = run.statuses.current(thread.pull.head.sha, VERDICT_CONTEXT)
    return status is not None and status.state == "success"
