"""Try a test command on one tree, for whoever sets Judge up."""

from typing import NamedTuple

from judge_hook.config.run import RunConfig
from judge_hook.core.records import SuiteRun
from judge_hook.evidence.known_secrets import KnownSecrets
from judge_hook.evidence.reproducers import shown, tree_id
from judge_hook.evidence.suite.running import run_suite
from judge_hook.evidence.workspace import Layout, Workspace
from judge_hook.git.repository import GitTree, Repository


class Tried(NamedTuple):
    """How a test command ended in the sandbox."""

    tests: SuiteRun
    failed_tests: list[str]
    output: str  # masked; its start and its end


def try_tests(repository: Repository, config: RunConfig, revision: str, seconds: float) -> Tried:
    """Run `config.test` afresh on a commit or a tree, just as the gate would. Raises NoSandbox."""
    tree = GitTree(repository, revision)
    workspace = Workspace(repository, config, repository.store, results=None, trees=[tree])
    result = run_suite(workspace, Layout(tree_id(tree), with_build_caches=True), seconds)
    mask = KnownSecrets([tree]).mask
    result = result._replace(run=result.run._replace(output=mask(result.run.output)))
    failed_tests = mask("\n".join(failure.id for failure in result.report.failures)).splitlines()
    return Tried(result.summary(config.test or ""), failed_tests, shown(result.run).output)
