"""Recognise tests and assertions in the usual frameworks."""

from collections.abc import Sequence
from typing import NamedTuple

from judge_hook.core.change import FileChange, Line
from judge_hook.core.languages import DATA, PROSE, is_test, language_of
from judge_hook.rules.common.clues import Clue, matches
from judge_hook.rules.common.paths import is_fixture

TEST = Clue(
    "test",
    "test|it|fact|theory|specify|scenario",
    r"^\s*+(?:test\w++ ?\(\) ?\{|@test |(?:async |public |static )*+(?:def|function|func) [Tt]est|(?:it|test"
    r"|specify|scenario)(?:\.\w++)?[( ]\s*+[\"'`\[]"
    r"|#\[(?:\w++::)?(?:rs)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod|TestCase)\b"
    r"|#\[Test\])",
)
ASSERTION = Clue(
    "assertion",
    "assert|expect|should|require.|t.error|t.fatal|raises|refute|verify|eqnice",
    r"^(?!\s*+(?://|#|/?\*|import |from |use |using ))(?:.{0,200}?)(?:(?:\b|_)[aA]ssert|(?<!\.)\bexpect"
    r"(?:Exception)?[( ]|\.expect\((?:\d|'|/)|\.[sS]hould\b"
    r"| should[A-Z]|\brequire\.[A-Z]|\bt\.(?:Error|Fatal)|\braises\(|\brefute|\bverify\()",
)


class Weakening(NamedTuple):
    """What a change does to a check, and the line that shows it."""

    message: str
    line: Line


def holds_tests(file: FileChange) -> bool:
    """Say whether a file may hold tests. Rust keeps them beside the code."""
    language = language_of(file.path)
    if not language or language in PROSE + DATA:
        return False
    return language == "rust" or (is_test(file.old_path) and not is_fixture(file.old_path))


def lines_with(clue: Clue, lines: Sequence[Line]) -> list[Line]:
    """Return the lines that show a clue."""
    return [line for _, line in matches([clue], lines)]
