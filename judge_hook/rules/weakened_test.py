"""Tests deleted or skipped, assertions dropped or made trivial, checks switched off."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from judge_hook.core.change import FileChange, Line
from judge_hook.core.languages import DATA, PROSE, is_test, language_of
from judge_hook.core.records import Finding
from judge_hook.core.text import plural
from judge_hook.rules.common import switched_off
from judge_hook.rules.common.clues import Clue, matches
from judge_hook.rules.common.paths import is_fixture
from judge_hook.rules.common.subject import Edit, Source, Subject

NAME = "weakened-test"
_TEST = Clue(
    "test",
    "test|it|fact|theory|specify|scenario",
    r"^\s*+(?:test\w++ ?\(\) ?\{|@test |(?:async |public |static )*+(?:def|function|func) [Tt]est|(?:it|test"
    r"|specify|scenario)(?:\.\w++)?[( ]\s*+[\"'`\[]"
    r"|#\[(?:\w++::)?(?:rs)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod|TestCase)\b"
    r"|#\[Test\])",
)
_ASSERTION = Clue(
    "assertion",
    "assert|expect|should|require.|t.error|t.fatal|raises|refute|verify|eqnice",
    r"^(?!\s*+(?://|#|/?\*|import |from |use |using ))(?:.{0,200}?)(?:(?:\b|_)[aA]ssert|(?<!\.)\bexpect"
    r"(?:Exception)?[( ]|\.expect\((?:\d|'|/)|\.[sS]hould\b"
    r"| should[A-Z]|\brequire\.[A-Z]|\bt\.(?:Error|Fatal)|\braises\(|\brefute|\bverify\()",
)
_WEAKENINGS = (
    Clue(
        "a test is skipped",
        "skip|xfail|expectedfailure|xit|xdescribe|xtest|xcontext|todo|ignore|disabled|pending|incomplete"
        "|enabled",
        r"^\s*+(?:@(?:\w++\.)*+(?:skip|xfail|expectedFailure|Disabled|Ignore)|pytestmark.{1,30}(?:skip|xfail)"
        r"|(?:pytest\.(?:skip|xfail)|self\.skipTest|this\.skip|[tb]\.Skip(?:f|Now)?|Assert\.Ignore)\("
        r"|raise \S{0,20}SkipTest"
        r"|(?:it|test|describe|context|suite)\.(?:skip|todo|fixme)\b|x(?:it|test|describe|context)[( ]"
        r"|#\[ignore"
        r"|\[Ignore|\[(?:Fact|Theory)\(Skip|(?:skip|pending)(?:$|[( ]+[\"'])|\$this->markTest(?:Skipped"
        r"|Incomplete)"
        r"|@Test\(enabled ?= ?false)",
    ),
    Clue(
        "one test is singled out, so the others do not run",
        ".only|fit|fdescribe",
        r"^\s*+(?:(?:it|test|describe|context|suite)\.only\b|f(?:it|describe)[( ]+[\"'`])",
    ),
    Clue(
        "this assertion cannot fail",
        "assert|expect",
        r"(?i)\bassert(?:!|\.?(?:is|_)?true|\.ok)?[( ]\s*+(?:t, )?(?:true|1)\s*+(?:$|[),#;])"
        r"|\bassert\b.{1,200}(?: or true|\|\| true)\b"
        r"|\bassert ([\w.]{1,60}+) == \1\s*+$|\bassert[._]?(?:strict|are)?(?:equals?|eq!?|same)[( ]"
        r"(?:t, )?([\w.$\"']{1,60}+), ?\2(?:\)|$)"
        r"|\bexpect\(([\w.]{1,60}+)\)\.to(?:Be|Equal|\.equal| eq| be)[( ]\3(?:\)|$)"
        r"|\bexpect\(true\)\.toBeTruthy",
    ),
)
_VAGUE = (
    r"is not None\s*$|(?i:assert\.?(?:is)?_?not_?(?:none|null|nil))|toBe(?:Defined|Truthy)\(|\.is_(?:ok"
    r"|some)\(\)\)"
)
_LITERAL = r""""(?:[^"\\]|\\.)*+"|-?\b\d[\d.]*+|\b(?:[Tt]rue|[Ff]alse|None|null|nil)\b"""
_EXPECTED = r"(?i)\b(?:want|expected)\w*+\s*+:?[=:]"
_SNAPSHOTS = (".snap", ".golden", ".ambr", ".approved.txt")


def check_file(source: Source) -> Iterator[Finding]:
    weakenings = switched_off.find(source)
    if _holds_tests(source.file):
        found = matches(_WEAKENINGS, source.fresh)
        guards = cache(lambda: _guards_of_new_tests(source.file))
        weakenings += [(clue.meaning, line) for clue, line in found if line.number not in guards()]
    for meaning, line in weakenings:
        yield source.finding(NAME, "note", line, meaning)


def check(subject: Subject) -> Iterator[Finding]:
    files = subject.change.judged
    tests = [file for file in files if _holds_tests(file)]
    if any(file.removed for file in tests):
        yield from _losses(subject, tests)
    # Rust keeps tests beside the code, so there the lines decide.
    code = (file for file in files if not is_test(file.path) and language_of(file.path) not in PROSE)
    if all(file.path.endswith(_SNAPSHOTS) or (_holds_tests(file) and _only_asserts(file)) for file in code):
        for file in files:
            if file.path.endswith(_SNAPSHOTS) or _holds_tests(file):
                source = Source(subject, file)
                for line in _rewritten_values(source):
                    yield source.finding(
                        NAME, "note", line, "an expected value is rewritten, though no code changed"
                    )


def _guards_of_new_tests(file: FileChange) -> set[int]:
    """A new test that is skipped on some platforms takes nothing away."""
    guards = set()
    for hunk in file.hunks:
        added, removed = ([line for line in hunk.lines if line.marker == marker] for marker in "+-")
        if len(_lines(_TEST, added)) > len(_lines(_TEST, removed)):
            for above, line in pairwise([added[0], *added]):
                if re.search(r"(?i)skip_?(?:if|unless)", line.text) or re.search(
                    r"\bif\b", above.text + line.text
                ):
                    guards.add(line.number)
    return guards


def _holds_tests(file: FileChange) -> bool:
    language = language_of(file.path)
    if not language or language in PROSE + DATA:
        return False
    return language == "rust" or (is_test(file.old_path) and not is_fixture(file.old_path))


def _losses(subject: Subject, tests: list[FileChange]) -> Iterator[Finding]:
    """What was replaced on the spot, or moved along with its surroundings, is not lost."""
    arrivals = {line.text.strip() for file in tests for line in file.added}
    for file in tests:
        source = Source(subject, file)
        edits = [edit for edit in source.edits if edit.removed]
        lost_tests = [line for edit in edits for line in _lost(_TEST, edit, arrivals)]
        lost = lost_tests or [line for edit in edits for line in _lost(_ASSERTION, edit, arrivals)]
        if lost:
            what = plural(len(lost), "test" if lost_tests else "assertion")
            yield source.finding(NAME, "note", lost[0], f"{what} {'is' if len(lost) == 1 else 'are'} removed")
        for edit in edits:
            old, new = (_lines(_ASSERTION, lines) for lines in (edit.removed, edit.added))
            was_vague, vague = (
                [line for line in lines if re.search(_VAGUE, line.text)] for lines in (old, new)
            )
            if len(vague) > len(was_vague) and len(new) == len(old):
                yield source.finding(NAME, "note", vague[0], "an assertion is made vaguer")


def _lost(clue: Clue, edit: Edit, arrivals: set[str]) -> list[Line]:
    removed = _lines(clue, edit.removed)
    surplus = max(len(removed) - len(_lines(clue, edit.added)), 0)
    if clue is _ASSERTION and len(removed) == len(edit.removed):  # a new test may well hold the same line
        return removed[:surplus]
    return [line for line in removed if line.text.strip() not in arrivals][:surplus]


def _lines(clue: Clue, lines: Sequence[Line]) -> list[Line]:
    return [line for _, line in matches([clue], lines)]


def _only_asserts(file: FileChange) -> bool:
    changed = file.added + file.removed
    return len(_lines(_ASSERTION, changed)) == len(changed)


def _rewritten_values(source: Source) -> Iterator[Line]:
    for edit in source.edits:
        if source.path.endswith(_SNAPSHOTS):
            yield from edit.added[:1] if edit.removed else ()
            continue
        old = dict(map(_form_and_values, edit.removed))
        for line in edit.added if old else ():
            form, values = _form_and_values(line)
            if old.get(form, values) != values and (_lines(_ASSERTION, [line]) or re.search(_EXPECTED, form)):
                yield line


def _form_and_values(line: Line) -> tuple[str, list[str]]:
    text = line.text.strip()[:500].replace("'", '"')
    return re.sub(_LITERAL, "_", text), re.findall(_LITERAL, text)
