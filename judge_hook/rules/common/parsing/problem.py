"""The input of every syntax check (`Code`) and its result (`Problem`)."""

from typing import Literal, NamedTuple

from judge_hook.core.change import Files

# "unchecked" finds no fault: it says that some checks could not be made.
Certainty = Literal["certain", "doubtful", "unchecked"]


class Code(NamedTuple):
    """A file's text, with what is needed to tell its dialect and its language's version."""

    language: str
    path: str
    text: str
    project: Files | None = None

    def lines_between(self, first: int, last: int) -> str:
        """Return these lines of the text, counted from 1."""
        return "\n".join(self.text.split("\n")[max(first - 1, 0) : last])

    @property
    def last_line(self) -> int:
        """The number of the last line that is not empty."""
        return self.text.rstrip().count("\n") + 1


class Problem(NamedTuple):
    """A syntax error that a parser reports, and how certain it is."""

    line: int
    message: str
    certainty: Certainty

    @property
    def is_certain(self) -> bool:
        """Whether the file is broken beyond doubt."""
        return self.certainty == "certain"

    def doubted(self) -> "Problem":
        """Return the same problem, no longer marked as certain."""
        return self._replace(certainty="doubtful") if self.is_certain else self
