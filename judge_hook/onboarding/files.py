"""The texts of the config and the workflow that `init` writes."""

import json
import re
import tomllib
from contextlib import suppress
from importlib.resources import files

from judge_hook.config import CONFIG_FILE
from judge_hook.core.errors import JudgeError
from judge_hook.onboarding.origin import Origin

WORKFLOW_FILE = ".github/workflows/judge.yml"
UNKNOWN_ACTION = "org/judge@v1"
_CONFIG = """\
# Judge's settings. `judge-hook doctor` checks them. Keys belong in the environment, never here.

# The judges: a preset, PROVIDER/NAME, or "none" for the rules alone.
model = {model}

# mode = "shadow"             # judge and warn; block nothing but secrets
# sensitive = ["billing/**"]  # changes here always go to a person
# exclude = ["vendor/**"]     # no model reads these
"""
_MODEL_LINE = re.compile(r"""^([ \t]*model[ \t]*=[ \t]*)(?:"[^"\n]*"|'[^'\n]*')""", re.M)


def with_model(config: str, model: str) -> str:
    """The config naming this model, and otherwise as it was."""
    value = json.dumps(model, ensure_ascii=False)
    if not config.strip():
        return _CONFIG.format(model=value)
    wanted = tomllib.loads(config) | {"model": model}
    replaced = _MODEL_LINE.sub(lambda line: line[1] + value, config, count=1)
    for edited in (config, replaced, f"model = {value}\n{config}"):
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(edited) == wanted:
                return edited
    raise JudgeError(f"{CONFIG_FILE} was left as it is; set `model = {value}` in it by hand")


def workflow_text(origin: Origin | None, endpoint: str = "") -> str:
    text = (files("judge_hook.github") / "workflow.yml").read_text("utf-8")
    if endpoint:
        text = re.sub(
            r"( +)api-key: .*\n", lambda key: f"{key[0]}{key[1]}base-url: {json.dumps(endpoint)}\n", text
        )
    if origin and (source := re.search(r"[/@]github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?$", origin.url)):
        return text.replace(UNKNOWN_ACTION, f"{source[1]}@{origin.commit}")
    return text
