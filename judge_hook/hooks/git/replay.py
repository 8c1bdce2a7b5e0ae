"""The `replay` command: run a verdict's reproducers on the work tree, with no model."""

from itertools import islice

from judge_hook.config.settings import RULES_ONLY
from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Defect, Outcome, ScriptResult
from judge_hook.core.text import plural, printable
from judge_hook.core.threads import run_all
from judge_hook.evidence.opening import open_runs
from judge_hook.evidence.replaying import SECONDS, fails_as_before, reproduced_defects
from judge_hook.evidence.sandbox.base import NoSandbox
from judge_hook.git.repository import Repository
from judge_hook.git.sources import worktree_change
from judge_hook.setup import Setup, load_setup

_MOST_RUNS_SEARCHED = 200


def replay(run_id: str | None, config_path: str | None) -> bool:
    """Print how each reproducer ends now, and return whether all of them pass."""
    repository = Repository()
    setup = load_setup(repository, config_path=config_path, flags={"model": RULES_ONLY})
    outcome = _find_run(setup, run_id)
    defects = reproduced_defects(outcome)
    if not defects:
        raise JudgeError(f"run {outcome.run_id} reproduced no defect, so there is nothing to replay")
    if not setup.run_config:
        raise JudgeError(f"nothing is run unless the default branch's {setup.config_path} has a [run] table")
    try:
        runs = open_runs(
            worktree_change(repository), setup.run_config, setup.config.exclude, setup.store, None
        )
    except NoSandbox as missing:
        raise JudgeError(str(missing)) from None

    results = run_all(lambda defect: runs.scripts.on_head(defect.reproducer, SECONDS), defects)
    for defect, result in zip(defects, results, strict=True):
        print("\n".join(map(printable, _describe(defect, result))), end="\n\n")
    passing = sum(result.exit_code == 0 for result in results)
    print(f"judge: run {outcome.run_id}: {passing} of {plural(len(defects), 'reproducer')} passed")
    return passing == len(defects)


def _find_run(setup: Setup, run_id: str | None) -> Outcome:
    if run_id:
        named = setup.log.outcome(run_id)
        if not named:
            raise JudgeError(f"{setup.log.path} has no run {run_id}")
        return named
    for outcome in islice(setup.log.outcomes(), _MOST_RUNS_SEARCHED):
        if (
            outcome.provenance
            and outcome.provenance.worktree == setup.worktree
            and reproduced_defects(outcome)
        ):
            return outcome
    raise JudgeError("no recent run in this worktree has reproduced a defect, so there is nothing to replay")


def _describe(defect: Defect, result: ScriptResult) -> list[str]:
    """The lines for one defect. None starts with a model's or a script's text."""
    subject = ": ".join(filter(None, [defect.location, " ".join(defect.issue.split())]))
    if result.exit_code == 0:
        return [f"passes: {subject}"]
    heading = "still fails" if fails_as_before(defect, result) else "fails in another way"
    ending = "it was stopped" if result.exit_code is None else f"exit code {result.exit_code}"
    return [
        f"{heading}: {subject}",
        *(f"  $ {line}" for line in defect.reproducer.splitlines()),
        *(f"  | {line}" for line in result.output.splitlines()),
        f"  = {ending}",
    ]
