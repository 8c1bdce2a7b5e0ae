"""A list of judged cases. Each opens to its findings, rounds and quoted defects."""

from collections import Counter
from collections.abc import Iterator

from judge_hook.core.records import Defect, Finding, Outcome, Round
from judge_hook.core.text import shorten
from judge_hook.render.document import Item, Items
from judge_hook.render.html.charts import VERDICT_WORDS
from judge_hook.render.html.markup import Content, Html, prose, tag
from judge_hook.render.wording import (
    describe_scores,
    describe_usage,
    explain_reasons,
    skipped_by_reason,
    some_of,
)

MAX_LISTED = 40  # findings, and rounds, in one case
MAX_TEXT = 4000
_TONES = {"block": "reject", "review": "escalate", "improve": "escalate", "note": "plain", None: "plain"}


def items(listed: Items, name: str) -> Html:
    """`name` must be unique on the page. The filters are radio buttons that the style sheet obeys."""
    rows = tag("div.items", map(_item, listed.items))
    if not listed.filters:
        return rows
    counts = Counter[str](item.verdict for item in listed.items)
    counts.update(all=len(listed.items), flagged=sum(bool(item.flag) for item in listed.items))
    choices = [
        tag(
            "label",
            tag("input", type="radio", name=name, value=value, checked="" if value == "all" else None),
            f"{word} {counts[value]:,}",
        )
        for value, word in {"all": "all", **VERDICT_WORDS, "flagged": "misjudged"}.items()
        if counts[value]
    ]
    return tag("div.filtered", tag("div.filters", choices, role="radiogroup", aria_label="Show"), rows)


def _item(item: Item) -> Html:
    summary = tag(
        "summary",
        tag(f"span.badge.{item.verdict}", VERDICT_WORDS.get(item.verdict, "not judged")),
        tag("span.name", shorten(item.name, 200)),
        tag("span.why", tag("b", item.flag, " ") if item.flag else None, shorten(item.why, 200)),
        tag("span.aside", item.aside),
    )
    facts = [*item.facts, *(_facts(item.outcome) if item.outcome else ())]
    body = tag(
        "div.body",
        tag("dl", [[tag("dt", key), tag("dd", shorten(value, MAX_TEXT))] for key, value in facts if value]),
        _evidence(item.outcome) if item.outcome else None,
    )
    return tag(f"details.is-{item.verdict}" + ".flagged" * bool(item.flag), summary, body)


def _facts(outcome: Outcome) -> Iterator[tuple[str, str]]:
    yield "Reasons", explain_reasons(outcome)
    yield "Commit", (outcome.head or "")[:12]
    yield "Read", some_of(outcome.coverage.judged, 8)
    for why, paths in skipped_by_reason(outcome).items():
        yield "Not read", f"{some_of(paths, 8)} ({why})"
    for note in outcome.notes:
        yield "Note", note


def _evidence(outcome: Outcome) -> Iterator[Content]:
    findings = sorted(outcome.findings, key=lambda one: ("block", "review", "note").index(one.severity))
    yield map(_finding, findings[:MAX_LISTED])
    in_parts = any(round_.chunk != 1 for round_ in outcome.rounds)
    yield (_round(round_, in_parts) for round_ in outcome.rounds[:MAX_LISTED])
    if more := max(len(findings) - MAX_LISTED, 0) + max(len(outcome.rounds) - MAX_LISTED, 0):
        yield tag("p.hint", f"{more:,} more findings and rounds are left out.")


def _round(round_: Round, in_parts: bool) -> Html:
    part = f"part {round_.chunk}, " if round_.chunk else "the whole, "
    tone = _TONES.get(round_.verdict, round_.verdict)
    measures = [describe_scores(round_.scores, round_.average)]
    if round_.p_correct is not None:
        measures.append(f"chance of being correct {round_.p_correct:g}%")
    if round_.unstable:
        measures.append("its repeats disagreed")
    if round_.usage.calls or round_.usage.cached_calls:
        measures.append(describe_usage(round_.usage))
    said = round_.fault.message if round_.fault else round_.reasoning
    return tag(
        "div.round",
        tag(
            "h3",
            f"{part * in_parts}{round_.mode} ",
            tag("span.aside", round_.model),
            tag(f"span.badge.{tone}", round_.verdict or "fault"),
        ),
        tag("p.hint", "; ".join(filter(None, measures))),
        tag("p.said", prose(shorten(said, MAX_TEXT))),
        [_defect(defect, "reject" if tone == "reject" else "escalate") for defect in round_.improvements],
    )


def _finding(finding: Finding) -> Html:
    place = ":".join(str(part) for part in (finding.path, finding.line) if part)
    return _point(
        _TONES[finding.severity], finding.rule, place, finding.message, finding.quote, finding.advice
    )


def _defect(defect: Defect, tone: str) -> Html:
    place = defect.location
    if not defect.found_in:
        tone, place = "plain", "unverified: the quote is not in the change" if defect.quote else "unverified"
    return _point(tone, shorten(defect.dimension, 40), place, defect.issue, defect.quote, defect.suggestion)


def _point(tone: str, kind: str, place: str, message: str, quote: str, fix: str) -> Html:
    return tag(
        f"div.point.{tone}",
        tag("p.hint", tag("b", kind), " ", place),
        tag("p.said", prose(shorten(message, MAX_TEXT))),
        tag("pre", tag("code", shorten(quote, MAX_TEXT))) if quote else None,
        tag("p.said", tag("b", "Fix: "), prose(shorten(fix, MAX_TEXT))) if fix else None,
    )
