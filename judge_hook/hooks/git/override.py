"""The `override` command: record a person's decision on a run."""

from itertools import islice
from typing import Literal

from judge_hook.core.agent_shell import confirm_person, require_terminal
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Outcome, Override, Waiver
from judge_hook.core.text import plural, printable
from judge_hook.decisions import team_file
from judge_hook.decisions.waivers import waivers_of
from judge_hook.git.identity import person
from judge_hook.git.outgoing import MAX_REFS
from judge_hook.git.repository import Repository
from judge_hook.render.console import show
from judge_hook.setup import find_repository, store_folder
from judge_hook.store.log import Log

_ACTION = "decide on a change"


def override(verdict: Literal["accept", "reject"], reason: str, run_id: str | None) -> None:
    """Record a decision on a run, by default this worktree's last, and show what it is about."""
    require_terminal(_ACTION)
    if not reason.strip():
        raise JudgeError("--reason is empty; say why")
    repository = find_repository()
    log = Log(store_folder(repository))
    outcome = log.outcome(run_id) if run_id else _last_run_here(log, repository, verdict)
    if not outcome:
        raise JudgeError(f"{log.path} has no run {run_id}")
    who, reason = person(repository), reason.strip()
    decision = Override(
        run_id=outcome.run_id,
        task_id=outcome.task_id,
        who=who,
        verdict=verdict,
        reason=reason,
        digest=outcome.digest,
        secrets=[finding.fingerprint for finding in outcome.secret_blocks()],
        waivers=_waivers(outcome, verdict, who, reason),
    )
    print("This decision replaces:\n")
    show([outcome], "text")
    print()
    confirm_person(_ACTION)
    log.append([decision])
    print(printable(f"judge: {outcome.task_id} (run {outcome.run_id}) is {verdict}ed until its diff changes"))
    if verdict == "accept" and decision.waivers:
        _say_what_holds(decision.waivers)


def _waivers(outcome: Outcome, verdict: str, who: str, reason: str) -> list[Waiver]:
    """The waivers that an accept of this outcome grants, or that a reject of it revokes.

    A secret is left out. It is accepted only in the commits that held it, and for their destination.
    """
    waivers = [waiver for waiver in waivers_of(outcome, who, reason) if waiver.locator]
    if verdict == "accept":
        return waivers
    accepted_here = outcome.override.waivers if outcome.override else []
    return [*waivers, *accepted_here, *outcome.waivers]


def _say_what_holds(waivers: list[Waiver]) -> None:
    print(f"In later changes, {plural(len(waivers), 'problem')} will stay accepted while the lines stand.")
    lines = team_file.lines_to_offer(waivers)
    if lines:
        print(f"To keep the reason for your team, add this to {team_file.FILE} on the default branch:")
        print("".join(f"\n  {line}" for line in lines))


def _last_run_here(log: Log, repository: Repository | None, verdict: str) -> Outcome:
    """Find the run to decide on when no id is given: the last one in this worktree.

    A push of several refs makes several runs. The one whose verdict differs from `verdict` is then chosen,
    and JudgeError is raised if more than one does.
    """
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
