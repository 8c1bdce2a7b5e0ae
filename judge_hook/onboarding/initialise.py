"""The `init` command, which sets Judge up in a repository.

All questions and validation come before any file is written, so that nothing is left half done.
"""

from collections.abc import Iterator

from judge_hook.config import CONFIG_FILE
from judge_hook.config.settings import RULES_ONLY
from judge_hook.git.push import policy_branch
from judge_hook.git.repository import Repository
from judge_hook.hooks.agents.catalog import AGENTS
from judge_hook.hooks.agents.settings import project_settings
from judge_hook.hooks.install import GIT_HOOKS, pre_commit_config
from judge_hook.hooks.install.installer import install, say
from judge_hook.hooks.install.origin import find_origin
from judge_hook.onboarding.choices import Choices, complete_choices
from judge_hook.onboarding.config_file import settings_in, with_commands, with_model
from judge_hook.onboarding.first_calibration import calibrate_once
from judge_hook.onboarding.run_offer import choose_commands
from judge_hook.onboarding.summary import describe_models, models_look_ready, next_steps
from judge_hook.onboarding.workflows import missing_workflows
from judge_hook.render.console import LiveProgress
from judge_hook.setup import load_setup
from judge_hook.store.user_file import UserFile


def initialise(repository: Repository, given: Choices) -> None:
    """Write the config and any workflows, install the hooks, try the model and say what is left to do."""
    config_file = UserFile(repository.root, CONFIG_FILE)
    config = settings_in(config_file.text)
    configured_model = config.model_for("quick") or ""
    choices = complete_choices(repository, given, configured_model)
    config_text = with_model(config_file.text, choices.model) if choices.model else config_file.text
    commands = choose_commands(repository, choices, config)
    if commands:
        config_text = with_commands(config_text, commands)
    planned = [
        (config_file, config_text),
        *_other_files(repository, choices, choices.model or configured_model),
    ]
    edits = [(file, text) for file, text in planned if text != file.text]
    _check_before_writing(repository, choices, [file for file, _ in edits])

    for file, text in edits:
        verb = "edited" if file.exists else "wrote"
        file.write(text)
        say(f"{verb} {file.name}")
    for hook in choices.hooks:
        say(*install(repository, hook))

    with LiveProgress() as progress:
        local = pre_commit_config.uses_local_hook(repository.root)
        setup = load_setup(repository, local=local, progress=progress)
        say(*describe_models(setup, choices.model))
        if choices.calibrate and choices.model != RULES_ONLY and models_look_ready(setup):
            for line in calibrate_once(setup):
                progress.status("")
                progress.say(line)
    for step in next_steps(repository, setup, choices):
        say(f"next: {step}")


def _other_files(repository: Repository, choices: Choices, model: str) -> Iterator[tuple[UserFile, str]]:
    """Each file besides the config that `init` may change, with its new text."""
    root = repository.root
    pre_commit = UserFile(root, pre_commit_config.FILE)
    if pre_commit.exists:
        text = pre_commit.text
        for hook in GIT_HOOKS:
            if hook in choices.hooks and not pre_commit_config.listed_for(root, hook):
                entry = pre_commit_config.entry_for(hook, find_origin(), model.split("/")[0] == "local")
                text = pre_commit_config.with_entry(text, entry)
        yield pre_commit, text

    if choices.workflow:
        for name, text in missing_workflows(root, model, _default_branch_name(repository)).items():
            yield UserFile(root, name), text


def _default_branch_name(repository: Repository) -> str | None:
    """Return the name of the remote's default branch, such as `main`, or None if it is unknown."""
    ref = policy_branch(repository)
    return ref.split("/", 3)[-1] if ref else None  # after refs/remotes/REMOTE/


def _check_before_writing(repository: Repository, choices: Choices, files: list[UserFile]) -> None:
    """Raise JudgeError if the settings are invalid, or a file that must change cannot be edited."""
    load_setup(repository, flags={"model": choices.model})
    for file in files:
        file.check_editable()
    for hook in choices.hooks:
        if hook in AGENTS:
            project_settings(repository.root, AGENTS[hook]).check_addable()
