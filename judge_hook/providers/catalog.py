"""Presets, prices and efforts, read from `catalog.toml` when one is first needed."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, get_args

from judge_hook.core.records import Mode, Usage
from judge_hook.providers.names import split_model


@cache
def _catalog() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def preset_models() -> dict[str, dict[Mode, str]]:
    """Return each preset's model for each judge."""
    presets = _catalog()["presets"]
    return {name: dict(zip(get_args(Mode), models, strict=True)) for name, models in presets.items()}


def listed_models() -> list[str]:
    """Return the models whose prices are known."""
    return list(_catalog()["models"])


def facts(model: str) -> dict[str, Any]:
    """Return a model's prices and effort, or nothing if it is not listed."""
    provider, name, _ = split_model(model)
    return dict(_catalog()["models"].get(f"{provider}/{name}", {}))


def effort_of(model: str) -> str:
    """Say how hard a model should think. Empty means the vendor's default."""
    return split_model(model).effort or facts(model).get("effort", "")


def usage_of(model: str, prompt: int, output: int, cache_read: int = 0, cache_written: int = 0) -> Usage:
    """Make a call's usage, with its cost if the model's prices are known.

    `prompt` includes the tokens that were read from the vendor's cache or written to it.
    """
    usage = Usage(input_tokens=prompt, output_tokens=output)
    prices = facts(model).get("usd")
    if not prompt or not prices:
        return usage
    uncached = max(prompt - cache_read - cache_written, 0)
    counts = (uncached, output, cache_read, cache_written)
    microdollars = sum(count * price for count, price in zip(counts, prices, strict=True))
    usage.cost = round(microdollars / 1e6, 9)
    return usage
