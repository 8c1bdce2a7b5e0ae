"""`init`'s offer to run the project's tests. Nothing is run, or turned on, unless the user says so."""

from collections.abc import Iterator

from judge_hook.config import CONFIG_FILE
from judge_hook.config.run import RunConfig
from judge_hook.config.settings import Config
from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import own_command
from judge_hook.core.text import printable
from judge_hook.git.repository import Repository
from judge_hook.onboarding import questions
from judge_hook.onboarding.check_run import committed_commands, try_run
from judge_hook.onboarding.checks import Check, print_checks
from judge_hook.onboarding.choices import Choices
from judge_hook.onboarding.projects.project import Commands
from judge_hook.render.console import LiveProgress
from judge_hook.setup import Setup


def choose_commands(repository: Repository, choices: Choices, config: Config) -> Commands | None:
    """Return the commands to write to `[run]`, after trying them. None leaves the config as it is."""
    if choices.run == "ask" and not config.run:
        return _ask(repository, config)
    if choices.run != "yes":
        return None
    commands = _wanted(repository, choices.test, config.run or RunConfig())
    _try(repository, commands, config)
    return commands


def steps_to_run(repository: Repository, setup: Setup, choices: Choices) -> Iterator[str]:
    """List what is left to do before the tests are run for each change."""
    if setup.config.run and not setup.run_config:
        if repository.object(f"HEAD:{CONFIG_FILE}"):  # so the team already uses some version of Judge
            yield "have everyone upgrade Judge, in the workflows too: older ones refuse a config with [run]"
        yield f"land {CONFIG_FILE} on the default branch: nothing is run until it is there"
    if not setup.config.run and choices.run == "unsaid":
        for commands in committed_commands(repository)[:1]:
            yield f"to run `{commands.test}` in a sandbox for each change, use `{own_command()} init --run`"


def _wanted(repository: Repository, given_test: str, configured: RunConfig) -> Commands:
    """Choose the test and setup commands: from `--test`, or else the config, or else by detection."""
    found = committed_commands(repository)
    test = given_test or configured.test
    if not test and not found:
        raise JudgeError(f"no test command was found: give one with `{own_command()} init --test COMMAND`")
    likeliest = next((commands for commands in found if commands.test == test), None)
    likeliest = likeliest or next(iter(found), Commands(""))
    return Commands(test or likeliest.test, configured.setup or likeliest.setup)


def _ask(repository: Repository, config: Config) -> Commands | None:
    found = committed_commands(repository)
    if not found:
        return None
    commands = found[0]
    print("Judge can run your tests for each change, in a sandbox with no network, and block on a failure.")
    if not questions.confirm(printable(f"Try `{commands.test}` there now?"), default=True):
        return None
    checks = _try(repository, commands, config)
    for other in found[1:]:
        print(printable(f"There is also `{other.test}`. `init --test COMMAND` takes any command."))
    if commands.setup:
        print(printable(f"The GitHub Action would install the dependencies with `{commands.setup}`."))
    works = all(check.state != "fault" for check in checks)
    is_wanted = questions.confirm("Run it for each change, and let the judges run scripts?", default=works)
    print()
    return commands if is_wanted else None


def _try(repository: Repository, commands: Commands, config: Config) -> list[Check]:
    run = (config.run or RunConfig()).model_copy(update=commands._asdict())
    with LiveProgress() as progress:
        checks = list(try_run(repository, run, config.timeouts.hook, progress))
    print_checks(checks)
    return checks
