"""Find the provider for a model's name. Keys and endpoints come from the environment alone."""

import re

from judge_hook.core.errors import JudgeError
from judge_hook.core.records import Mode
from judge_hook.providers.base import NoModel, Provider
from judge_hook.providers.catalog import preset_models
from judge_hook.providers.names import PROGRAMS, split_model
from judge_hook.providers.services import SERVICES, header_value


def resolve(name: str, mode: Mode) -> str:
    """Find the PROVIDER/NAME that a setting means for one judge. Raises JudgeError."""
    provider, model, _ = split_model(name)
    if name.partition("/")[0] == "local" or (provider in SERVICES and model):
        return name
    presets = preset_models()
    if name in presets:
        return presets[name][mode]
    if provider in SERVICES:
        raise JudgeError(f"{name!r} names no model; use {provider}/NAME")
    if provider not in PROGRAMS:
        raise JudgeError(
            f"unknown model {name!r}; use a preset ({', '.join(presets)}), none, "
            f"or PROVIDER/NAME with one of {', '.join([*SERVICES, *PROGRAMS, 'local'])}"
        )
    if provider == "opencode" and not model:  # it would pick one itself, maybe a free hosted one
        raise JudgeError(
            f"{name!r} names no model; use opencode/PROVIDER/NAME, as `opencode models` lists it"
        )
    # The name comes from a repository and becomes an argument, which on Windows a shell may read.
    if model and not re.fullmatch(r"\w[\w.:/@+\[\]-]*", model, re.A):
        raise JudgeError(f"{model!r} is not the name of a model that {provider} could know")
    return name


def connect(model: str) -> Provider:
    """Make the provider of a PROVIDER/NAME. Raises NoModel if it cannot be asked.

    This is cheap: only its own protocol is imported, and nothing is sent yet.
    """
    provider = split_model(model).provider
    if provider == "local":
        from judge_hook.providers.local import Local

        return Local(model.partition("/")[2])
    return _program(provider, model) if provider in PROGRAMS else _service(provider, model)


def _program(provider: str, model: str) -> Provider:
    from judge_hook.providers.claude import Claude
    from judge_hook.providers.codex import Codex
    from judge_hook.providers.opencode import Opencode

    return {"claude": Claude, "codex": Codex, "opencode": Opencode}[provider](model)


def _service(provider: str, model: str) -> Provider:
    service = SERVICES[provider]
    if missing := service.missing_setting():
        keyless = ", or OPENAI_BASE_URL for a server that needs no key" if provider == "openai" else ""
        raise NoModel(f"{missing} for {model}{keyless}")
    endpoint, key = service.endpoint(), service.key()
    if provider == "anthropic":
        from judge_hook.providers.anthropic import Anthropic

        return Anthropic(model, endpoint, key, header_value("ANTHROPIC_WORKSPACE_ID"))
    if provider == "ollama":
        from judge_hook.providers.ollama import Ollama

        return Ollama(model, endpoint, key)
    from judge_hook.providers.chat import ChatCompletions, OpenAI

    if provider == "openai" and endpoint == service.default_endpoint:
        return OpenAI(model, endpoint, key)
    return ChatCompletions(model, endpoint, key, service.extra)
