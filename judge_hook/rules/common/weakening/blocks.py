"""Follow the nesting of code by its indentation, which serves every language well enough."""

from collections.abc import Iterator

from judge_hook.core.change import Line
from judge_hook.rules.common.subject import Source

_MAX_DISTANCE = 2000  # lines
_MAX_LINE_CHARS = 500  # the patterns that read these lines are slow on very long ones


def indent_of(text: str) -> int:
    """Count a line's leading blanks and tabs."""
    return len(text) - len(text.lstrip())


class Blocks:
    """The lines of a file after the change: all of them, or those that its hunks hold."""

    def __init__(self, source: Source) -> None:
        self._whole = source.lines if source.new is not None and not source.file.is_cells else None
        lines = (line for hunk in source.file.hunks for line in hunk.lines if line.marker != "-")
        self._known = {} if self._whole else {line.number: line.text for line in lines}

    def above(self, number: int) -> Iterator[Line]:
        """Yield the lines of code above a line, the nearest first."""
        return self._code(range(number - 1, max(number - _MAX_DISTANCE, 0), -1))

    def below(self, number: int) -> Iterator[Line]:
        """Yield the lines of code below a line."""
        return self._code(range(number + 1, number + _MAX_DISTANCE))

    def openers(self, number: int, indent: int) -> Iterator[Line]:
        """Yield the first line of each block around a place, from the innermost outwards."""
        for line in self.above(number):
            if indent == 0:
                return
            if indent_of(line.text) < indent:
                yield line
                # Such a line only ends a long header, or is a brace below one.
                is_tail = line.text.lstrip().startswith((")", "{"))
                indent = indent_of(line.text) + 1 if is_tail else indent_of(line.text)

    def body(self, opener: Line, after: int) -> Iterator[Line]:
        """Yield the lines of the block that `opener` starts, from below the line `after`."""
        for line in self.below(after):
            if indent_of(line.text) <= indent_of(opener.text) and line.text.strip() != "{":
                return
            yield line

    def _code(self, numbers: range) -> Iterator[Line]:
        for number in numbers:
            text = self._text(number)
            if text is None:
                return
            if text.strip() and not text.lstrip().startswith(("# ", "//")):
                yield Line(" ", number, text[:_MAX_LINE_CHARS].rstrip())

    def _text(self, number: int) -> str | None:
        if self._whole:
            return self._whole[number - 1] if number <= len(self._whole) else None
        return self._known.get(number)
