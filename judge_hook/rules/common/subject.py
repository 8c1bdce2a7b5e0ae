"""What a rule is given. A rule is a module with `check(subject)`, `check_file(source)` or both."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain, groupby
from typing import NamedTuple

from judge_hook.config import Config
from judge_hook.core.change import Change, FileChange, Files, Line
from judge_hook.core.errors import JudgeError
from judge_hook.core.languages import PROSE, language_of
from judge_hook.core.records import Case, Finding, Severity
from judge_hook.core.text import shorten
from judge_hook.secrets.masking import mask

RULE_ERROR = "rule_error"
MAX_PARSED = 2**20
_MAX_QUOTE = 200


class Subject(NamedTuple):
    """All that a rule may look at."""

    case: Case
    change: Change
    config: Config
    gate_files: frozenset[str] = frozenset()  # the config, and the files and folders that it names
    policy: Files | None = None  # where the files that the config names are read from


class Edit(NamedTuple):
    """Changed lines with no unchanged one between them."""

    removed: list[Line]
    added: list[Line]


class Source:
    """One changed file, read once for all rules."""

    def __init__(self, subject: Subject, file: FileChange) -> None:
        self.subject, self.file, self.path = subject, file, file.path

    @cached_property
    def new(self) -> str | None:
        return self.subject.change.new_text(self.file)

    @cached_property
    def old(self) -> str | None:
        return self.subject.change.old_text(self.file)

    @cached_property
    def language(self) -> str:
        if self.subject.change.is_answer:
            return "markdown"
        if self.file.new_mode == "120000":  # a symbolic link holds only a path
            return ""
        return language_of(self.path, self.new or "")

    @property
    def is_prose(self) -> bool:
        return self.language in PROSE

    @cached_property
    def lowered(self) -> str:
        """The added text in lower case, for a quick look before any pattern is compiled."""
        return self.file.added_text.lower()

    @cached_property
    def fresh(self) -> list[Line]:
        """The added lines, without those that were only moved or indented."""
        removed = {line.text.strip() for line in self.file.removed}
        return [line for line in self.file.added if line.text.strip() not in removed]

    @cached_property
    def edits(self) -> list[Edit]:
        runs = (groupby(hunk.lines, key=lambda line: line.marker != " ") for hunk in self.file.hunks)
        changed = (list(run) for is_changed, run in chain.from_iterable(runs) if is_changed)
        return [Edit(*([line for line in run if line.marker == sign] for sign in "-+")) for run in changed]

    @cached_property
    def lines(self) -> list[str]:
        return (self.new or "").split("\n")

    def finding(
        self, rule: str, severity: Severity, line: Line | int, message: str, fix: str = ""
    ) -> Finding:
        if isinstance(line, int):
            line = Line("+", line, "".join(self.lines[line - 1 : line]))
        return Finding(
            rule=rule,
            severity=severity,
            path=self.path,
            line=line.number,
            quote=quoted(line.text),
            message=message,
            fix=fix,
        )


class PastLimit(Exception):
    pass


def parsable(text: str, limit: int = MAX_PARSED) -> str:
    if len(text) > limit:
        raise PastLimit(f"it is larger than {limit >> 20} MB")
    return text


def guarded(rule: str, path: str | None, check: Callable[[], Iterable[Finding]]) -> Iterator[Finding]:
    """A check that cannot finish says so, and never passes in silence."""
    try:
        yield from check()
    except JudgeError:
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, PastLimit) else f"{type(error).__name__}: {error}"
        if isinstance(error, RecursionError | MemoryError):  # how parsers say so
            cause = "it is nested too deeply"
        yield Finding(
            rule=rule,
            severity="block" if rule == "secret" else "review",
            reason=RULE_ERROR,
            path=path,
            message=f"the rule could not finish{f' on {path}' if path else ''}: {quoted(cause)}",
            fix=f"check it yourself, or list the path under [rules.exclude] {rule}" if path else "",
        )


def quoted(line: str) -> str:
    """Masked before it is cut, since half a token is no longer recognised."""
    return shorten(mask(line.lstrip()[: 50 * _MAX_QUOTE]).strip(), _MAX_QUOTE)
