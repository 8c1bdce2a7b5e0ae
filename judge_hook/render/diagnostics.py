"""Format a point (a finding or a defect) for the terminal, laid out like a compiler's diagnostic."""

from judge_hook.core.text import one_line, plural, printable, shorten
from judge_hook.render.paint import Painter, Style
from judge_hook.render.points import Level, Listing, Point

_STYLES: dict[Level, Style] = {"error": "red", "review": "yellow", "note": "blue"}
_MAX_TEXT_CHARS = 600
_MAX_QUOTE_LINES = 6
_MAX_QUOTE_LINE_CHARS = 200
_MAX_LISTING_LINES = 24
_MAX_LISTING_LINE_CHARS = 400


class Diagnostics:
    """Formats findings and defects for the terminal. With `whole`, nothing is cut or left out."""

    def __init__(self, paint: Painter, whole: bool) -> None:
        self._paint = paint
        self._whole = whole

    def lines(self, point: Point) -> list[str]:
        """Format a finding or defect: its message, location, quote, evidence and fix."""
        message = self._paint(self.text(point.message), "bold")
        lines = [f"{self._label(point)}: {message}"]
        where = _where(point)
        if where:
            lines.append(self._arrow(point, printable(where)))
        return [*lines, *self._body(point)]

    def lines_after_headline(self, point: Point, details: str) -> list[str]:
        """Format a finding or defect whose message the headline has just given, up to `details`."""
        where = _where(point)
        line = f"{printable(where)}: {self._label(point)}" if where else self._label(point)
        return [self._arrow(point, line), *self._body(point, details)]

    def remark(self, point: Point) -> str:
        """Format a minor or pre-existing defect in one line, so that it does not look as if it blocks."""
        place = f" {point.place}" if point.place else ""
        return self._paint(f"  {point.level}{place}: {self.text(point.message)}", "dim")

    def listing(self, listing: Listing, margin: str) -> list[str]:
        """Draw a script or an output under its title. A bar starts each of its lines."""
        lines = listing.text.strip("\r\n").rstrip().splitlines()
        if not lines:
            return [self._paint(f"{margin} = {listing.title}", "blue")]
        if not self._whole:
            lines = [shorten(line, _MAX_LISTING_LINE_CHARS) for line in _start_and_end(lines)]
        bar = self._paint(f"{margin} |", "blue")
        shown = [f"{bar}   {printable(line)}".rstrip() for line in lines]
        return [self._paint(f"{margin} = {listing.title}:", "blue"), *shown]

    def text(self, text: str) -> str:
        """Make a message into one line, which is cut unless all is to be shown."""
        return one_line(text, len(text) if self._whole else _MAX_TEXT_CHARS)

    def _label(self, point: Point) -> str:
        return self._paint(f"{point.level}[{point.rule}]", _STYLES.get(point.level, "dim"))

    def _arrow(self, point: Point, painted: str) -> str:
        return f"{_margin(point)}{self._paint('-->', 'blue')} {painted}"

    def _body(self, point: Point, details: str = "") -> list[str]:
        margin = _margin(point)
        lines = self._quote(point)
        if details:
            lines.append(f"{margin} {self._paint('=', 'blue')} {printable(details)}")
        if point.is_proven or self._whole:
            for listing in point.listings:
                lines += self.listing(listing, margin)
        if point.fix:
            lines.append(f"{margin} {self._paint('= fix:', 'blue')} {printable(self.text(point.fix))}")
        return lines

    def _quote(self, point: Point) -> list[str]:
        quoted = point.quote.splitlines()
        if not self._whole:
            quoted = [shorten(text, _MAX_QUOTE_LINE_CHARS) for text in quoted[:_MAX_QUOTE_LINES]]
        lines = []
        gutter = f" {point.line or ' '}"
        for text in quoted:
            lines.append(f"{self._paint(f'{gutter} |', 'blue')} {printable(text)}")
            gutter = _margin(point)
        return lines


def _margin(point: Point) -> str:
    """Spaces as wide as the gutter, which holds the line's number."""
    return " " * (len(str(point.line or 0)) + 1)


def _where(point: Point) -> str:
    place = point.place
    if point.commit:
        place += f" in commit {point.commit[:8]}"
    if point.facts:
        place += f" ({'; '.join(point.facts)})"
    return place.strip()


def _start_and_end(lines: list[str]) -> list[str]:
    """Cut the middle out of a long script or output. Most of what is kept is its end, where errors are."""
    if len(lines) <= _MAX_LISTING_LINES:
        return lines
    at_start = _MAX_LISTING_LINES // 3
    at_end = _MAX_LISTING_LINES - at_start - 1
    gap = f"[{plural(len(lines) - at_start - at_end, 'more line')}]"
    return [*lines[:at_start], gap, *lines[-at_end:]]
