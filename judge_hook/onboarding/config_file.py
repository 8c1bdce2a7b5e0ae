"""The `.judge.toml` that `init` writes or edits."""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from judge_hook.config import CONFIG_FILE
from judge_hook.config.settings import Config
from judge_hook.config.table import parse_toml, validate
from judge_hook.core.errors import JudgeError
from judge_hook.onboarding.projects.project import Commands

_CONFIG = """\
# Judge's settings. `judge-hook doctor` checks them. Keys belong in the environment, never here.

# The judges: a preset, PROVIDER/NAME, or "none" for the rules alone.
model = {model}

# mode = "shadow"             # judge and warn; block nothing but secrets
# sensitive = ["billing/**"]  # changes here always go to a person
# exclude = ["vendor/**"]     # no model reads these
"""
_RUN_TABLE = """\
# Judge runs `test` for each change, and the judges' scripts, in a sandbox with no network.
# Only the GitHub Action runs `setup`. This table counts once it is on the default branch.
[run]
"""
_RUN_HEADING = r"(?m)^[ \t]*\[[ \t]*run[ \t]*\].*\n"
_STRING = "|".join([r'(?s:""".*?""")', r"(?s:'''.*?''')", r'"(?:[^"\\\n]|\\.)*"', r"'[^'\n]*'"])


def settings_in(config: str) -> Config:
    """Read a config's text. Raises JudgeError if it is invalid."""
    return validate(Config, parse_toml(config.encode(), CONFIG_FILE), CONFIG_FILE)


def with_model(config: str, model: str) -> str:
    """Return the config's text with `model` set, and everything else unchanged."""
    value = json.dumps(model, ensure_ascii=False)
    if not config.strip():
        return _CONFIG.format(model=value)
    wanted = tomllib.loads(config) | {"model": model}
    edits = [config, *_replacements(config, "model", value), f"model = {value}\n{config}"]
    return _first_that_means(wanted, edits, f"`model = {value}`")


def with_commands(config: str, commands: Commands) -> str:
    """Return the config's text with these commands set in `[run]`, and everything else unchanged."""
    if "run" not in tomllib.loads(config):
        config = f"{config.rstrip()}\n\n{_RUN_TABLE}".lstrip("\n")
    if commands.setup:
        config = _with_run_setting(config, "setup", commands.setup)
    return _with_run_setting(config, "test", commands.test)


def _with_run_setting(config: str, key: str, text: str) -> str:
    wanted = tomllib.loads(config)
    wanted["run"][key] = text
    value = json.dumps(text, ensure_ascii=False)
    added = re.sub(_RUN_HEADING, lambda heading: f"{heading[0]}{key} = {value}\n", config.rstrip() + "\n")
    edits = [config, *_replacements(config, key, value), added]
    return _first_that_means(wanted, edits, f"`{key} = {value}` under [run]")


def _replacements(config: str, key: str, value: str) -> Iterator[str]:
    """Yield one edited copy of the config for each place that sets `key`, with `value` put in there."""
    for found in re.finditer(rf"\b{key}[ \t]*=[ \t]*({_STRING})", config):
        yield config[: found.start(1)] + value + config[found.end(1) :]


def _first_that_means(wanted: dict[str, Any], edits: Iterable[str], setting: str) -> str:
    """Choose the edit that gives exactly the wanted settings. Raises JudgeError if none does."""
    for edited in edits:
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(edited) == wanted:
                return edited
    raise JudgeError(f"{CONFIG_FILE} was left as it is; set {setting} in it by hand")
