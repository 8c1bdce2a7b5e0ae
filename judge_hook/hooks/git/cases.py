"""The cases of a push, for the pre-push hook and for `check`."""

from collections.abc import Sequence

from judge_hook.core.change import Change
from judge_hook.core.records import ChangeCase
from judge_hook.git.cleared import Clearances
from judge_hook.git.coverage import digest, mark_skipped
from judge_hook.git.destination import Destination
from judge_hook.git.outgoing import Outgoing, Pushed
from judge_hook.git.push_input import PushedRef
from judge_hook.git.repository import Repository
from judge_hook.git.task import Task, case_for, earlier_steps
from judge_hook.setup import Setup


def outgoing(
    repository: Repository, destination: Destination, refs: Sequence[PushedRef], setup: Setup
) -> Outgoing:
    """Return the `Outgoing` for a push of these refs, which knows from the log what is already accepted."""

    def digest_of(change: Change) -> str:
        return digest(mark_skipped(change, setup.config.exclude, setup.policy.attributes))

    return Outgoing(
        repository, destination, refs, Clearances(repository, setup.log, setup.settings_id, digest_of)
    )


def pushed_case(repository: Repository, pushed: Pushed, task: Task, default_branch: str | None) -> ChangeCase:
    """Make the case for one pushed object."""
    background = earlier_steps(repository, pushed.change, default_branch)
    case = case_for(pushed.change, task, pushed.ref.name or repository.branch, background)
    case.left_out = pushed.left_out
    case.dismissed = pushed.dismissed
    return case
