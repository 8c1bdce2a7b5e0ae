"""Phrases that every format shares."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from judge_hook.core.reasons import explanation_of
from judge_hook.core.records import Outcome, Requirement, Round, Scores, Skipped, SuiteRun, Usage
from judge_hook.core.text import one_line, plural

_MAX_LOOKUPS = 3
_MAX_LOOKUP_CHARS = 50
_MAX_TEST_FILES = 3
_ENDINGS = {"passed": "passed", "failed": "failed", "stopped": "did not finish"}


def explain_reasons(outcome: Outcome) -> str:
    """List an outcome's reason codes, each after its explanation. Codes that share one stand together."""
    parts = []
    for explanation, codes in groupby(outcome.reasons, key=explanation_of):
        if explanation:
            parts.append(f"{explanation} [{', '.join(codes)}]")
        else:
            parts += codes
    return "; ".join(parts)


def describe_scores(scores: Scores, average: float | None) -> str:
    """List the scores by dimension, with their average."""
    listed = ", ".join(f"{name} {round(score, 2):g}" for name, score in scores.items())
    return f"{listed} (average {average:.2f})" if average is not None else listed


def describe_usage(usage: Usage) -> str:
    """Say what the model calls took: their number, tokens, price and time."""
    parts = []
    if usage.calls:
        parts.append(plural(usage.calls, "model call"))
    if usage.cached_calls:
        parts.append(f"{usage.cached_calls} cached" if usage.calls else "cached")
    tokens = usage.input_tokens + usage.output_tokens
    if tokens:
        parts.append(plural(tokens, "token"))
    if usage.cost:
        parts.append(f"${usage.cost:.4f}")
    return ", ".join([*parts, f"{usage.seconds:.1f} s"])


def describe_round(round_: Round) -> str:
    """List a round's scores, its confidence, and its calls, tokens, price and time."""
    parts = [describe_scores(round_.scores, round_.average)]
    if round_.p_correct is not None:
        parts.append(f"chance of being correct {round_.p_correct:g}%")
    if round_.unstable:
        parts.append("its repeats disagreed")
    if round_.usage.calls or round_.usage.cached_calls:
        parts.append(describe_usage(round_.usage))
    return "; ".join(filter(None, parts))


def name_of_round(round_: Round, outcome: Outcome) -> str:
    """Name a round by its judge, and by its chunk if the change had several."""
    if all(other.chunk == 1 for other in outcome.rounds):
        return round_.mode
    chunk = f"part {round_.chunk}" if round_.chunk else "the whole"
    return f"{round_.mode}, {chunk}"


def describe_lookups(rounds: Sequence[Round]) -> str:
    """Sum up what the judges looked at and ran. It is empty if they asked for nothing."""
    answered = [lookup for round_ in rounds for lookup in round_.lookups if not lookup.error]
    scripts = {lookup.subject for lookup in answered if lookup.tool == "run"}
    subjects = []
    for lookup in answered:
        subject = one_line(lookup.subject, _MAX_LOOKUP_CHARS)
        if lookup.tool == "search":
            subjects.append(f'"{subject}"')
        elif lookup.tool == "list":
            subjects.append(f"{subject.rstrip('/')}/")
        elif lookup.tool != "run":
            subjects.append(subject)

    parts = []
    if subjects:
        parts.append(f"looked up {some_of(list(dict.fromkeys(subjects)), _MAX_LOOKUPS)}")
    if scripts:
        parts.append(f"ran {plural(len(scripts), 'script')}")
    return "; ".join(parts)


def describe_tests(outcome: Outcome) -> str:
    """Say in a few words which tests ran and how they ended. It is empty if none could run."""
    execution = outcome.execution
    if not execution or not execution.ran or not execution.tests:
        return ""
    tests = execution.tests
    words = _results(tests)
    if tests.nearest:
        words += f" in {some_of(tests.nearest, _MAX_TEST_FILES)} (nearest the change; the suite is too slow)"
    if tests.status == "stopped":
        words += f": {tests.why}"
    return words


def _results(tests: SuiteRun) -> str:
    counts = {"passed": tests.passed, "failed": tests.failed, "skipped": tests.skipped}
    words = [f"{count:,} {result}" for result, count in counts.items() if count]
    if not words:  # only the exit code is known
        return f"`{one_line(tests.command, _MAX_LOOKUP_CHARS)}` {_ENDINGS[tests.status]}"
    if tests.status == "stopped":
        words.append("and the rest did not finish")
    return ", ".join(words)


def why_not_run(outcome: Outcome) -> str:
    """Say why the change's code was not run although the config asks for that. Empty if it ran."""
    execution = outcome.execution
    if not execution or execution.ran:
        return ""
    if execution.tests and not execution.not_run:
        return f"the tests could not start: {execution.tests.why}"
    return execution.why or "there is no sandbox"


def command_to_run(outcome: Outcome) -> str:
    """Return the command that fixes whatever kept the change's code from being run, or else ""."""
    return outcome.execution.fix if outcome.execution else ""


def other_notes(outcome: Outcome) -> list[str]:
    """Return an outcome's notes, except those that `describe_tests` and `why_not_run` already cover."""
    caveats = outcome.execution.caveats() if outcome.execution else []
    return [note for note in outcome.notes if note not in caveats]


def count_met(requirements: Sequence[Requirement]) -> str:
    """Say how many of the task's requirements are met."""
    met = sum(requirement.met for requirement in requirements)
    return f"{met:,} of {len(requirements):,} met"


def replay_command(outcome: Outcome, command: str = "judge-hook") -> str:
    """The command that runs the outcome's reproducers again. It is empty unless a local log has some."""
    if outcome.provenance and any(defect.is_reproduced for defect in outcome.defects()):
        return f"{command} replay {outcome.run_id}"
    return ""


def paths_by_cause(skipped: Iterable[Skipped]) -> dict[str, list[str]]:
    """Group the files that no judge read by why they were skipped."""
    groups: dict[str, list[str]] = {}
    for file in skipped:
        groups.setdefault(file.why, []).append(file.path)
    return groups


def some_of(names: Sequence[str], most: int) -> str:
    """List the first names, and say how many more there are."""
    listed = ", ".join(names[:most])
    return f"{listed} and {len(names) - most:,} more" if len(names) > most else listed
