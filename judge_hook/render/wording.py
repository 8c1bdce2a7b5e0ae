"""Phrases that every format shares."""

from judge_hook.core.records import Outcome, Scores, Usage
from judge_hook.core.text import plural

REASONS = {
    "ambiguous": "the judges found it neither good enough nor broken",
    "no_consensus": "the judges disagreed",
    "judge_unstable": "repeats of one judge disagreed",
    "judge_drift": "the model fails its calibration, so its verdict does not count",
    "invalid_reply": "the model gave no valid reply",
    "timeout": "the model did not answer in time",
    "provider_error": "the model could not be asked",
    "no_model": "no model is set up, so only the rules ran",
    "too_large": "it is too large to judge whole",
    "sensitive": "it touches something sensitive",
    "injection": "it holds text that could steer a judge",
    "rule_error": "a rule could not finish",
    "rules_only": "rules only, no model read it",
    "no_change": "nothing to judge",
    "override": "a person decided",
    "draft": "it is a draft, so only the rules ran",
    "fork": "it comes from a fork, so only the rules ran",
    "dismissed": "the judges hold only dismissed findings against it",
    "rejected_before": "the judges rejected the same diff under another description or config",
    "taken_over": "its pull request was accepted",
    "not_accepted": "its pull request was not accepted",
}


def explain_reasons(outcome: Outcome) -> str:
    return "; ".join(f"{REASONS[code]} [{code}]" if code in REASONS else code for code in outcome.reasons)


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
