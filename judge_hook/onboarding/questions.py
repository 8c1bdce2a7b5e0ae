"""What `init` asks on a terminal. No answer is chosen for the user."""

import sys

from judge_hook.config.settings import RULES_ONLY
from judge_hook.core.errors import JudgeError
from judge_hook.core.text import printable
from judge_hook.hooks.agents.catalog import AGENTS
from judge_hook.providers.availability import Availability, presets
from judge_hook.providers.registry import resolve


def can_ask() -> bool:
    """Whether a person can type an answer."""
    return sys.stdin.isatty()


def show_models() -> list[str]:
    """Print the numbered menu of models, and return their names in that order."""
    offers = _in_order(presets())
    print("Which model should judge your changes?\n")
    for number, offer in enumerate(offers, 1):
        state = "looks ready" if offer.available else "not ready"
        print(printable(f"{number:3}  {offer.name:<11} {state:<12} code goes to {offer.destination}"))
        if not offer.available:
            print(printable(f"{'':30}first {offer.fix}"))
    print(f"{len(offers) + 1:3}  {RULES_ONLY:<11} {'ready':<12} the rules alone; no model reads the code\n")
    return [*(offer.name for offer in offers), RULES_ONLY]


def ask_model() -> str:
    """Ask for a model until the answer names one."""
    numbered = {str(number): name for number, name in enumerate(show_models(), 1)}
    while True:
        answer = _ask("A number, a name, or PROVIDER/NAME:")
        name = numbered.get(answer, answer)
        if not name or name.isdecimal():
            print(f"Choose from 1 to {len(numbered)}; there is no default.")
            continue
        try:
            check_model_name(name)
        except JudgeError as error:
            print(printable(str(error)))
            continue
        return name


def check_model_name(name: str) -> None:
    """Raise JudgeError unless this is a preset, PROVIDER/NAME or `none`."""
    if name != RULES_ONLY:
        resolve(name, "quick")


def ask_agents() -> list[str]:
    """Ask which coding agents should get hooks."""
    while True:
        answer = _ask(f"Also judge coding agents when they stop? Any of {', '.join(AGENTS)}; Enter for none:")
        words = answer.lower().replace(",", " ").split()
        names = [word for word in words if word not in ("n", "no", "none")]
        if all(name in AGENTS for name in names):
            return names


def confirm(question: str, default: bool) -> bool:
    """Ask for yes or no. An empty answer is the default."""
    hint = "Y/n" if default else "y/N"
    while True:
        answer = _ask(f"{question} [{hint}]").lower()
        if not answer:
            return default
        if answer in ("y", "yes", "n", "no"):
            return answer.startswith("y")


def _in_order(offers: list[Availability]) -> list[Availability]:
    """Sort the models for the menu: the ready ones first, and among them those that use an API key.

    For a user without any key, `local` is first.
    """
    offers = sorted(offers, key=lambda offer: (not offer.available, not offer.key_variable))
    if any(offer.available and offer.key_variable for offer in offers):
        return offers
    return sorted(offers, key=lambda offer: offer.name != "local")


def _ask(question: str) -> str:
    try:
        return input(f"{question} ").strip()
    except EOFError:
        print()
        raise KeyboardInterrupt from None
