"""Say what a request is likely to cost before it is sent."""

import json
from typing import NamedTuple

from judge_hook.providers.base import OWN_HARDWARE, Capacity, Request
from judge_hook.providers.catalog import facts, listed_models

BYTES_PER_TOKEN = 3  # code has more, so an estimate errs on the high side


class Prices(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: float, output_tokens: float) -> float:
        """Work out the dollars for this many tokens."""
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


def known_prices(model: str, capacity: Capacity) -> Prices | None:
    """Return the most that a model charges, or None if that is not known."""
    if capacity == OWN_HARDWARE:
        return Prices(0, 0)
    return _listed_prices(model) if facts(model).get("usd") else None


def dearest_prices() -> Prices:
    """Return the highest prices in the catalog, which stand in for unknown ones."""
    return max(_listed_prices(model) for model in listed_models())


def _listed_prices(model: str) -> Prices:
    uncached, output, _, written_to_cache = facts(model)["usd"]
    return Prices(max(uncached, written_to_cache), output)


def prompt_tokens(request: Request) -> int:
    """Estimate a request's tokens from its size."""
    text = request.whole_text + json.dumps(request.schema)
    return len(text.encode("utf-8", "replace")) // BYTES_PER_TOKEN + 1
