"""What a user could judge with, seen from the environment alone: nothing is run or sent."""

import shutil
from importlib.util import find_spec
from typing import NamedTuple

from judge_hook.providers.catalog import preset_models
from judge_hook.providers.services import SERVICES


class Availability(NamedTuple):
    name: str  # as it is written in `model = "..."`
    available: bool
    destination: str  # ends the sentence "Code is sent to ..."
    fix: str  # the one line that makes it available
    key_variable: str = ""  # the secret that a workflow must pass on, if it takes one


def presets() -> list[Availability]:
    """Every preset, `local` first."""
    return [availability(name) for name in preset_models()]


def availability(model: str) -> Availability:
    """For a preset or a PROVIDER/NAME that `registry.resolve` takes."""
    provider = model.partition("/")[0].partition("@")[0]
    if provider == "local":
        fix = "install Judge with its `local` extra, or use the pre-commit hook id `judge-local`"
        return Availability(model, bool(find_spec("xllamacpp")), "a model on this machine", fix)
    if service := SERVICES.get(provider):
        host = service.endpoint.partition("://")[2].partition("/")[0].rpartition("@")[2]
        ready = bool(service.key) or service.endpoint != service.default_endpoint
        return Availability(model, ready, host, f"set {service.key_variable}", service.key_variable)
    destination = f"the vendor that your `{provider}` program is signed in to"
    return Availability(model, bool(shutil.which(provider)), destination, f"install `{provider}` and sign in")
