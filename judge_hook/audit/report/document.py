"""The summary as a document: its headline, its figures, and its sections in order."""

from collections.abc import Mapping

from judge_hook.audit.report import sections
from judge_hook.audit.report.conclusion import caveats, conclusion
from judge_hook.audit.report.lists import run_lists
from judge_hook.audit.report.summary import Summary
from judge_hook.audit.report.tallies import Cost
from judge_hook.core.records import Outcome
from judge_hook.core.text import plural
from judge_hook.render.document import Document, Figure, percent

_TITLE = "Judge report"


def describe(summary: Summary, command: str, outcomes: Mapping[str, Outcome] | None = None) -> Document:
    """Turn a summary into a document of text, tables and charts.

    `command` is how the reader runs Judge. `outcomes` is for HTML, which lists more runs and can expand each.
    """
    subtitle = _subtitle(summary)
    if not summary.changes and not summary.agreement.overall.total:
        headline = "No verdict was found"
        if summary.since:
            headline += f" since {summary.since:%Y-%m-%d}"
        return Document(_TITLE, subtitle, "plain", headline, caveats(summary), figures=[], sections=[])

    concluded = conclusion(summary)
    parts = [
        sections.trend(summary.trend),
        sections.agreement(summary.agreement, command),
        sections.enforcement(summary.enforcement),
        sections.reasons(summary),
        sections.terms(summary),
        sections.judges(summary.judges),
        sections.models(summary.models, summary.faults),
        *run_lists(summary, command, outcomes),
    ]
    return Document(
        title=_TITLE,
        subtitle=subtitle,
        tone=concluded.tone,
        headline=concluded.headline,
        remarks=[concluded.advice, *caveats(summary)],
        figures=_figures(summary),
        sections=[section for section in parts if section],
    )


def _subtitle(summary: Summary) -> str:
    counts = f"{plural(summary.runs, 'run')} in {plural(summary.logs, 'log')}"
    if not summary.first or not summary.last:
        return counts
    first, last = summary.first.date(), summary.last.date()
    return f"{counts}, {first}" if first == last else f"{counts}, {first} to {last}"


def _figures(summary: Summary) -> list[Figure]:
    verdicts, total = summary.verdicts, summary.changes
    agreed = summary.agreement.overall
    mean_score = "" if verdicts.mean_score is None else f"mean score {verdicts.mean_score:.2f}"
    escalated = f"{plural(verdicts.escalate, 'change')}, {len(summary.escalations.open):,} open"
    reviewed = f"{plural(agreed.total, 'change')} reviewed"
    return [
        Figure("Changes", f"{total:,}", mean_score),
        Figure("Accepted", percent(verdicts.accept, total), plural(verdicts.accept, "change"), "accept"),
        Figure("Escalated", percent(verdicts.escalate, total), escalated, "escalate"),
        Figure("Rejected", percent(verdicts.reject, total), plural(verdicts.reject, "change"), "reject"),
        Figure("Agreement", percent(agreed.count, agreed.total), reviewed),
        Figure("Cost", sections.price(summary.cost), _note_on_cost(summary.cost)),
    ]


def _note_on_cost(cost: Cost) -> str:
    calls, tokens = plural(cost.calls, "call"), plural(cost.tokens, "token")
    if cost.unpriced_calls:
        return f"{tokens}; no price for {cost.unpriced_calls:,} of {calls}"
    return f"{calls}, {tokens}" if cost.calls else "no call is logged"
