"""Charts in inline SVG. Widths are percentages, so they fit any page while their text keeps its size."""

import math

from judge_hook.render.document import Bars, Columns, Rate, Rates, Stack, describe_rate
from judge_hook.render.html.markup import Content, Html, tag

VERDICT_WORDS = {"accept": "accepted", "escalate": "escalated", "reject": "rejected"}
_HEIGHT = 150  # of the tallest column, in pixels
_TOP = 8
_GRID_STEPS = 4
_FEWEST_SLOTS = 7  # so that a few columns do not grow wide
_MOST_LABELS = 6


def _along(share: float) -> str:
    return f"{100 * share:.2f}%"


def bars(chart: Bars) -> Html:
    """Draw a bar for each value, between its label and its number."""
    rows = []
    for bar in chart.bars:
        width = _along(min(bar.value / chart.full, 1) if chart.full else 0)
        drawn = tag(
            "svg",
            tag("rect.track", width="100%", height="100%", rx=3),
            tag("rect.bar", width=width, height="100%", rx=3),
            aria_hidden="true",
        )
        kind = "li.minor" if bar.minor else "li"
        rows.append(tag(kind, tag("span", bar.label), drawn, tag("span.count", bar.text)))
    return tag("ul.bars", rows, aria_label=": ".join(chart.head))


def rates(chart: Rates) -> Content:
    """Draw each rate as a dot in the band of its interval."""
    target = "" if chart.target is None else f" The dashes mark {chart.target:.0%}."
    return [
        tag("ul.rates", [_rate(rate, chart.target) for rate in chart.rates]),
        tag(
            "p.hint", f"On a scale from 0 to 100%, the dot is the rate and the band its 95% interval.{target}"
        ),
    ]


def _rate(rate: Rate, target: float | None) -> Html:
    share, counted, interval = describe_rate(rate)
    marks = [tag("rect.track", y=7, width="100%", height=4, rx=2)]
    if rate.total:
        marks += [
            tag("rect.band", x=_along(rate.low), y=3, width=_along(rate.high - rate.low), height=12, rx=6),
            tag("circle.bar", cx=_along(rate.hits / rate.total), cy=9, r=5),
        ]
    if target is not None:
        marks.append(tag("line.target", x1=_along(target), x2=_along(target), y1=-2, y2=20))
    said: Content = [tag("b", share), f" {counted}; {interval}"] if rate.total else "none yet"
    return tag("li", tag("span", rate.label), tag("span.count", said), tag("svg", marks, aria_hidden="true"))


def columns(chart: Columns) -> Content:
    """Draw a column of stacked verdicts for each period or score."""
    step = _grid_step(max(stack.accept + stack.escalate + stack.reject for stack in chart.stacks))
    pixels_per_change = _HEIGHT / (_GRID_STEPS * step)
    slot = 1 / max(len(chart.stacks), _FEWEST_SLOTS)
    marks = _grid(step)
    for index, stack in enumerate(chart.stacks):
        marks.append(_column(stack, index * slot, slot, pixels_per_change))
    marks += _labels(chart, slot)
    legend = [tag(f"li.{verdict}", word) for verdict, word in VERDICT_WORDS.items()]
    return [
        tag("ul.legend", legend),
        tag(
            "svg.columns",
            marks,
            height=_TOP + _HEIGHT + 24,
            role="img",
            aria_label="A chart of the table below",
        ),
    ]


def _grid(step: int) -> list[Html]:
    marks = []
    for line in range(_GRID_STEPS + 1):
        y = _TOP + _HEIGHT * (1 - line / _GRID_STEPS)
        marks.append(tag("line.grid", x1=0, x2="100%", y1=y, y2=y))
        marks.append(tag("text", f"{line * step:,}", x=-8, y=y + 4, text_anchor="end"))
    return marks


def _labels(chart: Columns, slot: float) -> list[Html]:
    """Labels under some of the columns. A narrow screen hides every second one."""
    stride = math.ceil(len(chart.stacks) / _MOST_LABELS)
    labels = []
    for number, index in enumerate(range(0, len(chart.stacks), stride)):
        element = "text.spare" if number % 2 else "text"
        middle = _along((index + 0.5) * slot)
        text = chart.stacks[index].label
        labels.append(tag(element, text, x=middle, y=_TOP + _HEIGHT + 18, text_anchor="middle"))
    return labels


def _column(stack: Stack, left: float, slot: float, scale: float) -> Html:
    counts = {verdict: getattr(stack, verdict) for verdict in VERDICT_WORDS}
    told = ", ".join(f"{count:,} {VERDICT_WORDS[verdict]}" for verdict, count in counts.items())
    parts = [tag("title", f"{stack.label}: {told}")]
    y = float(_TOP + _HEIGHT)
    x, width = _along(left + slot * 0.16), _along(slot * 0.68)
    for verdict, count in counts.items():
        if count:
            y -= count * scale
            parts.append(tag(f"rect.{verdict}", x=x, y=y, width=width, height=count * scale, rx=2))
    return tag("g", parts)


def _grid_step(highest: int) -> int:
    """Return the grid line spacing: the smallest round number that reaches `highest` in four steps."""
    power: int = 10 ** (len(str(highest // _GRID_STEPS)) - 1)
    return next(step * power for step in (1, 2, 3, 4, 5, 6, 8, 10) if _GRID_STEPS * step * power >= highest)
