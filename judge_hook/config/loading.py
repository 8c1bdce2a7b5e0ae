import os
from collections.abc import Mapping

from judge_hook.config.paths import without_modes
from judge_hook.config.settings import Config, Models
from judge_hook.config.table import parse_toml, validate

CONFIG_FILE = ".judge.toml"


def load_config(data: bytes, source: str, flags: Mapping[str, object]) -> Config:
    """Parse the config file and apply the overrides: flags outrank the environment, which outranks the file.

    A `model` set at one of these levels replaces the per-tier models of the levels below it.
    """
    values = parse_toml(data, source)
    config = validate(Config, values, source)
    tiers = config.models.model_dump(exclude_none=True)
    if model := os.environ.get("JUDGE_MODEL", "").strip():
        values["model"], tiers = model, {}
    for tier in Models.model_fields:
        if model := os.environ.get(f"JUDGE_{tier.upper()}_MODEL", "").strip():
            tiers[tier] = model
    given = {name: value for name, value in flags.items() if value}
    if "mode" in given:  # it is the way past a broken set-up, so it holds for every path
        given["paths"] = without_modes(config.paths)
    chosen = validate(Config, values | {"models": {} if "model" in given else tiers} | given, "options")
    return chosen.model_copy(update={"fallback": _fallback(config, chosen)})


def _fallback(in_file: Config, chosen: Config) -> str | None:
    """Choose the fallback model: JUDGE_FALLBACK_MODEL, or else the file's.

    A hosted fallback in the file is dropped if a flag or a variable moved a judge to the user's own
    hardware.
    """
    if named := os.environ.get("JUDGE_FALLBACK_MODEL", "").strip():
        return named
    replaced = [tier for tier in Models.model_fields if chosen.model_for(tier) != in_file.model_for(tier)]
    keeps_code_here = any(_is_own_hardware(chosen.model_for(tier)) for tier in replaced)
    return None if keeps_code_here and not _is_own_hardware(in_file.fallback) else in_file.fallback


def _is_own_hardware(model: str | None) -> bool:
    return (model or "").partition("/")[0] in ("local", "ollama") and "cloud" not in (model or "")
