"""What `init` tells the user at its end: where code will go, and what is left to do."""

from collections.abc import Iterator

from judge_hook.config import CONFIG_FILE
from judge_hook.config.table import parse_toml
from judge_hook.core.programs import own_command
from judge_hook.git.push import policy_branch
from judge_hook.git.repository import Repository
from judge_hook.github.workflows import ENDPOINT_SECRET
from judge_hook.hooks.agents.catalog import AGENTS
from judge_hook.hooks.install import GIT_HOOKS, lefthook, pre_commit_config
from judge_hook.onboarding.choices import Choices
from judge_hook.onboarding.run_offer import steps_to_run
from judge_hook.onboarding.workflows import WORKFLOW_FILES, check_workflows, has_own_endpoint
from judge_hook.providers.availability import Availability, availability
from judge_hook.setup import Setup

_TIERS = ("quick", "deep", "tiebreaker")


def describe_models(setup: Setup, chosen: str) -> Iterator[str]:
    """Tell the user where their code will be sent, going by the settings that the hooks will really use."""
    offers = _offers(setup)
    if not offers:
        yield "with this config the rules alone decide: no code leaves this machine"
    for destination in dict.fromkeys(offer.destination for offer in offers):
        models = ", ".join(offer.name for offer in offers if offer.destination == destination)
        what = "your changes and the code around them, with secrets masked,"
        yield f"{what} will go to {destination} ({models})"
    for offer in _fallback_offers(setup):
        yield f"while a model is down, they will go to {offer.destination} (the fallback {offer.name})"
    if chosen and any(setup.config.model_for(tier) != chosen for tier in _TIERS):
        yield f"a JUDGE_*MODEL variable, the [models] table or the hook `judge-local` outranks {chosen} here"
    for fix in dict.fromkeys(offer.fix for offer in offers if not offer.available):
        yield f"no change is accepted until you {fix}"


def models_look_ready(setup: Setup) -> bool:
    """Whether there are models, and each has its key or its program."""
    offers = _offers(setup)
    return bool(offers) and all(offer.available for offer in offers)


def next_steps(repository: Repository, setup: Setup, choices: Choices) -> Iterator[str]:
    """List what the user must still do."""
    uncommitted = _uncommitted_files(repository)
    if uncommitted:
        yield f"commit {', '.join(uncommitted)}"
    yield from steps_to_run(repository, setup, choices)
    if _differs_from_landed_config(repository, setup):
        yield (
            f"land {CONFIG_FILE} on the default branch: "
            "until then the hooks obey the old one, and send code to the model that it names"
        )
    if choices.workflow:
        yield from _steps_on_github(repository, setup)
    yield f"`{own_command()} doctor` checks the set-up"


def _offers(setup: Setup) -> list[Availability]:
    return [availability(model) for model in dict.fromkeys(setup.panel.models.values())]


def _fallback_offers(setup: Setup) -> list[Availability]:
    return [availability(setup.config.fallback)] if setup.config.fallback and setup.panel.fallbacks else []


def _uncommitted_files(repository: Repository) -> list[str]:
    """Those of the files that `init` may write which differ from HEAD."""
    ours = [CONFIG_FILE, pre_commit_config.FILE, *WORKFLOW_FILES, *lefthook.entry_files(repository.root)]
    ours += [agent.file for agent in AGENTS.values()]
    ours += [f".husky/{hook}" for hook in GIT_HOOKS]
    status = repository.text("status", "--porcelain", "--untracked-files=all", "--no-renames", "--", *ours)
    return [line[3:] for line in status.splitlines()]


def _differs_from_landed_config(repository: Repository, setup: Setup) -> bool:
    branch = policy_branch(repository)
    landed = repository.object(f"{branch}:{CONFIG_FILE}") if branch else None
    if not landed:
        return False
    own = setup.policy.files.read(CONFIG_FILE) or b""
    landed_settings, own_settings = parse_toml(landed.data, CONFIG_FILE), parse_toml(own, CONFIG_FILE)
    if "run" not in landed_settings:  # a new [run] has a step of its own
        own_settings.pop("run", None)
    return landed_settings != own_settings


def _steps_on_github(repository: Repository, setup: Setup) -> Iterator[str]:
    for check in check_workflows(repository.root):
        yield f"{check.message}; {check.fix}"
    offers = _offers(setup)
    keys = sorted({offer.key_variable for offer in offers if offer.key_variable})
    if keys:
        yield f"on GitHub, store the value of {' or '.join(keys)} as the secret JUDGE_API_KEY"
    elif offers:
        yield "see docs/github.md for the models that the workflow can use"
    for offer in _fallback_offers(setup):
        if offer.key_variable and offer.key_variable not in keys:
            yield f"on GitHub, store the value of {offer.key_variable} as the secret JUDGE_FALLBACK_API_KEY"
    if any(has_own_endpoint(offer.name) for offer in offers):
        yield f"on GitHub, store your endpoint's URL as the secret {ENDPOINT_SECRET}"
    yield "on GitHub, make the status judge/verdict a required check"
