"""What `init` is to set up, from its options, the repository and the user's answers."""

import os
from typing import Literal, NamedTuple

from judge_hook.config.settings import RULES_ONLY
from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import own_command
from judge_hook.git.repository import Repository
from judge_hook.hooks.install.agents import installed_agents
from judge_hook.onboarding import questions
from judge_hook.providers.availability import availability

# Whether to run the tests. "unsaid" becomes "ask" where questions are asked.
RunChoice = Literal["yes", "no", "unsaid", "ask"]


class Choices(NamedTuple):
    """The user's choices for `init`."""

    model: str  # empty to keep the config's
    hooks: list[str]
    workflow: bool
    calibrate: bool
    run: RunChoice
    test: str  # empty for the config's command, or else the one that is found


def complete_choices(repository: Repository, given: Choices, configured_model: str) -> Choices:
    """Fill in what the options left open. Questions are asked only if no model is named anywhere."""
    model = given.model.strip()
    if not model and not configured_model:
        model = os.environ.get("JUDGE_MODEL", "").strip()
    # A teammate's clone has the agents' settings, and still needs the alias that they call.
    hooks = [*(given.hooks or ["pre-push"]), *installed_agents(repository)]

    choices = given._replace(model=model, hooks=hooks)
    if model or configured_model:
        questions.check_model_name(model or configured_model)
    elif questions.can_ask():
        choices = _ask(choices, about_agents=not given.hooks)
    else:
        questions.show_models()
        raise JudgeError(f"Judge picks no model by itself: run `{own_command()} init --model NAME`")
    return choices._replace(hooks=list(dict.fromkeys(choices.hooks)))


def _ask(choices: Choices, about_agents: bool) -> Choices:
    model = questions.ask_model()
    agents = questions.ask_agents() if about_agents else []

    workflow = choices.workflow
    if not workflow:
        workflow = questions.confirm("Also judge pull requests, with a GitHub workflow?", default=False)

    calibrate = choices.calibrate and model != RULES_ONLY and availability(model).available
    if calibrate:
        question = (
            "Try the model on cases with known verdicts? It costs some requests, with none of your code."
        )
        calibrate = questions.confirm(question, default=True)
    print()
    run: RunChoice = "ask" if choices.run == "unsaid" else choices.run
    return Choices(model, [*choices.hooks, *agents], workflow, calibrate, run, choices.test)
