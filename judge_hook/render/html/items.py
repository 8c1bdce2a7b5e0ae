"""An HTML list of judged cases, each of which expands to show its outcome."""

from collections import Counter

from judge_hook.core.text import shorten
from judge_hook.render.document import Item, Items
from judge_hook.render.html.charts import VERDICT_WORDS
from judge_hook.render.html.markup import Html, tag
from judge_hook.render.html.outcome import outcome_body

_MAX_CELL_CHARS = 200
_FILTERS = {"all": "all", **VERDICT_WORDS, "flagged": "misjudged"}


def items(listed: Items, name: str) -> Html:
    """Draw the list, with its filters if it has any. `name` must be unique on the page."""
    rows = tag("div.items", map(_item, listed.items))
    if not listed.filters:
        return rows
    return tag("div.filtered", _filters(listed, name), rows)


def _filters(listed: Items, name: str) -> Html:
    """Draw the radio buttons that filter the list. They work through CSS, so the page needs no script."""
    counts = Counter[str](item.verdict for item in listed.items)
    counts["all"] = len(listed.items)
    counts["flagged"] = sum(1 for item in listed.items if item.flag)
    choices = []
    for value, word in _FILTERS.items():
        if counts[value]:
            checked = "" if value == "all" else None
            button = tag("input", type="radio", name=name, value=value, checked=checked)
            choices.append(tag("label", button, f"{word} {counts[value]:,}"))
    return tag("div.filters", choices, role="radiogroup", aria_label="Show")


def _item(item: Item) -> Html:
    flag = tag("b", item.flag, " ") if item.flag else None
    summary = tag(
        "summary",
        tag(f"span.badge.{item.verdict}", VERDICT_WORDS.get(item.verdict, "not judged")),
        tag("span.name", shorten(item.name, _MAX_CELL_CHARS)),
        tag("span.why", flag, shorten(item.why, _MAX_CELL_CHARS)),
        tag("span.aside", item.aside),
    )
    element = f"details.is-{item.verdict}"
    if item.flag:
        element += ".flagged"
    return tag(element, summary, outcome_body(item.outcome, item.facts))
