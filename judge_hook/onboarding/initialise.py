"""`init`: every question and every refusal comes before the writing, so that nothing is left half done."""

import os
from argparse import Namespace
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

from judge_hook.cli.install import GIT_HOOKS, hook_types, install_hook
from judge_hook.config import CONFIG_FILE
from judge_hook.config.settings import RULES_ONLY, Config
from judge_hook.config.table import parse_toml, validate
from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import own_command
from judge_hook.core.text import printable
from judge_hook.git.push import policy_branch
from judge_hook.git.repository import Repository
from judge_hook.hooks.agents.settings import AGENTS, SettingsFile
from judge_hook.hooks.install import pre_commit_config
from judge_hook.hooks.install.agents import installed_agents
from judge_hook.onboarding import questions
from judge_hook.onboarding.files import UNKNOWN_ACTION, WORKFLOW_FILE, with_model, workflow_text
from judge_hook.onboarding.first_calibration import calibrate_once
from judge_hook.onboarding.origin import find_origin
from judge_hook.providers.availability import availability
from judge_hook.providers.names import split_model
from judge_hook.providers.services import SERVICES
from judge_hook.render.console import LiveProgress
from judge_hook.setup import Setup, load_setup
from judge_hook.store.user_file import UserFile


class Choices(NamedTuple):
    model: str  # empty: as the config has it
    hooks: list[str]
    workflow: bool
    calibrate: bool


def initialise(repository: Repository, arguments: Namespace) -> None:
    config = UserFile(repository.root, CONFIG_FILE)
    choices = _choose(repository, config, arguments)
    edits = [(file, text) for file, text in _edits(repository, config, choices) if text != file.text]
    load_setup(repository, flags={"model": choices.model})
    for file, _ in edits:
        file.check_editable()
    for hook in AGENTS.keys() & choices.hooks:
        SettingsFile(repository.root, AGENTS[hook]).check_addable()

    for file, text in edits:
        done = "edited" if file.exists else "wrote"
        file.write(text)
        _say(f"{done} {file.name}")
    for hook in choices.hooks:
        _say(install_hook(repository, hook))
    with LiveProgress() as progress:
        local = pre_commit_config.uses_local_hook(repository.root)
        setup = load_setup(repository, local=local, progress=progress)
        if _describe_models(setup, choices.model) and choices.calibrate and choices.model != RULES_ONLY:
            for line in calibrate_once(setup):
                progress.status("")
                progress.say(line)
    for step in _next_steps(repository, setup, choices):
        _say(f"next: {step}")


def _say(text: str) -> None:
    print(f"judge: {printable(text)}", flush=True)


def _choose(repository: Repository, config: UserFile, arguments: Namespace) -> Choices:
    named = _named(config)
    model = (arguments.model or ("" if named else os.environ.get("JUDGE_MODEL", ""))).strip()
    # A teammate's clone has the agents' settings, and still needs the alias that they call.
    hooks = list(dict.fromkeys([*hook_types(arguments), *installed_agents(repository)]))
    choices = Choices(model, hooks, arguments.workflow, not arguments.no_calibrate)
    if model or named:
        questions.checked_model(model or named)
        return choices
    if not questions.can_ask():
        questions.show_models()
        raise JudgeError(f"Judge picks no model by itself: run `{own_command()} init --model NAME`")

    model = questions.ask_model()
    if not arguments.hook_type:
        hooks = list(dict.fromkeys([*hooks, *questions.ask_agents()]))
    workflow = choices.workflow or questions.confirm(
        "Also judge pull requests, with a GitHub workflow?", False
    )
    calibrate = choices.calibrate and model != RULES_ONLY and availability(model).available
    calibrate = calibrate and questions.confirm(
        "Try the model on cases with known verdicts? It costs some requests, with none of your code.", True
    )
    print()
    return Choices(model, hooks, workflow, calibrate)


def _edits(repository: Repository, config: UserFile, choices: Choices) -> Iterator[tuple[UserFile, str]]:
    if choices.model:
        yield config, with_model(config.text, choices.model)
    if (file := UserFile(repository.root, pre_commit_config.FILE)).exists:
        text, listed = file.text, pre_commit_config.listed_hooks(repository.root)
        named = choices.model or _named(config)
        for hook in GIT_HOOKS:
            if hook in choices.hooks and listed.isdisjoint(pre_commit_config.HOOK_IDS[hook]):
                entry = pre_commit_config.entry_for(hook, find_origin(), named.split("/")[0] == "local")
                text = pre_commit_config.with_entry(text, entry)
        yield file, text
    if choices.workflow and not (file := UserFile(repository.root, WORKFLOW_FILE)).exists:
        yield file, workflow_text(find_origin(), _own_endpoint(choices.model or _named(config)))


def _named(config: UserFile) -> str:
    return (
        validate(Config, parse_toml(config.text.encode(), CONFIG_FILE), CONFIG_FILE).model_for("quick") or ""
    )


def _own_endpoint(model: str) -> str:
    """Without it, the workflow would send the code and a gateway's key to the vendor."""
    if (
        not (service := SERVICES.get(split_model(model).provider))
        or service.endpoint() == service.default_endpoint
    ):
        return ""
    address = urlsplit(service.endpoint())
    return address._replace(netloc=address.netloc.rpartition("@")[2]).geturl()


def _describe_models(setup: Setup, chosen: str) -> bool:
    """Says where code will go, as the hooks will really have it. Returns whether every model looks ready."""
    offers = [availability(model) for model in dict.fromkeys(setup.panel.models.values())]
    if not offers:
        _say("with this config the rules alone decide: no code leaves this machine")
    for destination in dict.fromkeys(offer.destination for offer in offers):
        models = ", ".join(offer.name for offer in offers if offer.destination == destination)
        _say(
            f"your changes and the code around them, with secrets masked, will go to {destination} ({models})"
        )
    if chosen and any(setup.config.model_for(tier) != chosen for tier in ("quick", "deep", "tiebreaker")):
        _say(f"a JUDGE_*MODEL variable, the [models] table or the hook `judge-local` outranks {chosen} here")
    for fix in dict.fromkeys(offer.fix for offer in offers if not offer.available):
        _say(f"no change is accepted until you {fix}")
    return bool(offers) and all(offer.available for offer in offers)


def _next_steps(repository: Repository, setup: Setup, choices: Choices) -> Iterator[str]:
    own = [CONFIG_FILE, pre_commit_config.FILE, WORKFLOW_FILE, *(agent.file for agent in AGENTS.values())]
    own += [f".husky/{hook}" for hook in GIT_HOOKS]
    if new := repository.text("status", "--porcelain", "--untracked-files=all", "--no-renames", "--", *own):
        yield f"commit {', '.join(line[3:] for line in new.splitlines())}"
    branch = policy_branch(repository)
    landed = branch and repository.object(f"{branch}:{CONFIG_FILE}")
    if landed and parse_toml(landed.data, CONFIG_FILE) != parse_toml(
        setup.policy.files.read(CONFIG_FILE) or b"", CONFIG_FILE
    ):
        yield (
            f"land {CONFIG_FILE} on the default branch: "
            "until then the hooks obey the old one, and send code to the model that it names"
        )
    if choices.workflow:
        if UNKNOWN_ACTION in UserFile(repository.root, WORKFLOW_FILE).text:
            yield f"in {WORKFLOW_FILE}, replace {UNKNOWN_ACTION} by the repository that you got Judge from"
        if keys := {availability(model).key_variable for model in setup.panel.models.values()} - {""}:
            yield f"on GitHub, store the value of {' or '.join(sorted(keys))} as the secret JUDGE_API_KEY"
        elif setup.panel.models:
            yield "see docs/github.md for the models that the workflow can use"
        yield "on GitHub, make the status judge/verdict a required check"
    yield f"`{own_command()} doctor` checks the set-up"
