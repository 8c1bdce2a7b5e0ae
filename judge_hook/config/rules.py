"""The `[rules]` table of the config."""

import re
from typing import Literal, Self

from pydantic import model_validator

from judge_hook.config.table import Table, nearest

Level = Literal["block", "review", "note"]
MAX_PER_FILE = 5  # findings of one rule and severity
# Each rule's usual severity, in the order in which they run.
BUILT_IN_RULES: dict[str, Level] = {
    "secret": "block",
    "conflict-marker": "block",
    "syntax": "block",
    "elision": "block",
    "must-include": "block",
    "must-not-include": "block",
    "required-fields": "block",
    "scope": "block",
    "broken-reference": "block",
    "stub": "note",
    "weakened-test": "note",
    "overreach": "note",
    "injection": "review",
    "sensitive": "review",
    "lock-file": "review",
}
TEST_FAILURE, VACUOUS_TEST, BENT_TEST = "test-failure", "vacuous-test", "bent-test"
# These come from running the project's tests.
RUN_RULES: dict[str, Level] = {TEST_FAILURE: "block", VACUOUS_TEST: "note", BENT_TEST: "note"}
USUAL_SEVERITIES = BUILT_IN_RULES | RUN_RULES


class PatternRule(Table):
    """A rule of the user's own: a regular expression that no added line may match."""

    name: str
    regex: str
    message: str
    paths: list[str] = []
    severity: Level = "block"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not re.fullmatch(r"\w[\w-]*", self.name) or self.name in USUAL_SEVERITIES:
            raise ValueError(f"the name {self.name!r} should be one word, and not that of a built-in rule")
        try:
            if re.search(self.regex, ""):
                raise ValueError(f"the regex of {self.name} matches empty text")
        except re.error as error:
            raise ValueError(f"the regex of {self.name} is not valid: {error}") from None
        return self


class RequiredFields(Table):
    """The headings or the JSON Schema that the files at some paths must have."""

    paths: list[str]
    headings: list[str] = []
    json_schema: str | None = None


class RulesConfig(Table):
    """Which rules run, on what, and how severe their findings are."""

    off: list[str] = []
    severity: dict[str, Level] = {}
    exclude: dict[str, list[str]] = {}
    must_include: list[str] = []
    must_not_include: list[str] = []
    scope: list[str] = []
    sensitive_topics: list[str] = []
    required: list[RequiredFields] = []
    pattern: list[PatternRule] = []

    @model_validator(mode="after")
    def _refuse_unknown_rules(self) -> Self:
        known = [*USUAL_SEVERITIES, *(rule.name for rule in self.pattern)]
        for name in (*self.off, *self.severity, *self.exclude):
            if name not in known:
                raise ValueError(f"unknown rule {name!r}; did you mean {nearest(name, known)!r}?")
        return self

    def at_default(self, rule: str) -> Self:
        """Return a copy with this rule's `off`, `severity` and `exclude` settings reset."""
        kept = {
            "off": [name for name in self.off if name != rule],
            "severity": {name: level for name, level in self.severity.items() if name != rule},
            "exclude": {name: globs for name, globs in self.exclude.items() if name != rule},
        }
        return self.model_copy(update=kept)
