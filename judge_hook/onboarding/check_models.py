"""Checks that each judge's model answers, and whether it has passed calibration."""

from collections.abc import Iterator, Sequence
from functools import partial

from judge_hook.core.errors import JudgeError
from judge_hook.core.programs import own_command
from judge_hook.core.records import Case, Fault, Mode
from judge_hook.core.threads import run_all
from judge_hook.git.sources import text_change
from judge_hook.judges.brief import Brief
from judge_hook.judges.chunks import excerpt_of
from judge_hook.judges.reply import parse_reply
from judge_hook.onboarding.checks import Check
from judge_hook.providers.allowance import unknown_price_note
from judge_hook.providers.availability import availability
from judge_hook.providers.base import NoModel
from judge_hook.providers.deadline import Deadline
from judge_hook.providers.model import Failure, Turn
from judge_hook.providers.pool import live_pool
from judge_hook.providers.prices import known_prices
from judge_hook.render.wording import describe_usage
from judge_hook.setup import Setup
from judge_hook.store.calibration import Calibrations


def check_models(setups: Sequence[Setup]) -> Iterator[Check]:
    """Send each model one small request. A model that serves several judges is asked once."""
    uses: dict[str, tuple[Setup, list[Mode]]] = {}
    for setup in setups:
        if setup.config.rules_only:
            yield Check("ok", "model", "none: the rules alone decide")
        elif not setup.panel.models:
            yield Check("fault", "model", "none is named, so no change is accepted", f"{own_command()} init")
        for mode, model in (*setup.panel.models.items(), *setup.panel.fallbacks.items()):
            uses.setdefault(model, (setup, []))[1].append(mode)
    calibrations = setups[0].calibrations
    probed = run_all(lambda model: list(_probe(model, *uses[model], calibrations)), uses)
    checks = [check for of_one_model in probed for check in of_one_model]
    yield from (check for check in checks if check.subject == "model")
    yield from (check for check in checks if check.subject != "model")


def _probe(model: str, setup: Setup, modes: list[Mode], calibrations: Calibrations) -> Iterator[Check]:
    """Check one model: that it answers, that a budget in dollars can price it, and its calibration.

    It is sent the smallest real judging request, so that the schema and the reply's form are tested too.
    """
    panel, mode = setup.panel, modes[0]
    roles = [one if panel.models.get(one) == model else f"fallback for {one}" for one in dict.fromkeys(modes)]
    name = f"{model} ({', '.join(roles)})"
    try:
        uncached = live_pool(setup.connect, Deadline(), setup.progress).get(model)
    except (NoModel, JudgeError) as error:
        yield Check("fault", "model", f"{name} cannot be asked", str(error))
        return
    case = Case(input="What is 2 + 2?", model_output="4")
    change = text_change(case.model_output)
    brief = Brief(case, change, [excerpt_of(change.files[0])], part=1, parts=1, notes=())
    dimensions = list(panel.rubric.dimensions)
    request = panel.prompts.quick_request(brief, panel.rubric)
    read = partial(parse_reply, rubric=panel.rubric, dimensions=dimensions)
    answer = uncached.ask(Turn(request, read, getattr(panel.config.timeouts, mode), f"asking {model}"))
    if isinstance(answer, Failure):
        yield Check("fault", "model", f"{name}: {answer.fault.message}", _fix(answer.fault, model, mode))
    else:
        destination = availability(model).destination
        yield Check("ok", "model", f"{name}: {describe_usage(answer.usage)}; code goes to {destination}")
    if panel.config.budget.dollars and not known_prices(model, uncached.info.capacity):
        yield Check("warning", "budget", unknown_price_note(model), "set `tokens` under [budget] instead")
    yield from _check_calibration(calibrations, uncached.info.name)


def _fix(fault: Fault, model: str, mode: Mode) -> str:
    """What the user can do about a model's fault."""
    if fault.code == "timeout":
        return f"see that its server is up; if it is just slow, raise `{mode}` under [timeouts]"
    if fault.code == "invalid_reply":
        return "name a model that can answer in JSON"
    if model.partition("/")[0] == "local":
        return "check the network and the free memory, or name a file that you have: local/PATH.gguf"
    offer = availability(model)
    if offer.key_variable:
        key = f"{offer.key_variable} and its credit"
        return f"check the model's name, {key}, and that {offer.destination} is reachable"
    return f"check the model's name, and {offer.fix}"


def _check_calibration(calibrations: Calibrations, model: str) -> Iterator[Check]:
    standing, fix = calibrations.standing([model]), f"{own_command()} calibrate"
    for note in standing.notes:
        yield Check("fault" if standing.drifting else "warning", "calibration", note, fix)
    if standing.notes:
        return
    stored = calibrations.load(model)
    if stored:
        yield Check("ok", "calibration", f"{model} passed on {stored.timestamp:%Y-%m-%d}")
    else:
        yield Check("note", "calibration", f"{model} has not been tried on cases with known verdicts", fix)
