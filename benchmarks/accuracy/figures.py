"""The table of a comparison: verdicts by label, waits and cost, for each set and arm."""

import statistics
from collections.abc import Mapping, Sequence

from benchmarks.accuracy.arms import Row
from judge_hook.core.records import Outcome
from judge_hook.harness.statistics import wilson_interval
from judge_hook.providers.catalog import preset_models, usage_of

PRICED_PRESET = "anthropic"
_COLUMNS = ("Bad rejected", "Bad accepted", "Good rejected", "Good escalated", "Median waits", "Mean cents")


def print_figures(rows: Sequence[Row], finished: Mapping[str, Mapping[str, Outcome]]) -> None:
    """Print a Markdown table. `finished` holds each arm's outcomes by case."""
    print(f"| Set | Arm | {' | '.join(_COLUMNS)} |")
    print("|---|---|---|---|---|---|--:|--:|")
    for name in dict.fromkeys(row["set"] for row in rows):
        for arm, outcomes in finished.items():
            chosen = [row for row in rows if row["set"] == name and row["case_id"] in outcomes]
            good = [outcomes[row["case_id"]] for row in chosen if row["label"] == "good"]
            bad = [outcomes[row["case_id"]] for row in chosen if row["label"] == "bad"]
            if not chosen:
                continue
            cells = [
                share(bad, "reject"),
                share(bad, "accept"),
                share(good, "reject"),
                share(good, "escalate"),
                f"{statistics.median(map(waits, good + bad)):g}",
                f"{100 * statistics.mean(map(dollars, good + bad)):.1f}",
            ]
            print(f"| {name} | {arm} | {' | '.join(cells)} |")


def share(outcomes: Sequence[Outcome], verdict: str) -> str:
    """How many outcomes have this verdict."""
    if not outcomes:
        return ""
    return ratio(sum(outcome.verdict == verdict for outcome in outcomes), len(outcomes))


def ratio(count: int, total: int) -> str:
    """A count and its total, with Wilson's 95% interval."""
    low, high = wilson_interval(count, total)
    return f"{count}/{total} ({low:.0%} to {high:.0%})"


def waits(outcome: Outcome) -> int:
    """How many model calls followed one another. Chunks are judged at the same time."""
    chunks = {round_.chunk for round_ in outcome.rounds}
    turns = [sum(round_.turns for round_ in outcome.rounds if round_.chunk == chunk) for chunk in chunks]
    return max(turns, default=0)


def dollars(outcome: Outcome) -> float:
    """The list price of the outcome's tokens, with no discount for a prompt cache."""
    models = preset_models()[PRICED_PRESET]
    usages = [
        usage_of(models[one.mode], one.usage.input_tokens, one.usage.output_tokens) for one in outcome.rounds
    ]
    return sum(usage.cost or 0 for usage in usages)
