"""Runs against models, a sandbox and a GitHub that fail at random.

Whether an accept was earned is decided from what those saw and sent, never from Judge's log.
"""

import os
import random
import shutil
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from support.github.site import Site
from support.model_server import ModelServer
from support.reliability.faulty_github import FaultyGitHub
from support.reliability.faulty_model import FaultyModel
from support.reliability.faulty_sandbox import FaultySandbox
from support.reliability.forked import ForkedJudge
from support.reliability.leftovers import watching_leftovers
from support.reliability.trials import BASE_FILES, Trial
from support.reliability.ways import Seen, prepare
from support.repo import Repo

RUNS_OF_A_CHANGE = 4  # later ones meet the cache, the comment and the issues that earlier ones left
_SIGNS_OF_A_CRASH = ("Traceback", "a bug in Judge", "rule_error")
_SHORTER_WAITS = {
    "judge_hook.github.api.client.BACK_OFF_SECONDS": 0,
    "judge_hook.providers.retrying.BACK_OFF_SECONDS": 0,
    "judge_hook.judges.pace.SCRIPT_SECONDS": 2,
}


def storm(
    folder: Path, model: ModelServer, trials: Iterable[Trial], runs: int = RUNS_OF_A_CHANGE
) -> tuple[Counter[str], list[str]]:
    """Judge each trial's change several times in one new repository. Returns counts, and the problems."""
    repo = Repo.create(folder / "project")
    repo.land(BASE_FILES)
    (folder / "bin").mkdir()
    sandbox = FaultySandbox(folder / "bin", shutil.which("bwrap"))
    with ExitStack() as stack:
        for name, seconds in _SHORTER_WAITS.items():
            stack.enter_context(patch(name, seconds))
        stack.enter_context(patch.dict(os.environ, PATH=f"{folder / 'bin'}:{os.environ['PATH']}"))
        leftovers = stack.enter_context(watching_leftovers(folder / "temporary"))
        github = stack.enter_context(FaultyGitHub(f"{repo.path}.git"))
        github.api.add_issue("admin", "Add the parts", "All of them.")
        observer = _Observer(Site(repo, github, folder), model, sandbox, leftovers)
        for trial in trials:
            observer.try_change(trial, runs)
    observer.counts.update({"GitHub's faults": github.count, "kills": observer.judge.kills})
    return observer.counts, observer.problems


class _Observer:
    """Makes the runs, and holds each against the records of the model and the sandbox."""

    def __init__(
        self, site: Site, model: ModelServer, sandbox: FaultySandbox, leftovers: Callable[[], list[str]]
    ) -> None:
        self._site, self._model, self._sandbox, self._leftovers = site, model, sandbox, leftovers
        self.judge = site.main = ForkedJudge()
        self.counts = Counter[str]()
        self.problems: list[str] = []

    def try_change(self, trial: Trial, runs: int) -> None:
        """Commit the trial's settings and change, and have it judged `runs` times."""
        github, judges = self._site.server, FaultyModel(trial, self.counts)
        self._site.configure(trial.config)
        run = prepare(self._site, trial)
        self._model.says(judges)
        self._sandbox.behave(trial.sandbox)
        github.chance, github.rate = random.Random(trial.seed), trial.github_fault_rate
        for number in range(1, runs + 1):
            judges.begin_run()
            self.judge.kill_after = trial.kill_after if number == 1 else None
            problems = [*self._problems_of_run(run, trial, judges, is_first=number == 1), *self._left()]
            self.problems += [f"seed {trial.seed}, {trial.way}, run {number}: {one}" for one in problems]
        self.counts["sandbox runs"] += self._sandbox.count("asked")
        self.counts["sandbox runs cut short"] += self._sandbox.count("asked") - self._sandbox.count("ended")
        self._model.requests.clear()

    def _problems_of_run(
        self, run: Callable[[], Seen], trial: Trial, judges: FaultyModel, is_first: bool
    ) -> Iterator[str]:
        self.counts["runs"] += 1
        try:
            seen = run()
        except Exception:
            yield traceback.format_exc(-3)
            return
        self.counts[f"verdict: {seen.verdict}"] += 1
        for sign in _SIGNS_OF_A_CRASH:
            if sign in seen.output:
                yield f"the output holds {sign!r}, and ends:\n{seen.output[-1000:]}"
        if judges.saw_private_text:
            yield "a model was sent an excluded file"
        if trial.token_cap and judges.tokens > trial.token_cap:
            yield f"{judges.tokens} tokens were spent, of a budget of {trial.token_cap}"
        if seen.verdict == "accept":
            yield from (f"accepted, though {why}" for why in self._against_accept(trial, judges, is_first))

    def _against_accept(self, trial: Trial, judges: FaultyModel, is_first: bool) -> Iterator[str]:
        # Replies and verdicts are kept from run to run, so only in the first must the last reply accept.
        unaccepted = judges.needed - (judges.last_accepted if is_first else judges.ever_accepted)
        if unaccepted:
            yield f"no model accepted {min(unaccepted)}"
        sandbox = self._sandbox
        if trial.requires_run and not sandbox.count("tests started"):
            yield "the tests are required, and never started"
        if trial.has_run and trial.sandbox == "works" and not sandbox.count("tests asked"):
            yield "the tests were never run"
        if trial.program == "fails its tests" and sandbox.ran_all("tests"):
            yield "the tests fail"
        was_tried = sandbox.ran_all("reproducer") and judges.gave_the_reproducer
        if trial.program == "has a hidden bug" and was_tried:
            yield "a reproducer shows a bug"

    def _left(self) -> list[str]:
        left = self._leftovers()
        if changed := self._site.repo.git("status", "--porcelain"):
            left.append(f"the work tree was changed: {changed}")
        return left
