"""The `[[paths]]` tables, which set the mode and the team's rules for part of a repository."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from judge_hook.config.table import Table
from judge_hook.core.errors import JudgeError
from judge_hook.core.globs import glob_matcher

GateMode = Literal["enforce", "shadow"]
MAX_RULES_CHARS = 20_000  # in one table; rules are never cut
OneOrMore = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class PathsTable(Table):
    """One `[[paths]]` table: the mode and the rules for the files that `match` names."""

    match: OneOrMore
    mode: GateMode | None = None
    rules: OneOrMore = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.match or not all(map(str.strip, [*self.match, *self.rules])):
            raise ValueError("`match` needs a pattern, and no pattern or rule may be empty")
        if not self.mode and not self.rules:
            raise ValueError(f"the table for {self.match[0]!r} sets neither `mode` nor `rules`")
        if sum(map(len, self.rules)) > MAX_RULES_CHARS:
            raise ValueError(f"the rules are longer than {MAX_RULES_CHARS:,} characters; use `guidance`")
        try:
            glob_matcher(self.match)
        except JudgeError as error:
            raise ValueError(str(error)) from None
        return self

    def among(self, paths: Iterable[str]) -> list[str]:
        """List those of the paths that this table covers."""
        return list(filter(glob_matcher(self.match), paths))


def modes_of(paths: Sequence[str], tables: Sequence[PathsTable], usual: GateMode) -> dict[str, GateMode]:
    """Give each path the mode of the last table that covers it and sets one, or else the usual mode."""
    modes = dict.fromkeys(paths, usual)
    for table in tables:
        if table.mode:
            modes |= dict.fromkeys(table.among(paths), table.mode)
    return modes


def without_modes(tables: Sequence[PathsTable]) -> list[PathsTable]:
    """Return the tables that have rules, with their `mode` cleared so that the usual mode applies."""
    return [table.model_copy(update={"mode": None}) for table in tables if table.rules]
