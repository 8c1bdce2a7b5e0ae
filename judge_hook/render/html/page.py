"""A whole page: a document, or one outcome."""

import hashlib
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from judge_hook import __version__
from judge_hook.core.records import Outcome
from judge_hook.render.document import (
    Bars,
    Block,
    Checks,
    Columns,
    Document,
    Figure,
    Items,
    Rates,
    Section,
    Table,
)
from judge_hook.render.html import charts
from judge_hook.render.html.items import items
from judge_hook.render.html.markup import Content, Html, prose, tag
from judge_hook.render.html.outcome import outcome_body
from judge_hook.render.lead import VERDICT_WORDS, summary_of

_MAX_HEADLINE_CHARS = 200


def as_html(document: Document) -> str:
    """Write a document as a page."""
    return _page(
        document.title,
        document.subtitle,
        _headline(document.tone, document.headline, document.remarks),
        tag("div.figures", map(_figure, document.figures)),
        tag("div.sections", [_section(number, one) for number, one in enumerate(document.sections)]),
    )


def outcome_page(outcome: Outcome, facts: Sequence[tuple[str, str]]) -> str:
    """Write one outcome as a page, with these further facts about it."""
    verdict = VERDICT_WORDS[outcome.verdict].capitalize()
    return _page(
        "Judge verdict",
        outcome.task_id,
        _headline(outcome.verdict, verdict, [summary_of(outcome, _MAX_HEADLINE_CHARS)]),
        tag("section", outcome_body(outcome, facts, whole=True)),
    )


def _headline(tone: str, headline: str, remarks: Sequence[str]) -> Html:
    paragraphs = [tag("p", prose(remark)) for remark in remarks]
    return tag(f"div.headline.{tone}", tag("p", tag("strong", headline)), paragraphs)


def _page(title: str, subtitle: str, *content: Content) -> str:
    """Wrap content in a complete HTML page. It is all ASCII, so that it survives any shell's redirection."""
    style = Path(__file__).with_name("style.css").read_text(encoding="ascii")
    digest = b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", Html(style)),
    )
    main = tag(
        "main",
        tag("header", tag("h1", title), tag("p", subtitle)),
        content,
        tag("footer", f"judge-hook {__version__}"),
    )
    page = tag("html", head, tag("body", main), lang="en").source
    return "<!doctype html>\n" + page.encode("ascii", "xmlcharrefreplace").decode()


def _figure(figure: Figure) -> Html:
    return tag(
        f"div.figure.{figure.tone}",
        tag("span.label", figure.label),
        tag("strong", figure.value),
        tag("span.hint", figure.note),
    )


def _section(number: int, section: Section) -> Html:
    blocks = [_block(block, f"show-{number}") for block in section.blocks]
    return tag("section.half" if section.half else "section", tag("h2", section.title), blocks)


def _block(block: Block, name: str) -> Content:
    match block:
        case Table():
            return _table(block)
        case Bars():
            return charts.bars(block)
        case Rates():
            return charts.rates(block)
        case Columns():
            return [
                charts.columns(block),
                tag("details.more", tag("summary", "As a table"), _table(block.table)),
            ]
        case Checks():
            return tag("ul.checks", [_check(*check) for check in block.checks])
        case Items():
            return items(block, name)
        case str():
            return tag("p.hint", prose(block))


def _check(met: bool, needed: str, found: str) -> Html:
    badge = tag("span.badge.accept", "met") if met else tag("span.badge.escalate", "not met")
    return tag("li", badge, tag("span", needed), tag("span.count", found))


def _table(table: Table) -> Html:
    def row(name: str, cells: Sequence[str]) -> Html:
        words = [tag(name, cell) for cell in cells[: table.words]]
        numbers = [tag(f"{name}.count", cell) for cell in cells[table.words :]]
        return tag("tr", words, numbers)

    body = tag("tbody", [row("td", cells) for cells in table.rows])
    return tag("div.scroll", tag("table", tag("thead", row("th", table.head)), body))
