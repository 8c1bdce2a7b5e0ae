"""Find tests, assertions and rows of test tables that a change takes away."""

import re
from collections.abc import Iterator
from itertools import islice

from judge_hook.core.change import FileChange, Line
from judge_hook.core.languages import PROSE, is_named_as_test, is_test, language_of
from judge_hook.core.text import plural
from judge_hook.rules.common.clues import Clue
from judge_hook.rules.common.paths import is_fixture
from judge_hook.rules.common.subject import Edit, Source
from judge_hook.rules.common.weakening.blocks import Blocks, indent_of
from judge_hook.rules.common.weakening.signs import ASSERTION, TEST, Weakening, lines_with

_VAGUE = (
    r"is not None\s*$|(?i:assert\.?(?:is)?_?not_?(?:none|null|nil))|toBe(?:Defined|Truthy)\(|\.is_(?:ok"
    r"|some)\(\)\)"
)
# A line that is one case of a test wherever it stands.
_CASE = r"\s*+(?:\[(?:InlineData|TestCase|DataRow)\(|#\[(?:test_)?case[(:]|@example\(|yield\b.*\[)"
# A line that is one case, or the end of one, if it stands in a table.
_ROW = (
    r"\s*+(?:[(\[{\"'`|\d-].*(?<!;)|\$.*,|[})\]].*,|[\w.:]++(?:[({].*[)}])?,|(?:Arguments\.of|arguments|row)\(.*)"
    r"\s*+(?:(?://|#).*)?$"
)
_TABLE = (
    r"(?i)parametri[sz]e|parameteri[sz]ed|\.(?:each|for)\b|\[\]\s*+(?:struct|\w*(?:case|test))|\]struct"
    r"|(?:Csv|Value)Source|Stream(?:\.of|<Arguments>)|function \w*provide|TheoryData|\bfor\b.*\b(?:in|of)\b"
    r"|\b\w*(?:cases|tests|examples|scenarios|vectors|table)\b\W{0,3}(?:[:=]|<-)"
)
_BARE_OPENERS = ("[", "return [", "return array(")  # what they open is told further up


def find(source: Source, arrivals: set[str]) -> Iterator[Weakening]:
    """Yield what a test file loses. `arrivals` are the lines that the change adds to any test file.

    What was replaced on the spot, or moved along with its surroundings, is not lost.
    """
    edits = [edit for edit in source.edits if edit.removed]
    yield from islice(_losses(source, edits, arrivals), 1)  # a lost test says it all
    for edit in edits:
        yield from _made_vaguer(edit)


def is_renamed_out_of_tests(file: FileChange) -> bool:
    """Say whether a test file gets a name or a place under which test runners do not find it."""
    old, new = file.old_path, file.path
    if old == new or not language_of(old) or not is_test(old) or is_fixture(old):
        return False
    if not language_of(new) or (language_of(new) in PROSE and language_of(old) not in PROSE):
        return True
    return not is_test(new) or (is_named_as_test(old) and not is_named_as_test(new))


def _losses(source: Source, edits: list[Edit], arrivals: set[str]) -> Iterator[Weakening]:
    yield from _counted("test", [line for edit in edits for line in _lost(TEST, edit, arrivals)])
    yield from _counted("assertion", [line for edit in edits for line in _lost(ASSERTION, edit, arrivals)])
    yield from _counted("test case", [line for edit in edits for line in _lost_rows(source, edit, arrivals)])


def _counted(noun: str, lost: list[Line]) -> Iterator[Weakening]:
    if lost:
        verb = "is" if len(lost) == 1 else "are"
        yield Weakening(f"{plural(len(lost), noun)} {verb} removed", lost[0])


def _lost(clue: Clue, edit: Edit, arrivals: set[str]) -> list[Line]:
    removed = lines_with(clue, edit.removed)
    surplus = max(len(removed) - len(lines_with(clue, edit.added)), 0)
    if clue is ASSERTION and len(removed) == len(edit.removed):  # a new test may well hold the same line
        return removed[:surplus]
    return [line for line in removed if line.text.strip() not in arrivals][:surplus]


def _lost_rows(source: Source, edit: Edit, arrivals: set[str]) -> list[Line]:
    """Return the cases that an edit takes out of a table."""
    if len(edit.removed) == len(edit.added) == 1 and _drops_items(edit.removed[0].text, edit.added[0].text):
        return edit.added if re.search(_TABLE, edit.added[0].text) or _is_in_table(source, edit) else []
    if _squeezed(edit.added) == _squeezed(edit.removed):  # only wrapped in another way
        return []
    removed, added = _rows(edit.removed), _rows(edit.added)
    if len(removed) <= len(added) or all(line.text.strip() in arrivals for line in edit.removed):
        return []
    if re.match(_CASE, removed[0].text) or _is_in_table(source, edit):
        return removed[: len(removed) - len(added)]
    return []


def _rows(lines: list[Line]) -> list[Line]:
    """Return one line for each case, also for one that takes several."""
    written = [line for line in lines if line.text.strip()]
    outermost = min((indent_of(line.text) for line in written), default=0)
    return [
        line
        for line in written
        if indent_of(line.text) == outermost
        and not line.text.rstrip().endswith(("{", "(", "["))
        and re.match(f"{_CASE}|{_ROW}", line.text[:500])
    ]


def _is_in_table(source: Source, edit: Edit) -> bool:
    """Say whether the bracket or block around an edit is one that lists cases."""
    first = next((line for line in edit.removed if line.text.strip()), edit.removed[0])
    for opener in Blocks(source).openers(first.number, indent_of(first.text)):
        text = opener.text.strip()
        if text == "}{":  # it follows the fields of a table in Go
            return True
        if re.search(_TABLE, text):
            return "function" in text or not text.endswith(("=> {", ") {", ":"))  # else it opens the test
        if text not in _BARE_OPENERS and (text, source.language) != ("{", "php"):
            return False
    return False


def _drops_items(old: str, new: str) -> bool:
    """Say whether `new` is `old` without some items of a list, and otherwise the same."""
    if not new.strip() or old.count(",") <= new.count(",") or len(old) > 1000:
        return False
    remaining = iter(re.findall(r"\w+", old))
    is_within_old = all(word in remaining for word in re.findall(r"\w+", new))
    return is_within_old and bool(re.search(r"[\[{].*[\]}]", new)) and not new.lstrip().startswith(("(", "{"))


def _squeezed(lines: list[Line]) -> str:
    return re.sub(r"[\s,]", "", "".join(line.text for line in lines))


def _made_vaguer(edit: Edit) -> Iterator[Weakening]:
    old, new = lines_with(ASSERTION, edit.removed), lines_with(ASSERTION, edit.added)
    was_vague = [line for line in old if re.search(_VAGUE, line.text)]
    vague = [line for line in new if re.search(_VAGUE, line.text)]
    if len(vague) > len(was_vague) and len(new) == len(old):
        yield Weakening("an assertion is made vaguer", vague[0])
