"""Find tests that are skipped or singled out, and assertions that cannot fail."""

import re
from collections.abc import Iterator
from itertools import pairwise

from judge_hook.core.change import FileChange
from judge_hook.rules.common.clues import Clue, matches
from judge_hook.rules.common.subject import Source
from judge_hook.rules.common.weakening.signs import TEST, Weakening, lines_with

_CLUES = (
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


def find(source: Source) -> Iterator[Weakening]:
    """Yield the new lines of a test file that skip tests or assert nothing."""
    found = list(matches(_CLUES, source.fresh))
    guards = _guards_of_new_tests(source.file) if found else set()
    for clue, line in found:
        if line.number not in guards:
            yield Weakening(clue.meaning, line)


def _guards_of_new_tests(file: FileChange) -> set[int]:
    """Return the line numbers of the conditions in new tests, where a skip is not reported.

    A new test that is skipped on some platforms takes nothing away.
    """
    guards = set()
    for hunk in file.hunks:
        added = [line for line in hunk.lines if line.marker == "+"]
        removed = [line for line in hunk.lines if line.marker == "-"]
        if len(lines_with(TEST, added)) <= len(lines_with(TEST, removed)):
            continue
        for above, line in pairwise([added[0], *added]):
            is_conditional = re.search(r"(?i)skip_?(?:if|unless)", line.text)
            if is_conditional or re.search(r"\bif\b", above.text + line.text):
                guards.add(line.number)
    return guards
