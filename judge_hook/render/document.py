"""A report's content apart from its format, so that the terminal, Markdown and HTML say the same.

Every string here is plain text. The formats escape it.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from judge_hook.core.records import Outcome

Tone = Literal["accept", "reject", "escalate", "plain"]


class Table(NamedTuple):
    """A table: a header and rows of cells."""

    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: int = 1  # this many columns hold words; the rest hold numbers


class Bar(NamedTuple):
    """One value in a bar chart."""

    label: str
    value: float
    text: str
    minor: bool = False  # a part of the bar above


class Bars(NamedTuple):
    """A bar chart, in which a bar of the value `full` fills the width."""

    head: tuple[str, str]
    bars: Sequence[Bar]
    full: float


class Stack(NamedTuple):
    """One column of a stacked chart, with its count of each verdict."""

    label: str
    accept: int
    escalate: int
    reject: int


class Columns(NamedTuple):
    """A stacked column chart of verdicts by period or by score. Text formats show only its table."""

    stacks: Sequence[Stack]
    table: Table


class Rate(NamedTuple):
    """A proportion, `hits` out of `total`, with the bounds of its 95% confidence interval."""

    label: str
    hits: int
    total: int
    low: float
    high: float


class Rates(NamedTuple):
    """Several rates, and the rate that they should reach."""

    rates: Sequence[Rate]
    target: float | None = None


class Check(NamedTuple):
    """A condition, and what was found."""

    met: bool
    needed: str
    found: str


class Checks(NamedTuple):
    """A list of conditions."""

    checks: Sequence[Check]


class Item(NamedTuple):
    """A list entry for a judged case or change. In HTML it expands to show the details."""

    name: str
    verdict: Tone
    why: str
    aside: str
    flag: str = ""  # what is wrong with the verdict
    facts: Sequence[tuple[str, str]] = ()
    outcome: Outcome | None = None


class Items(NamedTuple):
    """A list of cases or changes, which a page may let the reader filter by verdict."""

    items: Sequence[Item]
    filters: bool = False


Block = str | Table | Bars | Columns | Rates | Checks | Items


class Section(NamedTuple):
    """A titled part of a report, made of paragraphs, tables, charts and lists."""

    title: str
    blocks: Sequence[Block]
    half: bool = False  # may share its row on a wide page


class Figure(NamedTuple):
    """A headline number, shown at the top of a report."""

    label: str
    value: str
    note: str = ""
    tone: Tone = "plain"


class Document(NamedTuple):
    """A whole report."""

    title: str
    subtitle: str
    tone: Tone
    headline: str
    remarks: Sequence[str]
    figures: Sequence[Figure]
    sections: Sequence[Section]


def percent(count: float, total: float = 1) -> str:
    """Format a share as a percentage that is never rounded up to 100% or down to 0%."""
    if not total:
        return "-"
    share = count / total
    if 0 < share < 0.01:
        return "<1%"
    if 0.99 < share < 1:
        return ">99%"
    return f"{share:.0%}"


def number(value: float | None, digits: int = 2) -> str:
    """Write a number, or a dash if it is unknown."""
    return "-" if value is None else f"{value:,.{digits}f}"


def dollars(value: float | None) -> str:
    """Write a price, with four decimals if it is under a dollar."""
    if value is None:
        return "-"
    if 0 < value < 0.0001:
        return "<$0.0001"
    digits = 4 if 0 < value < 1 else 2
    return f"${number(value, digits)}"


def describe_rate(rate: Rate) -> tuple[str, str, str]:
    """Write a rate's percentage, its counts and its interval."""
    interval = f"{rate.low:.1%} to {rate.high:.1%}" if rate.total else "-"
    share = f"{rate.hits / rate.total:.1%}" if rate.total else "-"
    return share, f"{rate.hits:,} of {rate.total:,}", interval
