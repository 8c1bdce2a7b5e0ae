"""Colour for the terminal."""

from typing import Literal

from judge_hook.core.text import printable

Style = Literal["red", "green", "yellow", "blue", "bold", "dim"]
VERDICT_STYLES: dict[str, Style] = {"accept": "green", "reject": "red", "escalate": "yellow"}
_CODES = {"red": "1;31", "green": "1;32", "yellow": "1;33", "blue": "1;34", "bold": "1", "dim": "2"}


class Painter:
    """Makes text safe to print, and gives it a style if colour is on."""

    def __init__(self, color: bool = False) -> None:
        self._color = color

    def __call__(self, text: str, style: Style) -> str:
        """Return the text as one printable line in this style."""
        line = printable(text)
        return f"\x1b[{_CODES[style]}m{line}\x1b[0m" if self._color else line
