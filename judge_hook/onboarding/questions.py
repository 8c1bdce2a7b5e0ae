"""What `init` asks on a terminal. No answer is chosen for the user."""

import sys

from judge_hook.config.settings import RULES_ONLY
from judge_hook.core.errors import JudgeError
from judge_hook.core.text import printable
from judge_hook.hooks.agents.settings import AGENTS
from judge_hook.providers.availability import presets
from judge_hook.providers.registry import resolve


def can_ask() -> bool:
    return sys.stdin.isatty()


def show_models() -> list[str]:
    """Prints the choices, and returns their names in that order."""
    offers = presets()
    has_key = any(offer.available and offer.key_variable for offer in offers)
    offers.sort(
        key=lambda offer: (has_key or offer.name != "local", not offer.available, not offer.key_variable)
    )
    print("Which model should judge your changes?\n")
    for number, offer in enumerate(offers, 1):
        state = "looks ready" if offer.available else "not ready"
        print(printable(f"{number:3}  {offer.name:<11} {state:<12} code goes to {offer.destination}"))
        if not offer.available:
            print(printable(f"{'':30}first {offer.fix}"))
    print(f"{len(offers) + 1:3}  {RULES_ONLY:<11} {'ready':<12} the rules alone; no model reads the code\n")
    return [*(offer.name for offer in offers), RULES_ONLY]


def ask_model() -> str:
    numbered = {str(number): name for number, name in enumerate(show_models(), 1)}
    while True:
        answer = _ask("A number, a name, or PROVIDER/NAME:")
        try:
            if answer and (answer in numbered or not answer.isdecimal()):
                return checked_model(numbered.get(answer, answer))
            print(f"Choose from 1 to {len(numbered)}; there is no default.")
        except JudgeError as error:
            print(printable(str(error)))


def checked_model(name: str) -> str:
    if name != RULES_ONLY:
        resolve(name, "quick")
    return name


def ask_agents() -> list[str]:
    while True:
        answer = _ask(f"Also judge coding agents when they stop? Any of {', '.join(AGENTS)}; Enter for none:")
        names = [name for name in answer.lower().replace(",", " ").split() if name not in ("n", "no", "none")]
        if AGENTS.keys() >= set(names):
            return names


def confirm(question: str, default: bool) -> bool:
    while True:
        answer = _ask(f"{question} [{'Y/n' if default else 'y/N'}]").lower()
        if answer in ("", "y", "yes", "n", "no"):
            return answer.startswith("y") if answer else default


def _ask(question: str) -> str:
    try:
        return input(f"{question} ").strip()
    except EOFError:
        print()
        raise KeyboardInterrupt from None
