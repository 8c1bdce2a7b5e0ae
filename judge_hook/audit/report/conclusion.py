"""The top of the report: whether verdicts should be allowed to block, and what the figures leave out."""

from typing import NamedTuple

from judge_hook.audit.report.agreement import NEEDED_RATE
from judge_hook.audit.report.summary import Summary
from judge_hook.core.text import plural
from judge_hook.render.document import Tone

_MARKS_TO_CONDEMN = 10  # disputes alone make any judge look bad


class Conclusion(NamedTuple):
    """The report's headline on whether verdicts should be allowed to block, with advice on the next step."""

    tone: Tone
    headline: str
    advice: str


def conclusion(summary: Summary) -> Conclusion:
    """Say whether people agree with the current judges often enough to let their verdicts block."""
    share, marks = summary.enforcement.agreement, summary.agreement.from_marks
    if share.total:
        advice = f"People upheld {share} of the current judges' verdicts."
    else:
        advice = "Nobody has reviewed a verdict of the current judges."

    if summary.enforcement.earned:
        if summary.shadow:
            advice += ' Set `mode = "enforce"` to let them block.'
        return Conclusion("accept", "Enforcement is earned", advice)

    if share.high < NEEDED_RATE and marks >= _MARKS_TO_CONDEMN:
        if not summary.shadow:
            advice += ' `mode = "shadow"` keeps them from blocking.'
        return Conclusion("reject", "Enforcement is not earned", advice)

    if share.total and not marks:
        advice += " These are all overrides, which people make when they disagree."
    needed = next(condition.needed for condition in summary.enforcement.conditions if not condition.met)
    return Conclusion(
        "escalate", "Enforcement is not earned yet", f"{advice} The next condition to meet: {needed}."
    )


def caveats(summary: Summary) -> list[str]:
    """Say what the report could not count."""
    sentences = []
    unread = summary.unread
    skipped = unread.torn + unread.unknown
    if skipped:
        places = [*unread.examples, "..."] if skipped > len(unread.examples) else unread.examples
        kinds = f"{unread.torn:,} torn, {unread.unknown:,} unknown"
        sentences.append(f"Skipped {plural(skipped, 'line')} ({kinds}): {', '.join(places)}")
    if summary.undated_runs:
        where = "this report" if summary.since else "the trend"
        sentences.append(f"Left out of {where} for lack of a date: {plural(summary.undated_runs, 'run')}.")
    if summary.unmatched_decisions:
        decisions = plural(summary.unmatched_decisions, "decision")
        sentences.append(f"Not counted: {decisions} on changes that this report does not cover.")
    return [*sentences, *summary.notes]
