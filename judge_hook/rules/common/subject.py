"""What a rule is given. A rule is a module with `check(subject)`, `check_file(source)` or both."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from judge_hook.config import Config
from judge_hook.core.change import Change, FileChange, Files, Line
from judge_hook.core.errors import JudgeError
from judge_hook.core.languages import PROSE, language_of
from judge_hook.core.reasons import Reason
from judge_hook.core.records import Case, Finding, Severity
from judge_hook.core.text import shorten
from judge_hook.rules.common.limits import PastLimit
from judge_hook.secrets.quoting import quote_line, safe_quote

SYMLINK_MODE = "120000"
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
        self.subject = subject
        self.file = file
        self.path = file.path

    @cached_property
    def new(self) -> str | None:
        """The whole text after the change, or None if it is deleted or only its hunks are known."""
        return self.subject.change.new_text(self.file)

    @cached_property
    def old(self) -> str | None:
        """The whole text before the change, or None if it is new or only its hunks are known."""
        return self.subject.change.old_text(self.file)

    @cached_property
    def language(self) -> str:
        """The file's language, or "" if it is none that Judge knows."""
        if self.subject.change.is_answer:
            return "markdown"
        if self.file.new_mode == SYMLINK_MODE:  # it holds only a path
            return ""
        named = language_of(self.path)
        if named != "bash" and "." in self.path.rpartition("/")[2]:
            return named  # without reading the file
        return language_of(self.path, self.new or "")

    @property
    def is_prose(self) -> bool:
        """Whether the file is a document."""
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
        """Each run of changed lines."""
        edits = []
        for hunk in self.file.hunks:
            for is_changed, run in groupby(hunk.lines, key=lambda line: line.marker != " "):
                if is_changed:
                    lines = list(run)
                    removed = [line for line in lines if line.marker == "-"]
                    added = [line for line in lines if line.marker == "+"]
                    edits.append(Edit(removed, added))
        return edits

    @cached_property
    def lines(self) -> list[str]:
        """The lines of the new text."""
        return (self.new or "").split("\n")

    def line_text(self, number: int) -> str:
        """Return a line of the new text, counted from 1, or "" if there is no such line."""
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def finding(
        self, rule: str, severity: Severity, line: Line | int, message: str, fix: str = "", way_past: str = ""
    ) -> Finding:
        """Make a finding that quotes a line of this file."""
        if isinstance(line, int):
            line = Line("+", line, self.line_text(line))
        return Finding(
            rule=rule,
            severity=severity,
            path=self.path,
            line=line.number,
            quote=self._quote(line),
            message=message,
            fix=fix,
            way_past=way_past,
        )

    def _quote(self, line: Line) -> str:
        """Return a line as a masked quote. Its neighbours are read too: they may show it to be a secret."""
        is_in_new_text = line.text.strip() and self.line_text(line.number).strip() == line.text.strip()
        return quoted(quote_line(self.lines, line.number - 1) if is_in_new_text else line.text)


def guarded(rule: str, path: str | None, check: Callable[[], Iterable[Finding]]) -> Iterator[Finding]:
    """Yield a check's findings. If it cannot finish, yield one that says so: it never passes in silence."""
    try:
        yield from check()
    except JudgeError:
        raise
    except Exception as error:
        place = f" on {path}" if path else ""
        yield Finding(
            rule=rule,
            severity="block" if rule == "secret" else "review",
            reason=Reason.RULE_ERROR,
            path=path,
            message=f"the rule could not finish{place}: {quoted(_cause_of(error))}",
            way_past=f"check it yourself, or list the path under [rules.exclude] {rule}" if path else "",
        )


def _cause_of(error: Exception) -> str:
    if isinstance(error, PastLimit):
        return str(error)
    if isinstance(error, RecursionError | MemoryError):  # how parsers say so
        return "it is nested too deeply"
    return f"{type(error).__name__}: {error}"


def excuse_hint(rule: str) -> str:
    """Return the hint that tells the user how to suppress a rule's finding with a `judge: allow` comment."""
    return f"if it is meant, add a comment `judge: allow {rule}` on the line"


def quoted(text: str, limit: int = _MAX_QUOTE) -> str:
    """Return text that is short enough to show. It is masked first: half a token is not recognised."""
    return shorten(safe_quote(text.lstrip()[: 50 * limit]).strip(), limit)
