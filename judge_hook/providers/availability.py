"""What a user could judge with, seen from the environment alone: nothing is run or sent."""

from importlib.util import find_spec
from typing import NamedTuple
from urllib.parse import urlsplit

from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import find_program
from judge_hook.providers.catalog import preset_models
from judge_hook.providers.http import LOOPBACK
from judge_hook.providers.local import INSTALL_THE_EXTRA
from judge_hook.providers.names import split_model
from judge_hook.providers.ollama import is_hosted
from judge_hook.providers.program import how_to_install
from judge_hook.providers.registry import resolve
from judge_hook.providers.services import SERVICES

_THIS_MACHINE = "a model on this machine"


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
    quick = resolve(model, "quick")
    provider, name, _ = split_model(quick)
    if provider == "local":
        return Availability(model, bool(find_spec("xllamacpp")), _THIS_MACHINE, INSTALL_THE_EXTRA)
    if not (service := SERVICES.get(provider)):
        destination = _program_destination(provider, name)
        return Availability(model, bool(find_program(provider)), destination, how_to_install(provider))
    try:
        endpoint, lack = service.endpoint(), service.lack()
    except JudgeError as error:
        endpoint, lack = "", str(error)
    address = urlsplit(endpoint)
    host = address.netloc.rpartition("@")[2] or f"the address in {service.endpoint_variable}"
    if provider == "ollama" and endpoint:
        here = address.hostname in LOOPBACK
        destination = "ollama.com" if is_hosted(quick, endpoint) else _THIS_MACHINE if here else host
        found = endpoint != service.default_endpoint or bool(find_program("ollama"))
        return Availability(model, found, destination, f"install Ollama and run `ollama pull {name}`")
    return Availability(model, not lack, host, lack or f"set {service.key_variable}", service.key_variable)


def _program_destination(program: str, name: str) -> str:
    if program != "opencode":
        return f"the vendor that your `{program}` program is signed in to"
    return f"opencode's provider `{name.partition('/')[0]}`" if "/" in name else "opencode's own service"
