"""All runs of the tests for one change, within their share of the time."""

import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from judge_hook.core.change import Change
from judge_hook.core.hashing import hash_of
from judge_hook.core.threads import run_all
from judge_hook.evidence.known_secrets import KnownSecrets
from judge_hook.evidence.reproducers import Sides, tree_id
from judge_hook.evidence.suite.nearest import has_several_test_files, leaving_only, nearest_tests
from judge_hook.evidence.suite.running import SuiteResult, run_suite
from judge_hook.evidence.workspace import Layout, Workspace
from judge_hook.git.repository import GitTree

WHOLE_SUITE_SHARE = 0.5  # of the tests' time. The rest is for comparing with the base
_DAY_SECONDS = 24 * 3600
_SHORTEST_RUN_SECONDS = 0.5

Selection = Collection[str] | None  # the test files to run; None for all


class FirstRun(NamedTuple):
    """The first test run on the head: its result, and which tests were selected."""

    result: SuiteResult
    selection: Selection


class Session:
    """Runs the tests for one change within a time budget.

    Cached results use up their original time too, so that a repeat takes the same steps.
    """

    def __init__(self, workspace: Workspace, change: Change, sides: Sides, seconds: float) -> None:
        self.workspace = workspace
        self.change = change
        self.sides = sides
        self.command = workspace.config.test or ""
        self.seconds_left = seconds
        self.secrets = KnownSecrets(sides)
        # For a day only, since it may have been one change that made the suite hang.
        self._slow_key = hash_of("slow suite", self.command, seconds, time.time() // _DAY_SECONDS)

    @property
    def has_time(self) -> bool:
        """Whether another run is worth starting."""
        return self.seconds_left >= _SHORTEST_RUN_SECONDS

    def first_run(self) -> FirstRun | None:
        """Run the whole suite on the head or, if that is too slow, only the tests nearest the change.

        Returns None if the suite is known to be too slow and no test is near.
        """
        head, stored = self.sides.head, self.workspace.stored
        if not has_several_test_files(head):
            return FirstRun(self.run([self.layout(head)], share=1)[0], None)
        whole = None
        if not (stored and stored.get(self._slow_key)):
            whole = FirstRun(self.run([self.layout(head)], share=WHOLE_SUITE_SHARE)[0], None)
            if whole.result.run.exceeded != "time":
                return whole
        nearest = self._nearest_run()
        hangs = nearest and nearest.result.run.exceeded
        if stored and not hangs:
            stored.put(self._slow_key, "slow")
        return nearest or whole

    def layout(self, tree: GitTree, selection: Selection = None) -> Layout:
        """Lay out one side with the selected tests."""
        edits = {} if selection is None else leaving_only(tree, selection, self.command)
        return Layout(tree_id(tree), edits, with_build_caches=True)

    def run(self, layouts: Sequence[Layout], share: float = 1, attempt: str = "") -> list[SuiteResult]:
        """Run the tests on several layouts at once, in a share of the time that is left."""
        seconds = self.seconds_left * share
        results = run_all(lambda layout: run_suite(self.workspace, layout, seconds, attempt), layouts)
        self.seconds_left -= max(result.run.seconds for result in results)
        return results

    def _nearest_run(self) -> FirstRun | None:
        last = None
        for selection in nearest_tests(self.change, self.sides.head):
            [result] = self.run([self.layout(self.sides.head, selection)], share=0.5)
            last = FirstRun(result, selection)
            if result.run.exceeded != "time":
                break
        return last
