"""Presets, prices and efforts, read from `catalog.toml` when one is first needed."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, get_args

from judge_hook.records import Mode


@cache
def _catalog() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def preset_models() -> dict[str, dict[Mode, str]]:
    presets = _catalog()["presets"]
    return {name: dict(zip(get_args(Mode), models, strict=True)) for name, models in presets.items()}
