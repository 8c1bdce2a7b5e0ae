import hashlib
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from judge_hook import __version__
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


def as_html(document: Document) -> str:
    """ASCII only, so that the page survives any shell's redirection."""
    style = Path(__file__).with_name("style.css").read_text(encoding="ascii")
    digest = b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", document.title),
        tag("style", Html(style)),
    )
    main = tag(
        "main",
        tag("header", tag("h1", document.title), tag("p", document.subtitle)),
        tag(
            f"div.headline.{document.tone}",
            tag("p", tag("strong", document.headline)),
            [tag("p", prose(remark)) for remark in document.remarks],
        ),
        tag("div.figures", map(_figure, document.figures)),
        tag("div.sections", [_section(*numbered) for numbered in enumerate(document.sections)]),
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
        return tag("tr", [tag(name + ".count" * (at >= table.words), cell) for at, cell in enumerate(cells)])

    body = tag("tbody", [row("td", cells) for cells in table.rows])
    return tag("div.scroll", tag("table", tag("thead", row("th", table.head)), body))
