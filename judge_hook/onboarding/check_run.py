"""Try the sandbox and the test command, for `init` and `doctor`."""

from collections.abc import Iterator

from judge_hook.config.run import RunConfig, tests_seconds
from judge_hook.core.programs import own_command
from judge_hook.core.progress import Progress
from judge_hook.core.records import SuiteRun
from judge_hook.core.text import first_of, plural
from judge_hook.evidence.sandbox.base import NoSandbox
from judge_hook.evidence.suite.session import WHOLE_SUITE_SHARE
from judge_hook.evidence.suite.trying import Tried, try_tests
from judge_hook.evidence.workspace import Workspace
from judge_hook.git.repository import GitTree, Repository
from judge_hook.onboarding.checks import Check
from judge_hook.onboarding.projects.finding import find_commands
from judge_hook.onboarding.projects.project import Commands
from judge_hook.setup import Setup

_FAILURES_NAMED = 3
_LAST_LINES = 12
_IF_HIDDEN = "if it works outside the sandbox, docs/running.md says how to add what the tests need"


def committed_commands(repository: Repository) -> list[Commands]:
    """Detect test commands from the files at HEAD, the likeliest first."""
    return find_commands(GitTree(repository, "HEAD")) if repository.commit_id("HEAD") else []


def check_run(repository: Repository, setup: Setup, progress: Progress) -> Iterator[Check]:
    """Check that the sandbox and the test command in `[run]` work. Without that table, this runs nothing."""
    config = setup.config.run
    if not config:
        for commands in committed_commands(repository)[:1]:
            message = f"Judge could run `{commands.test}` in a sandbox, but the config has no [run]"
            yield Check("note", "tests", message, f"{own_command()} init --run")
        return
    if not setup.run_config:
        message = "nothing is run for a change until [run] is on the default branch"
        yield Check("warning", "run", message, f"land {setup.config_path} there, then git fetch")
    yield from try_run(repository, config, setup.config.timeouts.hook, progress)


def try_run(
    repository: Repository, config: RunConfig, hook_seconds: float, progress: Progress
) -> Iterator[Check]:
    """Try the sandbox, and then the test command on the last commit."""
    try:
        sandbox = Workspace(repository, config, repository.store, results=None).sandbox
    except NoSandbox as error:
        fix = error.fix or "allow unprivileged user namespaces, or work outside this container"
        yield Check("fault", "sandbox", f"nothing can be run: {error.why}", fix)
        return
    yield Check("ok", "sandbox", f"{sandbox.name} keeps files and the network from a run")

    if not config.test:
        yield Check("note", "tests", "[run] names no test command", f"{own_command()} init --run")
    elif not repository.commit_id("HEAD"):
        yield Check("note", "tests", "there is no commit to test yet", "git commit")
    else:
        progress.status(f"trying `{config.test}` in the sandbox")
        tried = try_tests(repository, config, "HEAD", tests_seconds(hook_seconds))
        progress.status("")
        yield _how_it_ended(tried, config)
        if tried.tests.status != "cannot_run":
            yield from _check_time(tried.tests, hook_seconds)


def _how_it_ended(tried: Tried, config: RunConfig) -> Check:
    tests = tried.tests
    command, took = f"`{tests.command}`", f"in {tests.seconds:.1f} s"
    if tests.status == "passed":
        return _passed(tests, f"{command} passed {took}")
    if tests.status == "stopped":
        fix = f"give a quicker command with `{own_command()} init --test COMMAND`"
        return Check("warning", "tests", f"{command} did not end: {tests.why}", fix)

    install = f"install the dependencies with `{config.setup}`; " if config.setup else ""
    if tests.status == "cannot_run":
        return Check("fault", "tests", f"{command} cannot run: {tests.why}", install + _IF_HIDDEN)
    if not tests.passed:
        ending = "\n".join(tried.output.strip().splitlines()[-_LAST_LINES:])
        message = f"{command} failed {took}, and no test passed. Its output ends:\n{ending}"
        return Check("fault", "tests", message, install + _IF_HIDDEN)
    names = ", ".join(first_of(tried.failed_tests, _FAILURES_NAMED)) or "a step that is no test"
    message = (
        f"{command} failed {took}: {tests.passed} passed and {tests.failed} failed ({names}). "
        "A test that already fails blocks no change"
    )
    return Check("warning", "tests", message, f"fix what fails; {_IF_HIDDEN}")


def _passed(tests: SuiteRun, message: str) -> Check:
    if not tests.runners:
        return Check("ok", "tests", f"{message}; Judge reads only its exit code")
    if not tests.passed:
        fix = f"give another command with `{own_command()} init --test COMMAND`"
        return Check("warning", "tests", f"{message}, but ran no test", fix)
    return Check("ok", "tests", f"{message} ({plural(tests.passed, 'test')})")


def _check_time(tests: SuiteRun, hook_seconds: float) -> Iterator[Check]:
    allowed = tests_seconds(hook_seconds) * WHOLE_SUITE_SHARE
    if tests.seconds > allowed:
        message = f"the whole suite gets {allowed:.0f} s, so only the tests nearest each change will run"
        yield Check("note", "tests", message, "to run them all, raise `hook` under [timeouts]")
