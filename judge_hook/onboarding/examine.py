"""All of `doctor`'s checks. One that fails does not stop those that can do without it."""

from argparse import Namespace
from collections.abc import Iterator

from judge_hook.cli.options import options_from
from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import own_command
from judge_hook.core.progress import Progress
from judge_hook.git.push import policy_branch, push_remote
from judge_hook.git.repository import Repository
from judge_hook.hooks.install.pre_commit_config import uses_local_hook
from judge_hook.onboarding.check_github import check_github
from judge_hook.onboarding.check_hooks import check_hooks
from judge_hook.onboarding.check_models import check_models
from judge_hook.onboarding.checks import Check
from judge_hook.setup import Setup, setup_from, store_folder
from judge_hook.store.log import Log


def examine(arguments: Namespace, progress: Progress) -> Iterator[Check]:
    try:
        repository = Repository()
    except JudgeError as error:
        yield Check("fault", "git", str(error), "install git, and run this inside a repository of yours")
        return
    yield from _check_git(repository)
    yield from check_hooks(repository)
    arguments.local |= uses_local_hook(repository.root)
    setups: list[Setup] = []
    yield from _check_config(repository, arguments, progress, setups)
    if setups:
        yield from check_models(setups)
    yield from check_github(repository, any(setup.config.github.use_gh_login for setup in setups))


def _check_git(repository: Repository) -> Iterator[Check]:
    yield Check("ok", "git", repository.text("version").removeprefix("git "))
    remote = push_remote(repository)
    if repository.setting(f"remote.{remote}.url") and not policy_branch(repository):
        yield Check(
            "warning",
            "git",
            f"the default branch of {remote} is not known, so the hooks trust the work tree's settings",
            f"once it has one: git fetch {remote} && git remote set-head {remote} --auto",
        )
    try:
        Log(store_folder(repository)).check_writable()
    except JudgeError as error:
        yield Check("fault", "log", str(error), "make it writable for your user")


def _check_config(
    repository: Repository, arguments: Namespace, progress: Progress, setups: list[Setup]
) -> Iterator[Check]:
    """Fills `setups` with what `check` would use, and with what the hooks would, if that differs."""
    problem = ""
    try:
        setups.append(own := setup_from(options_from(arguments), repository, progress))
    except JudgeError as error:
        yield Check("fault", "config", problem := str(error), "correct that setting")
    else:
        if own.policy.files.read(own.config_path) is None:
            yield Check("note", "config", f"there is no {own.config_path}", f"{own_command()} init")
        else:
            config = own.config
            yield Check("ok", "config", f"{own.config_path}: rubric {config.rubric}, mode {config.mode}")
    try:
        hooks = setup_from(options_from(arguments), repository, progress, policy_branch(repository))
    except JudgeError as error:
        if str(error) != problem:
            fix = "the hooks read this one: land a correct one there (git push --no-verify), then git fetch"
            yield Check("fault", "config", str(error), fix)
        return
    if hooks.policy.branch and not (setups and setups[0].config == hooks.config):
        setups.append(hooks)
        message = f"the hooks obey the {hooks.config_path} of {hooks.policy.branch}, which differs from yours"
        yield Check("warning", "config", message, "land yours there, then git fetch")
