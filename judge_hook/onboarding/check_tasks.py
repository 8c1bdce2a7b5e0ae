"""`doctor`'s checks of what the judges are told: guidance, rules for paths, and tickets."""

from collections.abc import Iterator

from judge_hook.core.globs import glob_matcher
from judge_hook.git.policy import paths_in
from judge_hook.git.repository import Repository
from judge_hook.judges.context.guidance import Guidance
from judge_hook.onboarding.checks import Check
from judge_hook.setup import Setup
from judge_hook.tasks.plans import Unreadable
from judge_hook.tasks.tickets import COMMAND, find_tracker

_CORRECT_IT = "correct the pattern, which is written as in .gitignore"


def check_paths(setup: Setup) -> Iterator[Check]:
    """Report each entry of `guidance` and each `[[paths]]` table that matches nothing."""
    config, files = setup.config, setup.policy.attributes
    for problem in Guidance(config.guidance, files, glob_matcher(config.exclude)).problems():
        yield Check("warning", "guidance", problem, _CORRECT_IT)
    paths = paths_in(files) if config.paths else []
    for table in config.paths:
        if not table.among(paths):
            message = f"the [[paths]] table for {', '.join(table.match)} matches no file"
            yield Check("warning", "paths", message, _CORRECT_IT)


def check_tickets(repository: Repository) -> Iterator[Check]:
    """Check the ticket command, if there is one, without running it."""
    tracker = find_tracker(repository.root)
    if tracker.problem():
        yield Check("warning", "tickets", "no ticket can be read", tracker.problem())
    elif tracker.command:
        try:
            program = tracker.words()[0]
        except Unreadable as error:
            yield Check("fault", "tickets", str(error), f"correct it with `git config --global {COMMAND}`")
        else:
            yield Check("ok", "tickets", f"{program} reads those of {', '.join(tracker.projects)}")
