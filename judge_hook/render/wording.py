"""Phrases that every format shares."""

from judge_hook.core.reasons import explanation_of
from judge_hook.core.records import Outcome, Scores, Usage
from judge_hook.core.text import plural


def explain_reasons(outcome: Outcome) -> str:
    return "; ".join(map(_explained, outcome.reasons))


def _explained(code: str) -> str:
    explanation = explanation_of(code)
    return f"{explanation} [{code}]" if explanation else code


def describe_scores(scores: Scores, average: float | None) -> str:
    listed = ", ".join(f"{name} {round(score, 2):g}" for name, score in scores.items())
    return f"{listed} (average {average:.2f})" if average is not None else listed


def describe_usage(usage: Usage) -> str:
    parts = [plural(usage.calls, "model call")] if usage.calls else []
    if usage.cached_calls:
        parts.append(f"{usage.cached_calls} cached" if usage.calls else "cached")
    if tokens := usage.input_tokens + usage.output_tokens:
        parts.append(plural(tokens, "token"))
    if usage.cost:
        parts.append(f"${usage.cost:.4f}")
    return ", ".join([*parts, f"{usage.seconds:.1f} s"])


def skipped_by_reason(outcome: Outcome) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for skipped in outcome.coverage.skipped:
        groups.setdefault(skipped.why, []).append(skipped.path)
    return groups


def some_of(names: list[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
