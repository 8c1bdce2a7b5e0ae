"""The `.judge.toml` that `init` writes or edits."""

import json
import re
import tomllib
from contextlib import suppress

from judge_hook.config import CONFIG_FILE
from judge_hook.config.settings import Config
from judge_hook.config.table import parse_toml, validate
from judge_hook.core.errors import JudgeError

_CONFIG = """\
# Judge's settings. `judge-hook doctor` checks them. Keys belong in the environment, never here.

# The judges: a preset, PROVIDER/NAME, or "none" for the rules alone.
model = {model}

# mode = "shadow"             # judge and warn; block nothing but secrets
# sensitive = ["billing/**"]  # changes here always go to a person
# exclude = ["vendor/**"]     # no model reads these
"""
_MODEL_LINE = re.compile(r"""^([ \t]*model[ \t]*=[ \t]*)(?:"[^"\n]*"|'[^'\n]*')""", re.M)


def named_model(config: str) -> str:
    """The model that a config's text names for the quick judge, or an empty string."""
    settings = validate(Config, parse_toml(config.encode(), CONFIG_FILE), CONFIG_FILE)
    return settings.model_for("quick") or ""


def with_model(config: str, model: str) -> str:
    """The config naming this model, and otherwise as it was."""
    value = json.dumps(model, ensure_ascii=False)
    if not config.strip():
        return _CONFIG.format(model=value)
    wanted = tomllib.loads(config) | {"model": model}
    replaced = _MODEL_LINE.sub(lambda line: line[1] + value, config, count=1)
    prepended = f"model = {value}\n{config}"
    for edited in (config, replaced, prepended):
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(edited) == wanted:
                return edited
    raise JudgeError(f"{CONFIG_FILE} was left as it is; set `model = {value}` in it by hand")
