"""Find a new body that only passes, raises "not implemented" or says TODO."""

import re
from collections.abc import Iterator

from judge_hook.core.change import Hunk, Line
from judge_hook.core.languages import DATA, is_test
from judge_hook.core.records import Finding
from judge_hook.rules.common.clues import Clue, matches
from judge_hook.rules.common.paths import is_fixture
from judge_hook.rules.common.subject import Source

NAME = "stub"
_WIDTH = 300  # of a line, as far as it is read
_COMMENT = r"(?:#|//|/\*)\s*+"
_CLUES = (
    Clue(
        "this only says that it is not implemented",
        "implemented|todo",
        r"\b(?:raise|throw new) NotImplemented(?:Error|Exception)?\b"
        r"|\b(?:todo|unimplemented)!\("
        r"|(?:^\s*+|[={] )TODO\("
        r"|\b(?:raise|throw|panic!?|fail|error|errors\.New|Errorf|echo|die)\b[^\"'`]{0,60}+"
        r"[\"'`][^\"'`]{0,40}?(?i:not (?:yet )?implemented|unimplemented|\btodo\b)",
    ),
    Clue(
        "a comment says that the real work is still to do",
        "todo|fixme|placeholder|stub|in a real|实现",
        rf"(?i){_COMMENT}(?:"
        r"(?:todo|fixme)\W{1,3}(?:implement|fill in|add (?:the )?(?:real|actual|implementation|logic)|实现)"
        r"|(?:placeholder|stub)(?: implementation| for now|\W*$)"
        r"|in a real (?:implementation|app)|待实现|暂未实现)",
    ),
)
_EMPTY_BODY_WORDS = ("todo", "fixme", "pass", "...", " here")
_TO_DO = rf"{_COMMENT}(?:TODO|FIXME|.*(?i:implementation|code|logic) (?:goes )?here\b)"
_OPENS_BODY = r"\).*[{:]$|^\s*\{$|^\s*def |\bfun .*\{$"
_TRIVIAL_RESULT = (
    r"(?:return\b ?)?"
    r"(?:None|null|nil|undefined|[Tt]rue|[Ff]alse|0|\"\"|''|\[\]|\{\}|Ok\(\(\)\)|nil, nil|:)?;?"
)
# A `def`, then nothing but comments and a docstring, up to the end of the text.
_PYTHON_HEAD = (
    r"(?s)\bdef \w++\((?:(?!\bdef |:\n).)*+:\n?"
    r"""(?:\s*+(?:#[^\n]*+|\"\"\"(?:(?!\"\"\").)*+\"\"\"))*+\Z"""
)
_TEST_HEAD = r"(?i)(?:def|func?|fn|void|function) test.*\n.*\Z|\b(?:it|test)[( ][\"']"
_ABSTRACT = r"abstract|overload|Protocol|\bABC|[Ss]ubclass|[Oo]verrid"


def check_file(source: Source) -> Iterator[Finding]:
    """Note each stub that the change adds."""
    if source.is_prose and not source.subject.change.is_answer:
        return
    if source.language in DATA or source.path.endswith(".pyi") or is_fixture(source.path):
        return
    admissions = {line.number: clue.meaning for clue, line in matches(_CLUES, source.fresh)}
    if not admissions and not any(word in source.lowered for word in _EMPTY_BODY_WORDS):
        return
    fresh = {line.number for line in source.fresh}
    for hunk in source.file.hunks:
        yield from _stubs_in(source, hunk, fresh, admissions)


def _stubs_in(source: Source, hunk: Hunk, fresh: set[int], admissions: dict[int, str]) -> Iterator[Finding]:
    """Yield a note for each new stub in a hunk.

    `admissions` maps the number of each line that calls itself unfinished to the message for it.
    """
    lines = [line for line in hunk.lines if line.marker != "-" and line.text.strip()]
    in_interface = False
    for index, line in enumerate(lines):
        if line.text.startswith(("class ", "def ", "async def ")):
            in_interface = line.text.startswith("class ") and bool(re.search(_ABSTRACT, line.text))
        if line.number not in fresh or line.text.lstrip().startswith(('"', "'", 'r"')):
            continue
        message = admissions.get(line.number) or _empty_body(lines, index)
        if not message:
            continue
        nearby = "\n".join(one.text[:200] for one in lines[max(index - 3, 0) : index + 1])
        is_abstract = source.language == "python" and (in_interface or re.search(_ABSTRACT, nearby))
        is_test_double = (
            is_test(source.path) and line.number not in admissions and not re.search(_TEST_HEAD, nearby)
        )
        if not is_abstract and not is_test_double:
            yield source.finding(NAME, "note", line, message)


def _empty_body(lines: list[Line], index: int) -> str | None:
    """Return a message if this line is all that a function's body holds."""
    code = lines[index].text[:_WIDTH].partition("#")[0].rstrip()
    if code.endswith(("pass", "...")):
        return "the function does nothing" if _is_whole_python_body(lines, index) else None
    return "the body holds only a TODO" if _is_lone_to_do(lines, index) else None


def _is_whole_python_body(lines: list[Line], index: int) -> bool:
    own = lines[index].text[:_WIDTH]
    if re.match(r"\s*(?:async )?def .*: *(?:pass|\.\.\.)", own):
        return True
    if own.partition("#")[0].strip() not in ("pass", "..."):
        return False
    above = "\n".join(line.text[:_WIDTH] for line in lines[max(index - 30, 0) : index])
    return bool(re.search(_PYTHON_HEAD, f"{above}\n" if above.endswith(":") else above))


def _is_lone_to_do(lines: list[Line], index: int) -> bool:
    """Say whether a TODO opens a body, with at most a trivial result after it."""
    text = lines[index].text.strip()[:_WIDTH]
    if index == 0 or not ("TODO" in text or "FIXME" in text or " here" in text):
        return False
    head = lines[index - 1].text.rstrip()[-_WIDTH:]
    if not re.match(_TO_DO, text) or not re.search(_OPENS_BODY, head):
        return False
    rest = [line.text.strip()[:_WIDTH] for line in lines[index + 1 : index + 3]]
    if rest and re.fullmatch(_TRIVIAL_RESULT, rest[0]):
        if head.endswith(":"):  # Python has no closing line to look for
            return True
        rest = rest[1:]
    return not rest or rest[0].startswith("}") or rest[0] == "end"
