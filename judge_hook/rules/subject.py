from collections.abc import Iterable
from typing import NamedTuple, Protocol

from judge_hook.config import Config
from judge_hook.diffs import Change, Files
from judge_hook.masking import mask
from judge_hook.records import Case, Finding
from judge_hook.text import shorten

_MAX_QUOTE = 200


class Subject(NamedTuple):
    """All that a rule may look at."""

    case: Case
    change: Change
    config: Config
    gate_files: frozenset[str] = frozenset()  # the config, and the files and folders that it names
    policy: Files | None = None  # where the files that the config names are read from


class Rule(Protocol):
    """A module with a name and a check."""

    NAME: str

    def check(self, subject: Subject) -> Iterable[Finding]: ...


def quoted(line: str) -> str:
    """Masked before it is cut, since half a token is no longer recognised."""
    return shorten(mask(line[: 50 * _MAX_QUOTE]).strip(), _MAX_QUOTE)
