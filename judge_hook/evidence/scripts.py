"""What the judges need from a sandbox: what the tests said, and a script's results on both sides."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from judge_hook.core.records import Finding, Proof, ScriptResult

# The most runs that `reproduce` makes one after another, each with the whole time limit.
REPRODUCER_STAGES = 3


class Comparison(NamedTuple):
    """One script's results before and after the change."""

    base: ScriptResult
    head: ScriptResult


class SuiteNews(NamedTuple):
    """What the judges are told of the test run: whether it rejects the change, and any doubts it raises."""

    blocks: bool = False  # the change is rejected, so no further judge is needed
    doubts: Sequence[Finding] = ()  # no quick accept ends the matter, and the deep judge is told of these


# Waits until the tests have ended. They run while the quick judge reads.
AwaitTests = Callable[[], SuiteNews]


class ScriptRunner(Protocol):
    """Runs a judge's shell scripts from the repository's root, for any number of threads at once.

    Output is masked and short, and the same each time that the same script is given.
    Neither method raises: a script that cannot run has no exit code.
    """

    hint: str  # what a judge must know to write a script here, such as the project's test command

    def compare(self, script: str, seconds: float) -> Comparison:
        """Run a script once on the base and once on the head."""

    def reproduce(self, script: str, seconds: float) -> Proof:
        """Run a reproducer on the base and twice on the head, and say what that shows."""
