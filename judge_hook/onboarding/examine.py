"""Run all of `doctor`'s checks. A failed check stops only those that depend on it."""

from collections.abc import Iterator

from judge_hook.core.errors import JudgeError
from judge_hook.core.options import Options
from judge_hook.core.programs import own_command
from judge_hook.core.progress import Progress
from judge_hook.git.push import policy_branch, push_remote
from judge_hook.git.repository import Repository
from judge_hook.hooks.install.pre_commit_config import uses_local_hook
from judge_hook.onboarding.check_github import check_github
from judge_hook.onboarding.check_hooks import check_hooks
from judge_hook.onboarding.check_models import check_models
from judge_hook.onboarding.check_run import check_run
from judge_hook.onboarding.check_tasks import check_paths, check_tickets
from judge_hook.onboarding.checks import Check
from judge_hook.onboarding.workflows import check_workflows
from judge_hook.setup import Setup, setup_from, store_folder
from judge_hook.store.log import Log


def examine(options: Options, progress: Progress) -> Iterator[Check]:
    """Check the current repository's git, hooks, config, models, tests and GitHub set-up."""
    try:
        repository = Repository()
    except JudgeError as error:
        yield Check("fault", "git", str(error), "install git, and run this inside a repository of yours")
        return
    yield from _check_git(repository)
    yield from check_hooks(repository)

    if uses_local_hook(repository.root):
        options = options._replace(local=True)
    checks, setups = _check_configs(repository, options, progress)
    yield from checks
    if setups:
        yield from check_paths(setups[0])
        yield from check_models(setups)
        yield from check_run(repository, setups[0], progress)
    yield from check_tickets(repository)
    yield from check_workflows(repository.root)
    yield check_github(repository, any(setup.config.github.use_gh_login for setup in setups))


def _check_git(repository: Repository) -> Iterator[Check]:
    yield Check("ok", "git", repository.text("version").removeprefix("git "))
    remote = push_remote(repository)
    if repository.setting(f"remote.{remote}.url") and not policy_branch(repository):
        yield Check(
            "warning",
            "git",
            f"the default branch of {remote} is not known, so the hooks obey this branch's settings",
            f"once it has one: git fetch {remote} && git remote set-head {remote} --auto",
        )
    try:
        Log(store_folder(repository)).check_writable()
    except JudgeError as error:
        yield Check("fault", "log", str(error), "make it writable for your user")


def _check_configs(
    repository: Repository, options: Options, progress: Progress
) -> tuple[list[Check], list[Setup]]:
    """Check the config that `check` would use and the one that the hooks would.

    Returns the checks, and a set-up for each config that is valid and differs from the other.
    """
    checks, setups = [], []
    try:
        setups.append(setup_from(options, repository, progress))
        checks.append(_describe_config(setups[0]))
    except JudgeError as error:
        checks.append(Check("fault", "config", str(error), "correct that setting"))

    try:
        hooks = setup_from(options, repository, progress, policy_branch(repository), in_hook=True)
    except JudgeError as error:
        if str(error) != checks[0].message:
            fix = "the hooks read this one: land a correct one there (git push --no-verify), then git fetch"
            checks.append(Check("fault", "config", str(error), fix))
        return checks, setups

    if hooks.policy.branch and not any(setup.config == hooks.config for setup in setups):
        setups.append(hooks)
        message = f"the hooks obey the {hooks.config_path} of {hooks.policy.branch}, which differs from yours"
        checks.append(Check("warning", "config", message, "land yours there, then git fetch"))
    if hooks.ignores_settings:
        message = f"the hooks ignore whatever loosens the gate in {hooks.config_path}, as it is not committed"
        checks.append(Check("warning", "config", message, f"commit {hooks.config_path}"))
    return checks, setups


def _describe_config(setup: Setup) -> Check:
    path, config = setup.config_path, setup.config
    if setup.policy.files.read(path) is None:
        return Check("note", "config", f"there is no {path}", f"{own_command()} init")
    return Check("ok", "config", f"{path}: rubric {config.rubric}, mode {config.mode}")
