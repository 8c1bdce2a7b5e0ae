"""A report's content apart from its format, so that the terminal, Markdown and HTML say the same.

Every string here is plain text. The formats escape it.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from judge_hook.core.records import Outcome

Tone = Literal["accept", "reject", "escalate", "plain"]


class Table(NamedTuple):
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: int = 1  # this many columns hold words; the rest hold numbers


class Bar(NamedTuple):
    label: str
    value: float
    text: str
    minor: bool = False  # a part of the bar above


class Bars(NamedTuple):
    head: tuple[str, str]
    bars: Sequence[Bar]
    full: float


class Stack(NamedTuple):
    label: str
    accept: int
    escalate: int
    reject: int


class Columns(NamedTuple):
    """Verdicts by period or by score. A format without pictures shows only the table."""

    stacks: Sequence[Stack]
    table: Table


class Rate(NamedTuple):
    label: str
    hits: int
    total: int
    low: float
    high: float


class Rates(NamedTuple):
    rates: Sequence[Rate]
    target: float | None = None


class Check(NamedTuple):
    met: bool
    needed: str
    found: str


class Checks(NamedTuple):
    checks: Sequence[Check]


class Item(NamedTuple):
    """A judged case or change. A page opens it to show the rest."""

    name: str
    verdict: Tone
    why: str
    aside: str
    flag: str = ""  # what is wrong with the verdict
    facts: Sequence[tuple[str, str]] = ()
    outcome: Outcome | None = None


class Items(NamedTuple):
    items: Sequence[Item]
    filters: bool = False


Block = str | Table | Bars | Columns | Rates | Checks | Items


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]
    half: bool = False  # may share its row on a wide page


class Figure(NamedTuple):
    label: str
    value: str
    note: str = ""
    tone: Tone = "plain"


class Document(NamedTuple):
    title: str
    subtitle: str
    tone: Tone
    headline: str
    remarks: Sequence[str]
    figures: Sequence[Figure]
    sections: Sequence[Section]


def percent(count: float, total: float = 1) -> str:
    """Rounded, but never up to all or down to none."""
    if not total:
        return "-"
    share = count / total
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def number(value: float | None, digits: int = 2) -> str:
    return "-" if value is None else f"{value:,.{digits}f}"


def dollars(value: float | None) -> str:
    if value is None:
        return "-"
    return "<$0.0001" if 0 < value < 0.0001 else f"${number(value, 4 if 0 < value < 1 else 2)}"


def describe_rate(rate: Rate) -> tuple[str, str, str]:
    interval = f"{rate.low:.1%} to {rate.high:.1%}" if rate.total else "-"
    share = f"{rate.hits / rate.total:.1%}" if rate.total else "-"
    return share, f"{rate.hits:,} of {rate.total:,}", interval
