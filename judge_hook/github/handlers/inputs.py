"""The Action's inputs, and how a `Setup` is built from them and the repository's policy."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from judge_hook.config.github import GitHubConfig
from judge_hook.config.settings import RULES_ONLY
from judge_hook.config.table import validate
from judge_hook.core.errors import JudgeError
from judge_hook.core.options import Options
from judge_hook.git.policy import Policy
from judge_hook.git.repository import Repository
from judge_hook.github.workflows import ENDPOINT_SECRET, MISSING_ENDPOINT
from judge_hook.providers.local import source_of
from judge_hook.providers.services import SERVICES
from judge_hook.setup import Setup, load_setup

# The states of the status that fail the job, for each value of `fail-on`.
_FAILING_STATES = {"reject": ("failure",), "escalate": ("failure", "pending"), "never": ()}


class Inputs(NamedTuple):
    """What the workflow passes to the Action. An input that is not given is empty."""

    options: Options
    mode: str = ""
    reviewers: str = ""
    fail_on: str = ""
    calibrate: bool = False
    store: Path | None = None
    api_key: str = ""
    base_url: str = ""
    fallback_api_key: str = ""
    fallback_base_url: str = ""

    def failing_states(self) -> tuple[str, ...]:
        """The commit status states that also fail the job, according to the `fail-on` input."""
        fail_on = self.fail_on or "reject"
        if fail_on not in _FAILING_STATES:
            raise JudgeError(f"fail-on should be reject, escalate or never, not {fail_on!r}")
        return _FAILING_STATES[fail_on]

    def warnings(self) -> list[str]:
        """What is amiss with the inputs, though the run can go on."""
        if self.api_key and self.base_url == MISSING_ENDPOINT:
            return [f"{ENDPOINT_SECRET} is not set among the repository's secrets, so no model is asked"]
        return []


class _NoFiles:
    def read(self, path: str) -> bytes | None:
        return None


def setup_for(inputs: Inputs, repository: Repository, policy: Policy) -> Setup:
    """Load the set-up from the inputs and the policy, and export each API key for its own vendor only."""
    options = inputs.options
    setup = load_setup(
        repository,
        config_path=options.config,
        flags={"model": options.model, "rubric": options.rubric, "mode": inputs.mode},
        policy=policy,
        store=inputs.store,
        local=options.local,
        cache=not options.no_cache,
    )
    _refuse_models_in(repository.root, setup)
    _export_credentials(inputs, setup)
    return setup


def setup_without_policy(inputs: Inputs, repository: Repository) -> Setup:
    """The default rules in shadow mode, to scan for secrets when the real set-up is broken."""
    flags = {"model": RULES_ONLY, "rubric": "kls", "mode": "shadow"}
    return load_setup(repository, flags=flags, policy=Policy(_NoFiles(), _NoFiles()), store=inputs.store)


def github_config(inputs: Inputs, setup: Setup) -> GitHubConfig:
    """The config's `[github]` table, with the `reviewers` input in place of its own."""
    if not inputs.reviewers:
        return setup.config.github
    named = {"reviewers": re.findall(r"[^\s,]+", inputs.reviewers)}
    return validate(GitHubConfig, setup.config.github.model_dump() | named, "inputs")


def _export_credentials(inputs: Inputs, setup: Setup) -> None:
    """Put the API keys and endpoints from the inputs into their vendors' environment variables.

    One pair goes to the first judge's vendor, the other to the fallback's.
    """
    panel = setup.panel
    vendor = panel.models.get(panel.first_mode, "").partition("/")[0]
    _export_for(vendor, inputs.api_key, inputs.base_url)
    if not panel.fallbacks or not (inputs.fallback_api_key or inputs.fallback_base_url):
        return
    fallback_vendor = next(iter(panel.fallbacks.values())).partition("/")[0]
    if fallback_vendor == vendor:
        raise JudgeError(
            f"the model and its fallback are both {vendor}'s, so they share one key and one endpoint; "
            "leave out fallback-api-key and fallback-base-url"
        )
    _export_for(fallback_vendor, inputs.fallback_api_key, inputs.fallback_base_url)


def _export_for(vendor: str, api_key: str, base_url: str) -> None:
    service = SERVICES.get(vendor)
    if not service:
        return
    if base_url == MISSING_ENDPOINT:
        # Or a gateway's key, and the code, would go to the vendor.
        os.environ.pop(service.key_variable, None)
        return
    if api_key:
        os.environ[service.key_variable] = api_key
    if base_url:
        os.environ[service.endpoint_variable] = base_url


def _refuse_models_in(checkout: Path, setup: Setup) -> None:
    """Raise if a local model's file is in the checkout, where the judged change could replace it."""
    for model in setup.panel.all_models:
        provider, _, name = model.partition("/")
        source = source_of(name) if provider == "local" else None
        if not isinstance(source, Path):
            continue
        if any(path.is_relative_to(checkout) for path in (Path(os.path.abspath(source)), source.resolve())):
            raise JudgeError(
                f"the model {name} is in the checkout, where a change could replace its own judge; "
                "keep it elsewhere, or name it as local/OWNER/REPO:FILE"
            )
