"""The `override` command: record a person's decision on a run."""

from itertools import islice
from typing import Literal

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Outcome, Override
from judge_hook.core.text import printable
from judge_hook.git.identity import person
from judge_hook.git.outgoing import MAX_REFS
from judge_hook.git.repository import Repository
from judge_hook.render.console import show
from judge_hook.setup import find_repository, store_folder
from judge_hook.store.log import Log


def override(verdict: Literal["accept", "reject"], reason: str, run_id: str | None) -> None:
    """Record a decision on a run, by default this worktree's last, and show what it is about."""
    if not reason.strip():
        raise JudgeError("--reason is empty; say why")
    repository = find_repository()
    log = Log(store_folder(repository))
    outcome = log.outcome(run_id) if run_id else _last_run_here(log, repository, verdict)
    if not outcome:
        raise JudgeError(f"{log.path} has no run {run_id}")
    decision = Override(
        run_id=outcome.run_id,
        task_id=outcome.task_id,
        who=person(repository),
        verdict=verdict,
        reason=reason.strip(),
        digest=outcome.digest,
        secrets=[finding.fingerprint for finding in outcome.secret_blocks()],
    )
    log.append([decision])
    print("This decision replaces:\n")
    show([outcome], "text")
    print()
    print(printable(f"judge: {outcome.task_id} (run {outcome.run_id}) is {verdict}ed until its diff changes"))


def _last_run_here(log: Log, repository: Repository | None, verdict: str) -> Outcome:
    """The run that the person means. A push of several refs makes several at once."""
    here = (outcome for outcome in log.outcomes() if _ran_here(outcome, repository))
    last = next(here, None)
    if not last:
        raise JudgeError("nothing was judged yet in this worktree; --run-id names a run from elsewhere")
    together = [last, *(outcome for outcome in islice(here, MAX_REFS) if _ran_together(outcome, last))]
    differing = [outcome for outcome in together if outcome.verdict != verdict]
    if len(differing) > 1:
        choices = ", ".join(f"{outcome.run_id} for {outcome.task_id}" for outcome in differing)
        raise JudgeError(f"the last push held several changes; choose one with --run-id: {choices}")
    return differing[0] if differing else last


def _ran_here(outcome: Outcome, repository: Repository | None) -> bool:
    if not repository:
        return True
    if outcome.provenance:
        return outcome.provenance.worktree == repository.worktree_name
    # An older outcome does not say where it ran, so it is taken only if there is one worktree.
    return not (repository.common_dir / "worktrees").exists()


def _ran_together(one: Outcome, other: Outcome) -> bool:
    return bool(one.provenance and other.provenance and one.provenance.command == other.provenance.command)
