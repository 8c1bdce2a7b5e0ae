"""Find which models are usable here, from the environment alone: nothing is run or sent."""

from importlib.util import find_spec
from typing import NamedTuple
from urllib.parse import urlsplit

from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import find_program
from judge_hook.providers.catalog import preset_models
from judge_hook.providers.http import LOOPBACK, host_of
from judge_hook.providers.local import INSTALL_THE_EXTRA
from judge_hook.providers.names import split_model
from judge_hook.providers.ollama import is_hosted
from judge_hook.providers.program import how_to_install
from judge_hook.providers.registry import resolve
from judge_hook.providers.services import SERVICES

_THIS_MACHINE = "a model on this machine"


class Availability(NamedTuple):
    """Whether a model can be used here, and where it would send code."""

    name: str  # as it is written in `model = "..."`
    available: bool
    destination: str  # ends the sentence "Code is sent to ..."
    fix: str  # the one line that makes it available
    key_variable: str = ""  # the secret that a workflow must pass on, if it takes one


def presets() -> list[Availability]:
    """Return the availability of every preset, `local` first."""
    return [availability(name) for name in preset_models()]


def availability(model: str) -> Availability:
    """Check whether a preset or a PROVIDER/NAME can be used here, and where it would send code."""
    quick = resolve(model, "quick")
    provider, name, _ = split_model(quick)
    if provider == "local":
        return Availability(model, bool(find_spec("xllamacpp")), _THIS_MACHINE, INSTALL_THE_EXTRA)
    if provider not in SERVICES:
        destination = _program_destination(provider, name)
        return Availability(model, bool(find_program(provider)), destination, how_to_install(provider))

    service = SERVICES[provider]
    try:
        endpoint, missing = service.endpoint(), service.missing_setting()
    except JudgeError as error:
        endpoint, missing = "", str(error)
    if provider == "ollama" and endpoint:
        found = endpoint != service.default_endpoint or bool(find_program("ollama"))
        fix = f"install Ollama and run `ollama pull {name}`"
        return Availability(model, found, _ollama_destination(quick, endpoint), fix)
    destination = host_of(endpoint) or f"the address in {service.endpoint_variable}"
    fix = missing or f"set {service.key_variable}"
    return Availability(model, not missing, destination, fix, service.key_variable)


def _ollama_destination(model: str, endpoint: str) -> str:
    if is_hosted(model, endpoint):
        return "ollama.com"
    if urlsplit(endpoint).hostname in LOOPBACK:
        return _THIS_MACHINE
    return host_of(endpoint)


def _program_destination(program: str, name: str) -> str:
    if program != "opencode":
        return f"the vendor that your `{program}` program is signed in to"
    return f"opencode's provider `{name.partition('/')[0]}`" if "/" in name else "opencode's own service"
