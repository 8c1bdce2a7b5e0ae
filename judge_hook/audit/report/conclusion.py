"""The top of the report: whether to enforce, and what the figures leave out."""

from collections.abc import Iterator

from judge_hook.audit.report.agreement import NEEDED_RATE
from judge_hook.audit.report.summary import Summary
from judge_hook.core.text import plural
from judge_hook.render.document import Tone

_MARKS_TO_CONDEMN = 10  # disputes alone make any judge look bad


def conclusion(summary: Summary) -> tuple[Tone, str, str]:
    share = summary.enforcement.agreement
    said = f"People upheld {share} of the current judges' verdicts."
    if summary.enforcement.earned:
        step = ' Set `mode = "enforce"` to let them block.' if summary.shadow else ""
        return "accept", "Enforcement is earned", said + step
    if not share.total:
        said = "Nobody has reviewed a verdict of the current judges."
    if share.high < NEEDED_RATE and summary.agreement.from_marks >= _MARKS_TO_CONDEMN:
        step = "" if summary.shadow else ' `mode = "shadow"` keeps them from blocking.'
        return "reject", "Enforcement is not earned", said + step
    if share.total and not summary.agreement.from_marks:
        said += " These are all overrides, which people make when they disagree."
    needed = next(one.needed for one in summary.enforcement.conditions if not one.met)
    return "escalate", "Enforcement is not earned yet", f"{said} Still needed: {needed}."


def caveats(summary: Summary) -> Iterator[str]:
    unread = summary.unread
    if skipped := unread.torn + unread.unknown:
        places = ", ".join(unread.examples) + (", ..." if skipped > len(unread.examples) else "")
        kinds = f"{unread.torn:,} torn, {unread.unknown:,} unknown"
        yield f"Skipped {plural(skipped, 'line')} ({kinds}): {places}"
    if summary.undated_runs:
        where = "this report" if summary.since else "the trend"
        yield f"Left out of {where} for lack of a date: {plural(summary.undated_runs, 'run')}."
    if summary.unmatched_decisions:
        decisions = plural(summary.unmatched_decisions, "decision")
        yield f"Not counted: {decisions} on changes that this report does not cover."
    yield from summary.notes
